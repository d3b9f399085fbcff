"""The scopes of facts: checking, storing and reading them.

A scope is a record of its own, under the ref `scope:HANDLE`, so changing it touches neither the fact nor its approval.
"""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, model_validator

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import is_pulled
from compound_memory.core.facts.project_files import ProjectFiles
from compound_memory.core.guards.screening import one_line, screen
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import Event
from compound_memory.core.store.models import SCOPE_PREFIX, Model
from compound_memory.core.store.paths import SCOPES, is_personal
from compound_memory.core.store.purged import escaped_purge
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.globs import fault_of, split_globs
from compound_memory.core.text.patterns import fault_of_command, fault_of_text
from compound_memory.core.text.scope import PATTERN_KEYS, Scope, ScopeChange, joined

MAX_PATHS = 50
MAX_CUE = 200
MAX_PATTERNS = 20


class ScopeRecord(Model):
    """Its other keys are the scope's own."""

    model_config = ConfigDict(extra="allow")

    schema_version: Literal["compound-memory.scope.v1"] = "compound-memory.scope.v1"
    handle: str

    def scope(self) -> Scope:
        return Scope.from_json(self.model_extra or {})

    @model_validator(mode="after")
    def _holds_a_scope(self) -> Self:
        try:
            self.scope()
        except CompoundMemoryError as error:
            raise ValueError(error.message) from None
        return self


def checked_scope(root: Path, given: Scope) -> Scope:
    """What a person, a file or a model gave, fit to be stored. Each of its paths may be a list with commas."""
    globs = dict.fromkeys(_checked_glob(root, glob) for path in given.paths for glob in split_globs(path) or [""])
    if len(globs) > MAX_PATHS:
        raise CompoundMemoryError("TOO_LONG", f"A scope has at most {MAX_PATHS} paths. Name their folders instead.")
    cue = one_line(given.when, MAX_CUE, "The cue") if given.when and given.when.strip() else None
    if cue:
        screen(cue, "The cue")
    patterns: dict[str, list[str]] = {key: [] for key in PATTERN_KEYS}
    for key, pattern in given.patterns():
        if pattern and (checked := _checked_pattern(key, pattern)) not in patterns[key]:
            patterns[key].append(checked)
        if len(patterns[key]) > MAX_PATTERNS:
            raise CompoundMemoryError("TOO_LONG", f"A fact has at most {MAX_PATTERNS} patterns of a kind. Use `*`.")
    return given.changed({"paths": list(globs), "when": cue, **patterns})


def checked_change(root: Path, change: ScopeChange) -> ScopeChange:
    checked = checked_scope(root, Scope.from_json(change)).to_json()
    return {key: checked[key] for key in change}


def scopes(snapshot: Snapshot) -> dict[str, Scope]:
    """The scope of every fact that has one, by handle, retired facts too."""
    found = {
        standing.ref.removeprefix(SCOPE_PREFIX): scope_at(snapshot, standing.heads)
        for standing in snapshot.ledger.of_kind("scope")
    }
    # A branch that had not seen the scope replaces a fact without carrying it, as release 1.0 did.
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
    return joined(record.scope() for record in records if record)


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
    record = ScopeRecord.model_validate({"handle": handle, **scope.stored()})
    draft.put_record(SCOPES, SCOPE_PREFIX + handle, "scope", record)
    draft.report.show("set scope", handle, before=str(before) if before else None, after=str(scope), note=note)
    if scope.patterns():
        draft.report.patterned.append((draft.report.steps[-1], scope))
    added = () if is_pulled(draft, handle) else set(scope.paths) - set(before.paths)
    for glob in sorted(unmatched_globs(draft, added)):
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


def note_ended_checks(draft: Draft) -> None:
    """Name the checks that end with each fact that the draft retires."""
    refs = (change.ref.removeprefix(SCOPE_PREFIX) for change in draft.changes if change.kind in ("fact", "scope"))
    states = {ref: draft.ledger.state_of(ref) for ref in refs}
    if not (retired := [ref for ref, state in states.items() if state != "active"]):
        return
    heirs = [ref for ref in (*states, *map(partial(_successor, draft), retired)) if ref and ref not in retired]
    staying = {pattern for ref in heirs for pattern in scope_of(draft, ref).patterns()}
    for handle in retired:
        ended = [pattern for pattern in scope_of(draft, handle).patterns() if pattern not in staying]
        if checks := joined(Scope.from_json({key: [text]}) for key, text in ended if key != "before"):
            draft.report.note(f"The checks of {handle} end with it: {checks.through(redact)}.")


def erase_scope(draft: Draft, handle: str) -> None:
    """Erase a fact's scope, when a purge erases its words."""
    if (ref := SCOPE_PREFIX + handle) in draft.ledger.standings:
        draft.erase_records(ref)
        draft.change(ref, "scope", "purged", meta={"originPurged": True})


def _successor(snapshot: Snapshot, handle: str) -> str:
    standing = snapshot.ledger.standings.get(handle)
    successor = snapshot.ledger.standings.get(standing.latest.change.replaced_by or "") if standing else None
    return (
        successor.ref
        if successor and successor.kind == "fact" and is_personal(successor.ref) == is_personal(handle)
        else ""
    )


def _checked_pattern(key: str, given: str) -> str:
    screen(given, "A pattern")
    if key == "forbidText":
        pattern, fault = given.strip(), fault_of_text(given.strip())
        advice = "Give literal text from one line, with `*` for any characters, such as `console.log(`."
    else:
        pattern, fault = " ".join(given.split()), fault_of_command(given.strip())
        advice = "Give a program and its words, such as `git push main` or `gh pr create !--draft`."
    if fault:
        raise CompoundMemoryError("INVALID_PATTERN", f"The pattern `{pattern[:100]}` {fault}. {advice}")
    return pattern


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
