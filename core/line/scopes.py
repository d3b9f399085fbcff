"""When a fact applies: to some files, at some moment, or always.

A scope is a record of its own, under the ref `scope:HANDLE`, so changing it touches neither the fact nor its approval.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.line.project_files import ProjectFiles
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Event
from compound_memory.core.store.models import SCOPE_PREFIX, Model
from compound_memory.core.store.paths import SCOPES
from compound_memory.core.store.purged import escaped_purge
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.globs import fault_of, split_globs
from compound_memory.core.text.screening import one_line, screen
from compound_memory.core.text.secrets import redact

MAX_PATHS = 50
MAX_CUE = 200


@dataclass(frozen=True)
class Scope:
    """Where and when a fact applies; false when empty. A fact is matched on its words whatever its scope."""

    paths: tuple[str, ...] = ()
    when: str | None = None
    always: bool = False

    def __bool__(self) -> bool:
        return bool(self.paths or self.when or self.always)

    def redacted(self) -> "Scope":
        """The scope with secrets redacted. A pull can bring words that no guard here has seen."""
        return Scope(tuple(map(redact, self.paths)), self.when and redact(self.when), self.always)

    def __str__(self) -> str:
        parts = [
            "always" if self.always else "",
            self.paths and f"in {', '.join(self.paths)}",
            self.when and f"when {self.when}",
        ]
        return "; ".join(part for part in parts if part) or "no scope"


@dataclass(frozen=True)
class ScopeChange:
    """What a reviewer gave, not yet checked. None keeps that part, and an empty one removes it."""

    paths: tuple[str, ...] | None = None
    when: str | None = None
    always: bool | None = None

    def __bool__(self) -> bool:
        return self != ScopeChange()

    def applied_to(self, scope: Scope, root: Path) -> Scope:
        given = checked_scope(root, self.paths or (), self.when)
        return Scope(
            scope.paths if self.paths is None else given.paths,
            scope.when if self.when is None else given.when,
            scope.always if self.always is None else self.always,
        )


class ScopeRecord(Model):
    schema_version: Literal["compound-memory.scope.v1"] = "compound-memory.scope.v1"
    handle: str
    paths: tuple[str, ...] = ()
    when: str | None = None
    always: bool = False


def checked_scope(root: Path, paths: Iterable[str] = (), when: str | None = None, always: bool = False) -> Scope:
    """A scope from what a person, a file or a model gave. Each of `paths` may be a list with commas."""
    globs = dict.fromkeys(_checked_glob(root, glob) for given in paths for glob in split_globs(given) or [""])
    if len(globs) > MAX_PATHS:
        raise CompoundMemoryError("TOO_LONG", f"A scope has at most {MAX_PATHS} paths. Name their folders instead.")
    cue = one_line(when, MAX_CUE, "The cue") if when and when.strip() else None
    if cue:
        screen(cue, "The cue")
    return Scope(tuple(globs), cue, always)


def scopes(snapshot: Snapshot) -> dict[str, Scope]:
    """The scope of every fact that has one, by handle, retired facts too."""
    found = {
        standing.ref.removeprefix(SCOPE_PREFIX): scope_at(snapshot, standing.heads)
        for standing in snapshot.ledger.of_kind("scope")
    }
    # The first release replaces a fact without carrying its scope, and so does a branch that had not seen the scope.
    for handle, scope in list(found.items()):
        while (handle := _successor(snapshot, handle)) and handle not in found:
            found[handle] = scope
    return {handle: scope for handle, scope in found.items() if scope}


def scope_of(snapshot: Snapshot, handle: str) -> Scope:
    if standing := snapshot.ledger.standings.get(SCOPE_PREFIX + handle):
        return scope_at(snapshot, standing.heads)
    if not snapshot.ledger.mentioning(handle):
        return Scope()  # No receipt names it, so it replaced nothing.
    return snapshot.memo("inherited scopes", lambda: scopes(snapshot)).get(handle, Scope())


def scope_at(snapshot: Snapshot, heads: Iterable[Event]) -> Scope:
    """The scope that these events give. Where merged branches each changed it, it holds what either gave."""
    changes = [event.change for event in heads]
    facts = (snapshot.ledger.standings.get(one.ref.removeprefix(SCOPE_PREFIX)) for one in changes if snapshot.purged)
    if any(change.state == "purged" for change in changes) or any(
        fact and escaped_purge(snapshot, fact) for fact in facts
    ):
        return Scope()
    records = (snapshot.record(change, ScopeRecord) for change in changes if change.state == "active")
    return joined(Scope(record.paths, record.when, record.always) for record in records if record)


def joined(several: Iterable[Scope]) -> Scope:
    parts = list(several)
    paths = dict.fromkeys(path for scope in parts for path in scope.paths)
    cues = dict.fromkeys(scope.when for scope in parts if scope.when)
    return Scope(tuple(paths), "; ".join(cues) or None, any(scope.always for scope in parts))


def project_files(snapshot: Snapshot) -> ProjectFiles:
    return snapshot.memo("project files", lambda: ProjectFiles(snapshot.root))


def unmatched_globs(snapshot: Snapshot, globs: Iterable[str]) -> set[str]:
    """The globs that match no file of the project. One for files that git ignores is taken to match."""
    files = project_files(snapshot)
    unmatched = {glob for glob in set(globs) if not snapshot.memo(("glob", glob), partial(files.has_match, glob))}
    return unmatched - files.ignored(unmatched)


def stage_scope(draft: Draft, handle: str, scope: Scope, *, note: str | None = None) -> bool:
    """Give a fact this scope, which `checked_scope` made. False if it has it already."""
    before = scope_of(draft, handle)
    if scope == before:
        return False
    record = ScopeRecord(handle=handle, paths=scope.paths, when=scope.when, always=scope.always)
    draft.put_record(SCOPES, SCOPE_PREFIX + handle, "scope", record)
    draft.report.show("set scope", handle, before=str(before) if before else None, after=str(scope), note=note)
    for glob in sorted(unmatched_globs(draft, set(scope.paths) - set(before.paths))):
        if (warning := f"No file matches `{glob}` yet. `check` reports that.") not in draft.report.notes:
            draft.report.note(warning)
    return True


def carry_scope(draft: Draft, old: str, new: str) -> None:
    """Give a fact the scope of one that it replaces, unless it has one of its own."""
    scope, own = scope_of(draft, old), scope_of(draft, new)
    carried: set[str] = draft.memo("carried scopes", set)
    if scope and (not own or new in carried):
        carried.add(new)
        stage_scope(draft, new, joined([own, scope]), note=f"from {old}")
    elif scope and scope != own:
        draft.report.note(f"{new} keeps its own scope ({own}), and not that of {old} ({scope}).")


def erase_scope(draft: Draft, handle: str) -> None:
    """Erase a fact's scope, when a purge erases its words."""
    if (ref := SCOPE_PREFIX + handle) in draft.ledger.standings:
        draft.erase_records(ref)
        draft.change(ref, "scope", "purged", meta={"originPurged": True})


def _successor(snapshot: Snapshot, handle: str) -> str:
    standing = snapshot.ledger.standings.get(handle)
    successor = snapshot.ledger.standings.get(standing.latest.change.replaced_by or "") if standing else None
    return successor.ref if successor and successor.kind == "fact" else ""


def _checked_glob(root: Path, given: str) -> str:
    """A glob, checked, from the project's top and with `/`, so that it means the same in every clone."""
    glob, top = given.replace("\\", "/"), f"{root.as_posix()}/"
    if glob.startswith(top):
        glob = f"./{glob.removeprefix(top)}"
    if glob.startswith("./") and "/" in glob[2:].strip("/"):
        glob = glob[2:]
    screen(glob, "A path")
    if fault := fault_of(glob):
        raise CompoundMemoryError(
            "INVALID_GLOB",
            f"The path `{given[:100]}` {fault}. Give a glob from the project's top, such as `src/**/*.py`.",
        )
    return glob
