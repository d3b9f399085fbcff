"""Planning `use`: which add-ons are active, and which agents are wired up."""

from collections.abc import Sequence

import tomlkit

from compound_memory.core.activation.manifests import PRODUCT, is_shipped, load_manifest, resolve
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Json
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode


def plan_activation(draft: Draft, addon: str | None, providers: Sequence[str], remove: bool) -> None:
    order = [] if remove else [manifest.id for manifest in resolve(draft, addon or PRODUCT)]
    if new := [name for name in order if name not in draft.settings.addons]:
        document = tomlkit.parse(decode(draft.read(SETTINGS) or b""))
        document["addons"] = [*draft.settings.addons, *new]
        identity = None if draft.is_set_up else f"a new workspace id, with {new}"
        draft.write(SETTINGS, document.as_string().encode(), identity=identity)
        for name in new:
            draft.show("activate", name)
    draft.preview_keys["order"] = draft.result_keys["order"] = order


def dependencies(snapshot: Snapshot) -> list[Json]:
    """What the product requires, then the project's own active add-ons."""
    own = [addon for addon in snapshot.settings.addons if not is_shipped(addon)]
    required = load_manifest(snapshot, PRODUCT).dependencies.required
    return [{"id": addon, "available": _resolves(snapshot, addon)} for addon in dict.fromkeys([*required, *own])]


def _resolves(snapshot: Snapshot, addon: str) -> bool:
    try:
        resolve(snapshot, addon)
    except CompoundMemoryError:
        return False
    return True
