"""Findings about what memory points at: facts, sources and outputs that are gone or were never there."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.checks.finding import Finding, confirm_again, retire
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.scopes import project_files
from compound_memory.core.outputs.registrations import REF_PREFIX, load_outputs
from compound_memory.core.store.digests import digest
from compound_memory.core.store.paths import SETTINGS, WIKI
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.citations import cited_name

USUAL_OUTPUT_FOLDERS = ("output", "outputs")

_HANDLE = re.compile(r"\blm_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
_FILE_NAME = re.compile(r"[^:]*(/[^:]*|\.[A-Za-z]\w{0,7})")


def claim_origins(snapshot: Snapshot) -> Iterator[Finding]:
    for ref, claim in known_claims(snapshot).items():
        standing = claim.standing
        if standing.state == "origin-unavailable":
            fixes = (retire(ref), confirm_again(ref))
            yield Finding("stale-handle", "warning", (ref,), "Its origin was purged, so it is not served.", fixes)
        if (successor := standing.latest.change.replaced_by) and successor not in snapshot.ledger.standings:
            yield Finding("stale-handle", "warning", (ref, successor), "A receipt names a replacement that is missing.")
        if claim.active:
            cited = [*claim.sources, *(quote.source for quote in claim.evidence if "/" in quote.source)]
            yield from stale_handles(snapshot, ref, " ".join([claim.value, *cited]))
            if not standing.last_meta.get("originPurged") and not standing.last_meta.get("confirmed"):
                yield from citations(
                    snapshot, ref, cited, "stale-handle" if standing.kind == "fact" else "orphan-locator"
                )


def outputs(snapshot: Snapshot) -> Iterator[Finding]:
    registered = [output for output in load_outputs(snapshot) if output.state == "active"]
    for output in registered:
        yield from stale_handles(snapshot, output.ref, " ".join(output.source_refs), output.locator)
        if output.content(snapshot) is None and not project_files(snapshot).is_left_out(output.locator):
            detail = "It changed or went after it was registered. `capture-output` registers it as it is now."
            refs = (output.locator, output.ref)
            yield Finding(
                "unregistered-output",
                "warning",
                refs,
                detail,
                (retire(output.ref),),
                stamp_of(snapshot, output.locator),
            )
    known = {output.locator for output in registered}
    for folder in _output_folders(snapshot):
        try:
            files = snapshot.walk(folder)
        except CompoundMemoryError as error:
            yield Finding("invalid-record", "warning", (SETTINGS,), f"outputs.folders: {error.message}")
            continue
        for locator in files:
            if locator not in known:
                detail = "It lies in an output folder. `capture-output FILE --context-pack-id ID` registers it."
                yield Finding("unregistered-output", "warning", (locator,), detail, inputs=stamp_of(snapshot, locator))


def stale_handles(snapshot: Snapshot, ref: str, text: str, *also: str) -> Iterator[Finding]:
    for handle in dict.fromkeys(_HANDLE.findall(text)) if "lm_" in text else ():
        state = snapshot.ledger.state_of(handle)
        if state != "active" or handle not in known_claims(snapshot):
            detail = f"It points at a fact that is {'missing' if state in (None, 'active') else state}."
            yield Finding("stale-handle", "warning", (ref, handle, *also), detail, (retire(ref),), state)


def citations(snapshot: Snapshot, ref: str, cited: Iterable[str], missing_kind: str) -> Iterator[Finding]:
    def registered_names() -> set[str]:
        return {name for output in load_outputs(snapshot) for name in (output.ref, output.locator)}

    folders = tuple(f"{folder}/" for folder in (*_output_folders(snapshot), *USUAL_OUTPUT_FOLDERS))
    for source in dict.fromkeys(cited):
        path = cited_name(source.removeprefix(REF_PREFIX))
        if source.startswith(REF_PREFIX) or path.startswith(folders):
            if snapshot.memo("registered outputs", registered_names).isdisjoint((source, path)):
                detail = "This output is cited and was never registered. `capture-output` registers it."
                yield Finding("unregistered-output", "warning", (path, ref), detail)
        elif _FILE_NAME.fullmatch(path) and not any(
            _exists(snapshot, base, path) for base in ("", WIKI, posixpath.dirname(ref))
        ):
            yield Finding(missing_kind, "warning", (ref, path), "The source that it cites is gone.", (retire(ref),))


def _output_folders(snapshot: Snapshot) -> list[str]:
    return [posixpath.normpath(folder.replace("\\", "/")) for folder in snapshot.settings.outputs.folders]


def _exists(snapshot: Snapshot, base: str, path: str) -> bool:
    return project_files(snapshot).exists(posixpath.normpath(posixpath.join(base, path)))


def content_of(snapshot: Snapshot, locator: str) -> bytes | None:
    try:
        return snapshot.read(locator)
    except CompoundMemoryError:
        return None


def stamp_of(snapshot: Snapshot, locator: str) -> str | None:
    """A stamp of a file's content that is the same in every clone, whatever git did to line ends."""
    content = content_of(snapshot, locator)
    return None if content is None else digest(content.replace(b"\r\n", b"\n"))
