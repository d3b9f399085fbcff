"""Add-on manifests and their order. A manifest is data: no path or command in it is ever followed."""

import re
from collections import deque
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from pydantic import Field, field_validator

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.models import Model
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode, load_json

PRODUCT = "compound-memory"
SHIPPED = Path(__file__).with_name("addons")
PROJECT_FOLDERS = ("agentic/code/frameworks", "agentic/code/addons", ".aiwg/extensions")

_ID = re.compile(r"[a-z0-9][a-z0-9-]{0,127}")


class Dependencies(Model):
    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()


class Manifest(Model):
    id: str
    dependencies: Dependencies = Field(default_factory=Dependencies)

    @field_validator("dependencies", mode="before")
    @classmethod
    def _from_list(cls, given: object) -> object:
        """Older releases of AIWG list what is required."""
        return {"required": given} if isinstance(given, list) else given


def is_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def is_shipped(addon: str) -> bool:
    return is_id(addon) and (SHIPPED / addon).is_dir()


def load_manifest(snapshot: Snapshot, addon: str, needed_by: str | None = None) -> Manifest:
    """Our own parts come first, so that a clone cannot redefine them."""
    wanted = f", which {needed_by} requires," if needed_by else ""
    if not is_id(addon):
        message = f"{addon[:60]!r}{wanted} is not an add-on id. Use lowercase letters, digits and hyphens."
        raise CompoundMemoryError("INVALID_ADDON", message)
    if is_shipped(addon):
        return _parse((SHIPPED / addon / "manifest.json").read_bytes(), f"The manifest of {addon}", addon)
    for folder in PROJECT_FOLDERS:
        locator = f"{folder}/{addon}/manifest.json"
        if (content := snapshot.read(locator)) is not None:
            return _parse(content, locator, addon)
    raise CompoundMemoryError(
        "MISSING_ADDON",
        f"The add-on {addon}{wanted} is missing. Add {addon}/manifest.json under one of: {', '.join(PROJECT_FOLDERS)}.",
    )


def resolve(snapshot: Snapshot, addon: str) -> list[Manifest]:
    """`addon` after all that it requires. Optional dependencies are left out."""
    manifests = {addon: load_manifest(snapshot, addon)}
    sorter: TopologicalSorter[str] = TopologicalSorter()
    waiting = deque([addon])
    while waiting:
        needer = waiting.popleft()
        required = sorted(manifests[needer].dependencies.required)
        sorter.add(needer, *required)
        for name in required:
            if name not in manifests:
                manifests[name] = load_manifest(snapshot, name, needer)
                waiting.append(name)
    try:
        return [manifests[name] for name in sorter.static_order()]
    except CycleError as error:
        cycle = " -> ".join(reversed(error.args[1]))
        message = f"These add-ons form a cycle: {cycle}. Drop one requirement."
        raise CompoundMemoryError("ADDON_CYCLE", message) from None


def _parse(content: bytes, name: str, folder: str) -> Manifest:
    stated = load_json(decode(content), name)
    # Older releases of AIWG name an add-on by its folder alone.
    manifest = Manifest.parse({"id": folder} | stated if isinstance(stated, dict) else stated, name)
    if manifest.id != folder:
        message = f"{name} has the id {manifest.id[:60]!r}, which differs from its folder {folder}. Make them the same."
        raise CompoundMemoryError("ADDON_ID_MISMATCH", message)
    return manifest
