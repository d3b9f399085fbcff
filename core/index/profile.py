"""The workspace profile: a short projection of the project's manifests and its memory. It is never stored as memory."""

import json
import tomllib
from typing import Any

from compound_memory.core.entries.entries import load_entries
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.document import Document
from compound_memory.core.index.scan import MANIFESTS
from compound_memory.core.store.digests import digest
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.visible import counted

PROFILE_REF = "profile:workspace"
MAX_NAMES = 40


def profile_document(snapshot: Snapshot) -> Document | None:
    lines, sources = [], []
    for name, ecosystem in MANIFESTS.items():
        if (manifest := _read(snapshot, name)) is not None:
            sources.append(name)
            lines += [f"- Built with {ecosystem} ({name})", *_described(manifest)]
    if not sources and not snapshot.is_set_up:
        return None
    facts = len(snapshot.ledger.active("fact"))
    entries = sum(entry.state == "active" for entry in load_entries(snapshot))
    lines += [
        f"- Memory: {counted(facts, 'fact')}, {counted(entries, 'entry', 'entries')}",
        *_listed("Add-ons", snapshot.settings.addons),
    ]
    text = "\n".join([f"# Workspace profile: {snapshot.root.name}", "", *lines, ""])
    return Document(
        locator=PROFILE_REF,
        source_ref=PROFILE_REF,
        kind="profile",
        tier="evidence",
        text=text,
        digest=digest(text),
        trust_class="projection",
        verified=False,
        provenance={"sources": sources},
    )


def _read(snapshot: Snapshot, name: str) -> dict[str, Any] | None:
    """The table that describes the package; an empty one if the manifest is there and says nothing we can read."""
    try:
        if (content := snapshot.read(name)) is None:
            return None
        if not name.endswith((".json", ".toml")):
            return {}
        table = (json.loads if name.endswith(".json") else tomllib.loads)(decode(content))
    except (CompoundMemoryError, ValueError, RecursionError):
        return {}
    if not isinstance(table, dict):
        return {}
    package = table.get("project") or table.get("package")
    return table | package if isinstance(package, dict) else table


def _described(manifest: dict[str, Any]) -> list[str]:
    texts = {key: manifest.get(key) for key in ("name", "description")}
    return [
        *(f"- {key.title()}: {' '.join(text.split())[:300]}" for key, text in texts.items() if isinstance(text, str)),
        *_listed("Dependencies", manifest.get("dependencies")),
        *_listed("Scripts", manifest.get("scripts")),
    ]


def _listed(label: str, names: object) -> list[str]:
    known = [name[:80] for name in names if isinstance(name, str)] if isinstance(names, dict | list | tuple) else []
    more = f" and {len(known) - MAX_NAMES} more" if len(known) > MAX_NAMES else ""
    return [f"- {label}: {', '.join(known[:MAX_NAMES])}{more}"] if known else []
