"""The current facts and entries, in AIWG's formats."""

import json
from functools import lru_cache

from compound_memory.core.aiwg import context_edits, line_files
from compound_memory.core.aiwg.baseline import Contents, Seen, mark
from compound_memory.core.entries.bundles import aiwg_workspace_id, bundled
from compound_memory.core.entries.entries import load_entries, revision
from compound_memory.core.facts.facts import Fact, FactRecord, load_fact
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.models import json_bytes
from compound_memory.core.store.paths import CONTEXT_VIEW, LINE_SIDECAR, LINE_VIEW, is_personal
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import JsonObject

_AFTER_ENTRIES = b"\n    }\n  }\n}\n"  # how the last entry and the sidecar end
# Reviewers, reasons and sources repeat from fact to fact.
_redact = lru_cache(maxsize=1024)(redact)


def render_lines(snapshot: Snapshot, seen: Seen | None = None) -> dict[str, Contents]:
    """The line views in the order of writing: text, then sidecar. `seen` spares reading unchanged facts."""
    entries, unchanged = {}, _unchanged_entries(snapshot, seen) if seen else {}
    for standing in snapshot.ledger.of_kind("fact"):
        if standing.ref in unchanged:
            entries[standing.ref] = unchanged[standing.ref]
        elif not is_personal(standing.ref) and (fact := load_fact(snapshot, standing.ref)):
            entries[standing.ref] = _sidecar_entry(snapshot, fact)
    lines = dict.fromkeys(entry["value"] for entry in entries.values() if entry["status"] == "active")
    sidecar = {
        "schemaVersion": line_files.SIDECAR_SCHEMA,
        "version": 1,
        "store": {"memoryPath": LINE_VIEW, "metadataPath": LINE_SIDECAR},
        "entries": entries,
    }
    text = "".join(f"{line}\n" for line in lines)
    return {
        LINE_VIEW: Contents(text.encode(), dict.fromkeys(map(mark, lines), "active")),
        LINE_SIDECAR: Contents(json_bytes(sidecar), _signatures(entries), tuple(map(short, snapshot.ledger.receipts))),
    }


def extend_lines(snapshot: Snapshot, seen_text: Seen, seen: Seen) -> dict[str, Contents] | None:
    """What `render_lines` would give, made by appending, if the only receipt since we wrote them adds new facts."""
    text, sidecar, rendered_from = snapshot.read(LINE_VIEW), snapshot.read(LINE_SIDECAR), set(seen.receipts)
    files = {name.removesuffix(".json").rpartition("-")[2]: name for name in snapshot.ledger.file_names}
    new = files.keys() - rendered_from
    if not (text and sidecar and sidecar.endswith(_AFTER_ENTRIES) and len(new) == 1 and rendered_from <= files.keys()):
        return None
    found = snapshot.ledger.receipt_in(files[new.pop()])
    if found is None or not (seen_text.is_latest(text) and seen.is_latest(sidecar)):
        return None
    handles = dict.fromkeys(
        change.ref for change in found[1].changes if change.kind == "fact" and not change.is_personal
    )
    if any(handle in seen.items for handle in handles):
        return None
    entries = {handle: _sidecar_entry(snapshot, fact) for handle in handles if (fact := load_fact(snapshot, handle))}
    values = {mark(entry["value"]): entry["value"] for entry in entries.values() if entry["status"] == "active"}
    text += "".join(f"{line}\n" for name, line in values.items() if name not in seen_text.items).encode()
    if entries:
        added = json_bytes({"entries": entries}).partition(b'"entries": {')[2]
        sidecar = b"".join((sidecar[: -len(_AFTER_ENTRIES)], b"\n    },", added))
    return {
        LINE_VIEW: Contents(text, seen_text.items | dict.fromkeys(values, "active")),
        LINE_SIDECAR: Contents(sidecar, seen.items | _signatures(entries), (*seen.receipts, short(found[0]))),
    }


def render_context(snapshot: Snapshot) -> dict[str, Contents]:
    entries = {entry.entry_id: _redacted(dict(bundled(entry))) for entry in load_entries(snapshot)}
    store = {
        "schemaVersion": context_edits.CONTEXT_SCHEMA,
        "workspaceId": aiwg_workspace_id(snapshot),
        "revision": revision(snapshot),
        "entries": entries,
    }
    signatures = {
        entry_id: context_edits.signature(entry["status"], entry["reviewAt"], entry["expiresAt"])
        for entry_id, entry in entries.items()
    }
    return {CONTEXT_VIEW: Contents(json_bytes(store), signatures)}


def _signatures(entries: JsonObject) -> dict[str, str]:
    return {
        handle: line_files.signature(entry["status"], entry["value"], tuple(dict.fromkeys(refs)))
        for handle, entry in entries.items()
        for refs in [(source["ref"] for source in entry["sources"] if source["ref"])]
    }


def _unchanged_entries(snapshot: Snapshot, seen: Seen) -> JsonObject:
    """The entries of the sidecar that we last rendered, less those that a newer receipt changed."""
    data, rendered_from = snapshot.read(LINE_SIDECAR), set(seen.receipts)
    receipts = {short(name): receipt for name, receipt in snapshot.ledger.receipts.items()}
    if not (data and rendered_from and seen.is_latest(data) and rendered_from <= receipts.keys()):
        return {}
    changed = {change.ref for name in receipts.keys() - rendered_from for change in receipts[name].changes}
    return {handle: entry for handle, entry in json.loads(data)["entries"].items() if handle not in changed}


def _sidecar_entry(snapshot: Snapshot, fact: Fact) -> JsonObject:
    standing, value = fact.standing, line_files.clean(fact.value)
    first, last = standing.history[0], standing.latest
    usage, latest_usage = _table(standing.last_meta.get("usage")), _table(last.change.meta.get("usage"))
    created = usage.get("createdAt") or first.receipt.completed_at
    entry = {
        "id": fact.handle,
        "value": value,
        "digest": digest(value),
        "status": fact.state,
        "createdAt": created,
        "updatedAt": latest_usage.get("updatedAt") or last.receipt.completed_at,
        "lastAccessedAt": usage.get("lastAccessedAt") or created,
        "accessCount": usage.get("accessCount", 0),
        "sources": _sources(snapshot, fact),
    }
    if fact.state == "active":
        return entry
    own = {"reviewer": last.receipt.reviewer, "reason": last.receipt.reason}
    retirement = _redacted(_table(last.change.meta.get("disposition")) or own)
    entry["disposition"] = {
        "reviewer": retirement.get("reviewer"),
        "reason": retirement.get("reason"),
        "replacement": last.change.replaced_by,
        "recordedAt": retirement.get("recordedAt") or last.receipt.completed_at,
    }
    return entry


def _sources(snapshot: Snapshot, fact: Fact) -> list[JsonObject]:
    """Each source with its approval: AIWG's for one that was adopted, else the receipt's that first named it."""
    adopted, current = fact.standing.last_meta.get("sources"), fact.sources
    rows = [_table(row) for row in adopted] if isinstance(adopted, list) else []
    sources = [row for row in rows if "ref" in row and (row["ref"] is None or row["ref"] in current)]
    named = {row["ref"] for row in sources}
    for event in fact.standing.history if current else ():
        record, receipt = snapshot.record(event.change, FactRecord), event.receipt
        for ref in record.sources if record else ():
            if ref not in named:
                named.add(ref)
                approval = {"reviewer": receipt.reviewer, "reason": receipt.reason, "recordedAt": receipt.completed_at}
                sources.append({"ref": ref, **approval})
    return list(map(_redacted, sources))


def _table(value: object) -> JsonObject:
    """The value if it is an object, else an empty one: a receipt's `meta` is free-form."""
    return value if isinstance(value, dict) else {}


def _redacted(table: JsonObject) -> JsonObject:
    return {
        name: _redact(value) if isinstance(value, str) else _redacted(value) if isinstance(value, dict) else value
        for name, value in table.items()
    }
