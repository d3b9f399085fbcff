"""The entry point of the detached process that hooks start."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from compound_memory.core.intake.catch_up import build_claims, serve_requests
from compound_memory.core.service.evidence import Evidence


def catch_up(root: Path) -> None:
    serve_requests(root, lambda workspace, files: Evidence(workspace).sync(files))


if __name__ == "__main__":
    build_claims(Path(sys.argv[1]))  # Hooks wait for this, so it comes before the process gives way to others.
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(10)
    catch_up(Path(sys.argv[1]))
