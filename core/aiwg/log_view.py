"""`.log.jsonl`, which AIWG's tools read. They also write such a log, and theirs is never touched."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from compound_memory.core.aiwg.baseline import mark
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.files import replace_file, write_durably
from compound_memory.core.store.layout import GITIGNORE, ignore_line
from compound_memory.core.store.models import Model
from compound_memory.core.store.paths import LOG_VIEW, RECEIPTS, inside
from compound_memory.core.store.results import LoggedOperation
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import receipts

_OPS = {"ingest": "ingest", "wiki-add": "ingest", "wiki-index": "index-rebuild"}


def log_line(item: LoggedOperation) -> dict[str, object]:
    """One item of our log. AIWG allows ops of our own, and fixes further keys for its own."""
    op = _OPS.get(item["operation"], item["operation"])
    refs = {kind: [c["ref"] for c in item["changes"] if c["kind"] == kind] for kind in ("page", "source")}
    line: dict[str, object] = {
        "ts": item["completedAt"],
        "op": op,
        "consumer": "compound-memory",
        "actor": item["reviewer"],
        "provenance_id": item["operationId"],
    }
    if op == "ingest":
        source = next(iter(refs["source"] or refs["page"]), "private")
        return line | {"source": source, "pages_touched": refs["page"], "contradictions": 0, "duration_ms": 0}
    if op == "index-rebuild":
        return line | {"pages_indexed": item["pagesIndexed"], "output": ".aiwg/wiki/index.md"}
    return line | {"refs": [change["ref"] for change in item["changes"]]}


class Written(Model):
    schema_version: Literal["compound-memory.log-view.v1"] = "compound-memory.log-view.v1"
    versions: tuple[str, ...] = ()  # the one before too, in case of a crash between the two writes
    receipts: str = ""  # a digest of which receipts the last version has


def refresh_log(
    snapshot: Snapshot, latest: LoggedOperation, file_name: str, history: Callable[[], Sequence[LoggedOperation]]
) -> None:
    """Update the log view, under the lock. `history`, oldest first, is read only if more is new than `latest`."""
    if ignore_line(LOG_VIEW).encode() not in (snapshot.read(GITIGNORE) or b"").splitlines():  # As git reads it.
        return
    state_file, written = _state_file(snapshot), _written(snapshot)
    shared, private = snapshot.walk(RECEIPTS), receipts.count(snapshot)
    earlier = [name for name in shared if name != f"{RECEIPTS}/{file_name}"]
    before = digest_json([earlier, private - (1 if len(earlier) == len(shared) else 0)])
    old = snapshot.read(LOG_VIEW)
    if old and written.versions[-1:] == (mark(old),) and written.receipts == before:
        new = old + _render([latest])
    else:
        new = _render(history())
    if old is None or mark(old) in written.versions or (old and new.startswith(old)):
        state = Written(versions=(mark(old), mark(new)), receipts=digest_json([shared, private]))
        write_durably(state_file, state.model_dump_json(by_alias=True).encode())
        if new != old:
            replace_file(inside(snapshot.root, LOG_VIEW), [new])


def is_our_log(snapshot: Snapshot) -> bool:
    """Whether we wrote the log view. Ours is made of receipts, and so holds no claim."""
    return mark(snapshot.read(LOG_VIEW)) in _written(snapshot).versions


def _state_file(snapshot: Snapshot) -> Path:
    return snapshot.paths.private / f"log-view-{snapshot.paths.checkout}.json"


def _written(snapshot: Snapshot) -> Written:
    try:
        return Written.model_validate_json(_state_file(snapshot).read_bytes())
    except (OSError, ValueError):
        return Written()


def _render(items: Sequence[LoggedOperation]) -> bytes:
    return "".join(json.dumps(log_line(item)) + "\n" for item in items).encode()
