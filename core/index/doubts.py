"""What their files say against approved claims. The index of claims keeps it, and is built anew when one changes."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from compound_memory.core.candidates.changed_rules import CHANGED_RULE, DELETED_RULE, lapse_of, quoted_files
from compound_memory.core.candidates.known import known_claim
from compound_memory.core.candidates.lost_context import LOST_CONTEXT, is_dismissed, lists_of, lost_its_heading
from compound_memory.core.documents.published import LINKED_FILE
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.document import Document
from compound_memory.core.index.states import State
from compound_memory.core.index.tables import Tables
from compound_memory.core.publishing.edits import HandEdits, hand_edits
from compound_memory.core.publishing.publication import Publication
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.citations import cited_refs, without_passages
from compound_memory.core.wiki.topics import bullet_refs

DOUBTS = "doubts"


class Judged(NamedTuple):
    stamp: str  # of the claim's receipts
    files: list[str]
    basis: str  # what else the verdict rests on
    doubt: str | None


def doubt_about(snapshot: Snapshot, ref: str) -> str | None:
    """Why a claim is in doubt: its published line was changed or deleted by hand, or its source speaks against it."""
    return CHANGED_RULE if ref in published_edits(snapshot).deleted else source_doubt(snapshot, ref)


def published_edits(snapshot: Snapshot) -> HandEdits:
    """The edits that wait for `publish`. Files that cannot be read have none, and `check` reports them."""

    def find() -> HandEdits:
        if snapshot.is_past or not (files := snapshot.settings.publish.files):
            return HandEdits()
        try:
            publication = Publication(snapshot, files)
            return HandEdits() if publication.upset() else hand_edits(snapshot, publication)
        except (CompoundMemoryError, OSError):
            return HandEdits()

    return snapshot.memo("published edits", find)


def source_doubt(snapshot: Snapshot, ref: str) -> str | None:
    """The kind of the finding that holds against this claim. Today's files say nothing of an earlier day's memory."""
    if snapshot.is_past or not (claim := known_claim(snapshot, ref)):
        return None
    if lost_its_heading(snapshot, claim):
        return LOST_CONTEXT
    lapse = lapse_of(snapshot, claim)
    return lapse.kind if lapse else None


def doubted(document: Document, doubt: str | None) -> Document:
    """Withhold a doubted document. A deleted rule is only marked stale: often it went because memory has it."""
    if doubt == DELETED_RULE:
        return replace(document, state="stale")
    return replace(document, withheld=document.withheld or doubt)


def without_doubted(snapshot: Snapshot, topic: str) -> str:
    """A topic page, less the bullets of withheld statements and the passages that cite a withheld claim."""

    def is_withheld(ref: str) -> bool:
        return doubt_about(snapshot, ref) not in (None, DELETED_RULE)

    if withheld := set(filter(is_withheld, cited_refs(snapshot, topic))):
        topic = without_passages(snapshot, topic, withheld.__contains__)
    return "\n".join("" if any(map(is_withheld, bullet_refs(line))) else line for line in topic.split("\n"))


def judge_claims(index: Tables, snapshot: Snapshot, state: State, stamps: Mapping[str, str]) -> dict[str, Judged]:
    """What each claim's source says against it. Only those whose receipts or files have changed are judged again."""
    earlier = {ref: Judged(*one) for ref, one in json.loads(index.note(DOUBTS) or "{}").items()}
    kept = {ref: one for ref, one in earlier.items() if one.stamp == stamps.get(ref)}
    files = {ref: kept[ref].files if ref in kept else _files_of(snapshot, ref) for ref in stamps}
    published = snapshot.settings.publish.files
    every = set(_inside([*published, LINKED_FILE] if published else [])).union(*files.values())
    watched = {name: [*_with_target(snapshot, name)] for name in every}
    state.watch(path for paths in watched.values() for path in paths)
    judged = {}
    for ref, names in files.items():
        digests = [state.digests.get(path) for name in names for path in watched[name]]
        basis = short(digest(f"{digests} {is_dismissed(snapshot, ref)}"), 8)
        doubt = kept[ref].doubt if ref in kept and kept[ref].basis == basis else source_doubt(snapshot, ref)
        judged[ref] = Judged(stamps[ref], names, basis, doubt)
    return judged


def _files_of(snapshot: Snapshot, ref: str) -> list[str]:
    claim = known_claim(snapshot, ref)
    return _inside([*quoted_files(snapshot, claim), *lists_of(snapshot, claim)] if claim else [])


def _inside(names: Iterable[str]) -> list[str]:
    """A receipt or a setting is a stranger's word for where a file is."""
    return [name for name in names if not os.path.isabs(name) and ".." not in name.split("/") and "\0" not in name]


def _with_target(snapshot: Snapshot, name: str) -> Iterator[str]:
    """A file's name and, if it is a link, as CLAUDE.md often is, its target's."""
    yield name
    target = locator_of(snapshot.root, Path(os.path.realpath(snapshot.root / name)))
    if target and target != name:
        yield target
