"""Importing a project's new transcripts unasked, once an agent is wired. It makes evidence and candidates only."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from compound_memory.core.agents.moments import END
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.survey import DATABASES
from compound_memory.core.evidence.transcripts.discovery import discover
from compound_memory.core.hooks.catch_up_requests import Request
from compound_memory.core.hooks.settings import HookSettings
from compound_memory.core.store.git import project_folders
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.paths import login_home
from compound_memory.core.store.workspace import Workspace

LOCK_SECONDS = 2.0
ATTEMPTS = 3


class Intake(NamedTuple):
    imported: bool
    unmet: list[Request]


def is_on(workspace: Workspace) -> bool:
    is_wired = any(provider.has_hooks_in(workspace.root) for provider in PROVIDERS.values())
    return is_wired and HookSettings(workspace.root, workspace.home).enabled[END.name]


def take_in(workspace: Workspace, sync: Callable[[list[Path]], Operation], taken: Sequence[Request] = ()) -> Intake:
    """Import the transcripts that these requests name, and the project's others."""
    environ = workspace.environ
    # A session that has only just begun has no file yet, or an empty one.
    named = {Path(path): request for request in taken if (path := request.transcript) and _has_content(path)}
    found = discover(project_folders(workspace.root), login_home(environ), environ)
    files = list(dict.fromkeys([*(path for path in named if path.suffix not in DATABASES), *found]))
    ended = {str(path): request for path, request in named.items() if request.ends_session}
    if not files:
        return Intake(False, [])
    operation = sync(files)
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            preview = operation.preview()
            if preview["operationId"] and operation.confirm(preview["operationId"]).get("failed"):
                return Intake(True, list(taken))
            unread = [ended[skip["path"]] for skip in preview["skipped"] if skip["path"] in ended]
            return Intake(bool(preview["operationId"]), unread)
        except CompoundMemoryError as error:
            if error.code == "NOT_A_TRANSCRIPT":
                break
            if error.code != "STALE_PREVIEW" or not attempts_left:
                raise
    return Intake(False, list(ended.values()))


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0
