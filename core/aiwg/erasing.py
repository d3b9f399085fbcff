"""Taking what a purge erases out of the files of AIWG's that we adopted from."""

import os
from contextlib import suppress

from compound_memory.core.aiwg.baseline import stage_seen
from compound_memory.core.aiwg.catalog import CATALOG
from compound_memory.core.aiwg.line_files import JOURNALS, Pair, clean, find_pairs, read_line_memory
from compound_memory.core.aiwg.log_view import is_our_log
from compound_memory.core.aiwg.outputs import REGISTRATIONS, ref_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import load_fact, team_facts
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.digests import digest_file, short
from compound_memory.core.store.draft import Draft, Write
from compound_memory.core.store.models import json_bytes
from compound_memory.core.store.paths import LINE_SIDECAR, LINE_VIEW, LOG_VIEW, RAW, WIKI, inside
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

_UNCLEANABLE = (CATALOG, ".aiwg/.index", LOG_VIEW, f"{WIKI}/log.md")


def erase_leftovers(draft: Draft, before: Snapshot) -> None:
    """Erase the purged words from AIWG's own files. `before` is the store as it was, with no fate staged."""
    erased = {fact.handle: clean(fact.value) for fact in team_facts(before) if load_fact(draft, fact.handle) is None}
    kept = [locator for locator in _UNCLEANABLE if os.path.lexists(draft.root / locator)] + draft.walk(JOURNALS)
    with suppress(CompoundMemoryError):  # A log that cannot be read is not ours.
        kept = [locator for locator in kept if locator != LOG_VIEW or not is_our_log(before)]
    for pair in find_pairs(draft)[0] if erased else ():
        kept += _erase_configured_facts(draft, pair, erased)
    _erase_registrations(draft, before)
    _erase_raw_copies(draft)
    if kept:
        draft.report.note(
            f"AIWG's own files may hold the same text, and cannot be cleaned from here: {', '.join(kept)}. "
            "Purge it with AIWG too, or delete them."
        )


def _erase_configured_facts(draft: Draft, pair: Pair, erased: dict[str, str]) -> list[str]:
    """Remove only the erased lines from AIWG's configured files. Returns those that are corrupt."""
    if (pair.text, pair.sidecar) == (LINE_VIEW, LINE_SIDECAR):
        return []
    text, sidecar, values = draft.read(pair.text), draft.read(pair.sidecar), set(erased.values())
    faults = read_line_memory(pair, text, sidecar).faults
    if text and pair.text != LINE_VIEW and pair.text not in faults:
        lines = decode(text).split("\n")
        if len(left := [line for line in lines if clean(line) not in values]) < len(lines):
            _rewrite(draft, pair.text, "\n".join(left).encode())
    store = draft.parsed(pair.sidecar)[1]
    if isinstance(store, dict) and pair.sidecar != LINE_SIDECAR and pair.sidecar not in faults:
        entries = {name: entry for name, entry in store["entries"].items() if clean(entry["value"]) not in values}
        if len(entries) < len(store["entries"]):
            _rewrite(draft, pair.sidecar, json_bytes(store | {"entries": entries}))
    text, sidecar = draft.read(pair.text), draft.read(pair.sidecar)
    stage_seen(draft, read_line_memory(pair, text, sidecar).contents(pair, text, sidecar))
    return list(faults)


def _erase_registrations(draft: Draft, before: Snapshot) -> None:
    erased = {output.ref for output in load_outputs(before)} - {output.ref for output in load_outputs(draft)}
    for locator in draft.walk(REGISTRATIONS) if erased else ():
        if ref_of(locator) in erased:
            _rewrite(draft, locator, None)


def _erase_raw_copies(draft: Draft) -> None:
    """Erase AIWG's copies of the private sources that go. A private copy's name begins with its digest."""
    deleted = [path for (area, path), write in draft.writes.items() if area == "private" and write.content is None]
    unwanted = {path.rpartition("/")[2].partition("-")[0] for path in deleted}
    for locator in draft.walk(RAW) if unwanted else ():
        file = draft.root / locator
        is_loose = locator not in draft.ledger.standings and file.is_file() and not file.is_symlink()
        if is_loose and short(digest_file(inside(draft.root, locator))) in unwanted:
            draft.writes["project", locator] = Write("project", locator, None, None, "deleted")  # It may be huge.
            draft.report.show("erase copy", locator, note="AIWG's copy")


def _rewrite(draft: Draft, locator: str, content: bytes | None) -> None:
    draft.write(locator, content)
    draft.report.show("erase copy" if content is None else "erase from", locator, note="a file of AIWG's")
