"""Asking Ollama's server. `ollama run` cannot set the context's size, and attaches any image that a prompt names.

This file is run as a program, so that it is bounded and ended like any other model's. It imports nothing of ours.
"""

import json
import math
import sys
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

LACKS_MODEL = 4  # an exit status
_REPLY_TOKENS = 4096
_BYTES_PER_TOKEN = 2  # Few texts take more tokens, and the server refuses those.
_CONTEXT_STEP = 8192  # The server loads the model again for each new size.


def server_url(environ: Mapping[str, str]) -> str:
    """The server's address from OLLAMA_HOST, whose scheme, host and port are each optional."""
    named = environ.get("OLLAMA_HOST", "").strip(" \"'").rstrip("/")
    if "://" in named:
        return named
    address, slash, path = named.partition("/")
    host, _, port = address.rpartition(":") if ":" in address.rpartition("]")[2] else (address, "", "")
    host = "127.0.0.1" if host in ("", "0.0.0.0", "[::]") else host
    return f"http://{host}:{port or 11434}{slash}{path}"


def request_for(model: str, prompt: str, schema: str) -> dict[str, object]:
    tokens = len(prompt.encode()) / _BYTES_PER_TOKEN + _REPLY_TOKENS
    return {
        "model": model,
        "prompt": prompt,
        "format": json.loads(schema),
        "options": {"num_ctx": math.ceil(tokens / _CONTEXT_STEP) * _CONTEXT_STEP},
        # By default it drops the start of what does not fit, which is our instructions.
        **dict.fromkeys(("truncate", "shift", "think", "stream"), False),
    }


def main(url: str, model: str, schema: str) -> int:
    request = json.dumps(request_for(model, sys.stdin.buffer.read().decode(), schema))
    try:
        server = urlsplit(url)
        connection = (HTTPSConnection if server.scheme == "https" else HTTPConnection)(server.netloc)
        connection.request("POST", f"{server.path}/api/generate", request, {"Content-Type": "application/json"})
        response = connection.getresponse()
        sys.stdout.buffer.write(response.read())
    except (OSError, ValueError, HTTPException) as error:
        print(f"Error: no answer from {url}: {error}. `ollama serve` starts it", file=sys.stderr)
        return 1
    return {200: 0, 404: LACKS_MODEL}.get(response.status, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
