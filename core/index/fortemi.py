"""Reads the project graph that AIWG's `index sync` leaves for Fortemi Core."""

from datetime import UTC, datetime
from typing import Any

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.scan import GRAPH_EXPORT, GRAPH_MANIFEST, GRAPH_SOURCE
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import load_json

BACKEND = "fortemi-core"
EXPORT_SCHEMA = "aiwg.fortemi.index.export.v2"
HINT_CHARACTERS = 600


def graph_hints(snapshot: Snapshot) -> dict[str, str]:
    """The graph's title and summary for each path that it lists; nothing unless the graph is current.

    They help a page to be found and are never served: no one reviewed them, and the page may have changed since.
    """
    try:
        manifest = _object(snapshot.read(GRAPH_MANIFEST))
        content = snapshot.read(GRAPH_EXPORT) if manifest else None
        if content is None or short(digest(content), 64) != short(str(manifest.get("export_checksum")), 64):
            return {}
        export = _object(content)
        built, synced = _object(snapshot.read(GRAPH_SOURCE)).get("builtAt"), manifest.get("source_index_built_at")
        if export.get("schema_version") != EXPORT_SCHEMA or (built and synced and _moment(built) > _moment(synced)):
            return {}
    except (CompoundMemoryError, ValueError):
        return {}
    items = export.get("items")
    return {
        path.replace("\\", "/"): _hint(item)
        for item in (items if isinstance(items, list) else [])
        if isinstance(path := _field(item, "source", "path"), str)
    }


def _hint(item: Any) -> str:
    summary = _field(item, "summary") or _field(item, "search", "summary") or _field(item, "text")
    return " ".join(part for part in (_field(item, "title"), summary) if isinstance(part, str))[:HINT_CHARACTERS]


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _object(content: bytes | None) -> dict[str, Any]:
    value = load_json(content, "The project graph") if content else None
    return value if isinstance(value, dict) else {}


def _moment(text: object) -> datetime:
    moment = datetime.fromisoformat(str(text))
    return moment.replace(tzinfo=moment.tzinfo or UTC)
