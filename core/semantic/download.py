"""The pinned model, where it is kept, and whether it can be used. Standard library only."""

from __future__ import annotations

import os

from compound_memory.core.errors import install_advice
from compound_memory.core.store.digests import digest_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
# Each file's bytes and digest.
FILES = {
    WEIGHTS: (22_972_370, "sha256:afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    TOKENIZER: (711_661, "sha256:da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
}
LIBRARIES = ("numpy", "onnxruntime", "tokenizers")
# In the user's folder, so that no repository can turn the encoder on.
SWITCH = "semantic.toml"


def is_on(home: Path) -> bool:
    return os.path.isfile(home / SWITCH)


def kept(home: Path, name: str) -> Path:
    return home / "models" / f"all-MiniLM-L6-v2-{REVISION[:12]}" / name.rpartition("/")[2]


def is_whole(file: Path, name: str) -> bool:
    size, digest = FILES[name]
    return file.is_file() and file.stat().st_size == size and digest_file(file) == digest


def missing_library() -> str | None:
    from importlib.util import find_spec

    return next((name for name in LIBRARIES if find_spec(name) is None), None)


def problem(home: Path) -> str | None:
    """Why the encoder cannot be used, as a sentence for its user."""
    if library := missing_library():
        return f"Matching is lexical, because {library} is not installed. {install_advice('semantic')}"
    for name in FILES:
        file = kept(home, name)
        try:
            fault = None if is_whole(file, name) else "damaged" if file.exists() else "missing"
        except OSError:
            fault = "not readable"
        if fault:
            return f"Matching is lexical, because {file} is {fault}. Run `compound-memory use --semantic`."
    return None
