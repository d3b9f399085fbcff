"""What this checkout last wrote to each view, or adopted from it: how an edit is told from a view that is behind."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import DERIVED, Draft
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.models import Model
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.settings import parse_settings
from compound_memory.core.store.snapshot import Snapshot

KEPT_VERSIONS = 50


def mark(content: bytes | str | None) -> str:
    if isinstance(content, bytes):
        return _mark_of_file(content)
    return "absent" if content is None else short(digest(content))


@lru_cache(maxsize=4)  # One refresh asks several times about each view, and a view can be megabytes long.
def _mark_of_file(content: bytes) -> str:
    return short(digest(content))


@dataclass(frozen=True)
class Contents:
    """A file, and a signature of each thing in it. Signatures hold states and digests, never words."""

    data: bytes | None
    items: dict[str, str] = field(default_factory=dict)
    receipts: tuple[str, ...] = ()  # that it was rendered from, if we rendered it


class Seen(Model):
    versions: tuple[str, ...] = ()  # of the whole file, the latest last
    items: dict[str, str] = Field(default_factory=dict)  # of the latest version
    receipts: tuple[str, ...] = ()

    def is_latest(self, data: bytes | None) -> bool:
        return self.versions[-1:] == (mark(data),)

    def knows(self, data: bytes | None) -> bool:
        return data is not None and mark(data) in self.versions


class Baseline(Model):
    schema_version: Literal["compound-memory.view-baseline.v1"] = "compound-memory.view-baseline.v1"
    workspace_id: str
    files: dict[str, Seen] = Field(default_factory=dict)

    def of(self, locator: str) -> Seen:
        return self.files.get(locator) or Seen()

    def having_seen(self, files: dict[str, Contents]) -> "Baseline":
        seen = dict(self.files)
        for locator, contents in files.items():
            version = mark(contents.data)
            earlier = [other for other in self.of(locator).versions if other != version]
            versions = (*earlier[-KEPT_VERSIONS:], version)
            seen[locator] = Seen(versions=versions, items=contents.items, receipts=contents.receipts)
        return self.model_copy(update={"files": seen})


def load_baseline(snapshot: Snapshot) -> Baseline:
    """The views as last seen. Empty if lost, unreadable or another workspace's: the receipts then decide alone."""
    workspace_id = parse_settings(snapshot.read(SETTINGS)).workspace_id  # `use` may have just staged it.
    try:
        if isinstance(snapshot, Draft):
            data = snapshot.read_area("private", _name(snapshot))
        else:
            data = (snapshot.paths.private / _name(snapshot)).read_bytes()
        baseline = Baseline.model_validate_json(data or b"")
    except (OSError, ValueError, CompoundMemoryError):
        return Baseline(workspace_id=workspace_id)
    return baseline if baseline.workspace_id == workspace_id else Baseline(workspace_id=workspace_id)


def save_baseline(snapshot: Snapshot, baseline: Baseline) -> None:
    write_durably(snapshot.paths.private / _name(snapshot), baseline.model_dump_json(by_alias=True).encode())


def stage_seen(draft: Draft, files: dict[str, Contents]) -> None:
    content = load_baseline(draft).having_seen(files).model_dump_json(by_alias=True).encode()
    draft.write(_name(draft), content, area="private", identity=DERIVED)


def _name(snapshot: Snapshot) -> str:
    return f"views-{snapshot.paths.checkout}.json"
