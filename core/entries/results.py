"""Entries, as they are listed and exported."""

from typing import Literal, NotRequired, TypedDict, get_args

from compound_memory.core.store.results import DispositionFields

Target = Literal["project-fact", "preference", "goal", "project", "person", "decision", "operating-rule"]
TARGETS: tuple[str, ...] = get_args(Target)


class EntryFields(TypedDict):
    target: str
    key: str
    value: str
    sourceRef: str | None
    sourceDigest: NotRequired[str | None]
    scope: NotRequired[str | None]
    classification: NotRequired[str | None]
    reviewAt: NotRequired[str | None]
    expiresAt: NotRequired[str | None]


class ListedEntry(EntryFields):
    entryId: str
    status: str


class ExportedEntry(ListedEntry):
    reviewer: str
    reason: str
    createdAt: str
    updatedAt: str
    supersedes: str | None
    disposition: DispositionFields | None
    importedFromWorkspace: str | None


class Export(TypedDict):
    schemaVersion: str
    sourceWorkspaceId: str
    exportedAt: str
    entries: list[ExportedEntry]
