"""Answering what an MCP client asks as it connects. Standard library only.

The SDK takes a second to import, and agents send their first request without a server that is not ready. So it is
loaded for the first message that needs it, usually a tool call. A test holds these answers equal to the SDK's own.
"""

import json
from importlib.metadata import version
from typing import TextIO

from compound_memory.app.agent.tools import INSTRUCTIONS, listed_tools
from compound_memory.core.agents.providers import PROGRAM

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"
# The id under which the SDK is told of a handshake that has had its answer.
REPLAYED = f"{PROGRAM}-replayed"

_META = "io.modelcontextprotocol/"


def answer_opening(incoming: TextIO, outgoing: TextIO) -> list[str]:
    """The lines with which the SDK must start; none if the client left before it was needed."""
    handshake: list[str] = []
    for line in iter(incoming.readline, ""):
        result: dict[str, object]
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        match message:
            case {"id": int() | str(), "method": "initialize", "params": {"protocolVersion": str(asked)}} if (
                asked in HANDSHAKE_VERSIONS and not handshake
            ):
                handshake.append(json.dumps(message | {"id": REPLAYED}) + "\n")
                result = _about() | {"protocolVersion": asked, "serverInfo": _identity()}
            case {"method": "notifications/initialized"} if len(handshake) == 1:
                handshake.append(line)
                continue
            case {"id": int() | str(), "method": "tools/list"} if handshake:
                result = {"tools": listed_tools()}
            case {"id": int() | str(), "method": "server/discover" | "tools/list", "params": {"_meta": dict(meta)}} if (
                meta.get(f"{_META}protocolVersion") == STATELESS_VERSION and not handshake
            ):
                is_list = message["method"] == "tools/list"
                result = {"tools": listed_tools()} if is_list else _about() | {"supportedVersions": [STATELESS_VERSION]}
                result |= {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
                result["_meta"] = {f"{_META}serverInfo": _identity()}
            case _:
                return [*handshake, line]
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), file=outgoing, flush=True)
    return []


def _about() -> dict[str, object]:
    return {"capabilities": {"tools": {"listChanged": False}}, "instructions": INSTRUCTIONS}


def _identity() -> dict[str, str]:
    return {"name": PROGRAM, "version": version(PROGRAM)}
