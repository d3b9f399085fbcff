"""The candidates that this user purged, kept in their own folder so that a fresh clone does not propose them again."""

from collections.abc import Sequence
from typing import Literal

from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Model, Quote, json_bytes
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import load_json


class _Purged(Model):
    """What identifies a purged candidate and the spans that it quoted. It holds no words."""

    schema_version: Literal["compound-memory.purged-candidate.v1"] = "compound-memory.purged-candidate.v1"
    ids: tuple[str, ...]  # one for each of its wordings
    # The message, start and end of each quote, since a model words the same lesson differently each time.
    spans: tuple[tuple[str, int, int], ...]


def keep_out(draft: Draft, candidate_ids: Sequence[str], quotes: Sequence[Quote]) -> None:
    """Record purged candidates so that they never return. Each record is a file: two clones share no lock."""
    spans = tuple((quote.event_id, quote.start, quote.end) for quote in quotes if quote.event_id)
    content = json_bytes(_Purged(ids=tuple(candidate_ids), spans=spans).to_json())
    draft.write(f"{_folder(draft)}/{short(digest(content), 24)}.json", content, area="user")


def is_kept_out(snapshot: Snapshot, candidate_id: str, quotes: Sequence[Quote]) -> bool:
    """Whether it has the words of a purged candidate, or rests on what one quoted."""
    for purged in snapshot.memo("purged by this user", lambda: _load(snapshot)):
        # A second quote is only an approval, which several claims may share.
        is_requoted = any(_covers(quote, *span) for quote in quotes[:1] for span in purged.spans)
        if is_requoted or candidate_id in purged.ids:
            return True
    return False


def _covers(quote: Quote, event_id: str, start: int, end: int) -> bool:
    return quote.event_id == event_id and quote.start < end and start < quote.end


def _load(snapshot: Snapshot) -> list[_Purged]:
    files = sorted((snapshot.workspace.home / _folder(snapshot)).glob("*.json"))
    return [_Purged.parse(load_json(file.read_bytes(), str(file)), str(file)) for file in files]


def _folder(snapshot: Snapshot) -> str:
    """This workspace's folder of purged candidates, which is the same for every clone."""
    return f"purged/{short(digest(snapshot.settings.workspace_id), 24)}"
