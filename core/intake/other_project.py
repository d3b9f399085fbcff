"""Reading another project's shared memory from a checkout of it, which is not trusted."""

import os
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from compound_memory.core.checks.scan import scan
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import team_facts
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.guards.secrets import holds_secret
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import RECEIPTS, SETTINGS, Paths, is_personal
from compound_memory.core.store.snapshot import Snapshot, TeamSnapshot
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.visible import counted

MAX_NAME = 200

# A URL or scp's form, without its user, password, port and query. A path of this machine is neither.
_REMOTE = re.compile(r"(?:(?:https?|ssh|git|git\+ssh)://(?:.*@)?|[^/@]*@|(?=[\w-]+\.[\w.-]+:))"
                     r"(?P<host>\w[\w.-]*)(?::\d+(?=/))?[:/]/*(?P<path>[\w./~-]+)(?:[?#][^@]*)?")  # fmt: skip
_THIS_MACHINE = ("localhost", "127.0.0.1")


@dataclass(frozen=True)
class OtherProject:
    key: str  # the same for every checkout of it
    name: str
    commit: str | None
    has_uncommitted: bool
    receipts: list[str]  # oldest first
    facts: dict[str, tuple[str, Scope]]  # the active ones, by handle
    successors: dict[str, str]  # of those that were replaced


class _Borrowed(TeamSnapshot):
    """Reads the other checkout's files, but has an empty folder as its root and as its private store.

    So no check runs git in that checkout, whose settings could name a program, and nothing can be written there.
    """

    def __init__(self, folder: Path, empty: Path, here: Workspace) -> None:
        self._folder = folder
        paths = Paths(empty, empty / "private", "main", in_git=False)
        super().__init__(Workspace(paths, {"COMPOUND_MEMORY_HOME": os.devnull}, here.clock))

    def was_overtaken(self) -> bool:
        return False

    def _place(self, locator: str) -> tuple[Path, str]:
        return self._folder, locator


def read_other_project(here: Snapshot, folder: Path) -> OtherProject:
    """Its team's facts and their scopes, or a refusal that says what is wrong with the folder."""
    try:
        with (
            TemporaryDirectory(prefix="compound-memory-") as empty,
            closing(_Borrowed(folder, Path(empty).resolve(), here.workspace)) as there,
        ):
            _require_fit(here, there)
            return _described(there, folder.resolve())
    except CompoundMemoryError as error:
        raise CompoundMemoryError(error.code, f"Nothing was pulled from {folder}. {error.message}") from None


def _require_fit(here: Snapshot, there: Snapshot) -> None:
    if not there.is_set_up:
        advice = "Give the top of a checkout in which `compound-memory use` was run."
        raise CompoundMemoryError("NOT_SET_UP", f"It is no folder with {SETTINGS} in it. {advice}")
    if there.settings.workspace_id == here.settings.workspace_id:
        advice = f"Git merges its branches. If it only began as a copy, change workspace_id in its {SETTINGS}."
        raise CompoundMemoryError("SAME_WORKSPACE", f"It is this project itself. {advice}")
    if errors := [finding.kind for finding in scan(there) if finding.severity == "error"]:
        found = f"Its own `check` has {counted(len(errors), 'error')}: {', '.join(dict.fromkeys(errors))}."
        raise CompoundMemoryError("SOURCE_HAS_ERRORS", f"{found} Run `compound-memory check` there, and mend them.")


def _described(there: Snapshot, folder: Path) -> OtherProject:
    key, ledger, scoped = short(digest(there.settings.workspace_id)), there.ledger, scopes(there)
    facts = {
        fact.handle: (fact.value, scoped.get(fact.handle, Scope()))
        for fact in team_facts(there)
        if fact.state == "active"
    }
    if any(one.ref not in facts and not is_personal(one.ref) for one in ledger.active("fact")):
        # It would pass for a retirement.
        advice = "Run `compound-memory check` there, and restore or retire it."
        raise CompoundMemoryError("SOURCE_HAS_ERRORS", f"The record of one of its facts is missing. {advice}")
    # These three questions to git run no filter, hook or helper.
    commit = (ask_git(folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    committed = (ask_git(folder, "ls-tree", "-rz", "--name-only", "HEAD", RECEIPTS) or "").split("\0")
    remote = (ask_git(folder, "config", "--get", "remote.origin.url") or "").strip()
    return OtherProject(
        key,
        next(name for name in (_public_name(remote), _plain(folder.name), key) if name and not holds_secret(name)),
        commit if any(committed) else None,
        not ledger.file_names <= set(committed),
        [short(name) for name in ledger.receipts],
        facts,
        {one.ref: by for one in ledger.of_kind("fact") if (by := one.latest.change.replaced_by)},
    )


def _public_name(remote: str) -> str:
    found = _REMOTE.fullmatch(remote)
    if found is None or found["host"] in _THIS_MACHINE:
        return ""
    return _plain(f"{found['host']}/{found['path'].rstrip('/').removesuffix('.git')}")


def _plain(name: str) -> str:
    return re.sub(r"[^\w./-]+", "-", name)[:MAX_NAME]
