"""The catch-up that hooks ask for. It builds the indexes, then makes evidence and pending candidates only."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.hooks.applying import make_ready
from compound_memory.core.hooks.catch_up_requests import STORE_BUSY, Requests
from compound_memory.core.hooks.hook_log import clear_skips, record_skip
from compound_memory.core.index.claims import ask_claims
from compound_memory.core.intake.extractor import distil_in_background
from compound_memory.core.intake.standing_intake import LOCK_SECONDS, take_in
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.workspace import Workspace

SEE_WHY = "Run `compound-memory sessions sync` to see why."
# Gives the operation that imports these transcripts. The service names it.
Sync = Callable[[Workspace, list[Path]], Operation]


def build_claims(root: Path) -> None:
    """Build the index of claims, unless another catch-up does. The hook that wants a pack reports a failure."""
    with suppress(CompoundMemoryError, OSError):
        workspace = Workspace.open(root, actor="hook")
        with FileLock(Requests(workspace.paths).building, timeout=0.1):
            ask_claims(workspace.paths, workspace.home, workspace.clock(), lambda index: None)


def serve_requests(root: Path, sync: Sync) -> None:
    """Serve the hooks' requests until none waits, then let the model read the sessions that are due."""
    workspace = replace(Workspace.open(root, actor="hook"), lock_seconds=LOCK_SECONDS)
    requests = Requests(workspace.paths)
    ended: dict[str, bool] = {}
    # Looking again after each release finds a request whose hook saw the lock held and started nothing.
    with suppress(Timeout):
        while requests.waiting():
            with FileLock(requests.lock, timeout=0.5):
                if not _serve(workspace, sync, requests, ended):
                    return
    if ended:
        # With the lock free, since the model takes minutes. Its answers are worth waiting for the store.
        distil_in_background(Workspace.open(root, actor="hook"), ended)


def _serve(workspace: Workspace, sync: Sync, requests: Requests, ended: dict[str, bool]) -> bool:
    """Serve the waiting requests, and note in `ended` whose sessions are over. False if they must wait longer."""
    with suppress(CompoundMemoryError):  # The hook that wants a pack reports this.
        make_ready(workspace.paths, workspace.home, workspace.clock())
    taken = requests.take()
    try:
        unread = take_in(workspace, partial(sync, workspace), taken).unmet
    except Exception as error:
        code = error.code if isinstance(error, CompoundMemoryError) else type(error).__name__
        reason = STORE_BUSY if code == "BUSY" else f"Transcripts were not read ({code}). {SEE_WHY}"
        for request in taken:
            requests.add(request)
            record_skip(workspace.paths, "intake", request.event, request.provider, reason, workspace.clock())
        return False
    clear_skips(workspace.paths, "intake")
    ended |= {request.transcript or "": request.ends_session for request in taken}
    for request in unread:
        reason = f"A transcript could not be read. {SEE_WHY}"
        record_skip(workspace.paths, "intake", request.event, request.provider, reason, workspace.clock())
    return True
