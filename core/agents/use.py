"""Planning `use`: which add-ons are active, and which agents are wired up."""

from collections.abc import Sequence

import tomlkit

from compound_memory.core.agents.manifests import PRODUCT, is_shipped, resolve
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.agents.results import Dependency
from compound_memory.core.agents.wiring import named_providers, unwire, wire
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.saved_text import SavedText


def plan_activation(
    draft: Draft, addon: str | None, providers: Sequence[str], remove: bool, local: bool = False
) -> None:
    """Activate `addon` and wire `providers` up. With `remove`, unwire them, or deactivate a project's own add-on."""
    chosen, order = named_providers(providers), []
    if local and "claude" not in providers:
        raise CompoundMemoryError("USAGE", "--local is for Claude Code. Add `--provider claude`.")
    if not remove:
        order = _activate(draft, PRODUCT if addon is None else addon)
        if chosen:
            wire(draft, chosen, local=local)
    elif addon in (None, PRODUCT):
        unwire(draft, chosen or list(PROVIDERS.values()))
    else:
        _deactivate(draft, str(addon))
        unwire(draft, chosen)
    draft.report.preview["order"] = draft.report.result["order"] = order


def dependencies(snapshot: Snapshot) -> list[Dependency]:
    """What the product requires, then the project's own active add-ons."""
    own = [addon for addon in snapshot.settings.addons if not is_shipped(addon)]
    required = _order(snapshot, PRODUCT)[:-1]
    return [{"id": addon, "available": bool(_order(snapshot, addon))} for addon in dict.fromkeys([*required, *own])]


def _order(snapshot: Snapshot, addon: str) -> list[str]:
    """Empty if the add-on does not resolve."""
    try:
        return [manifest.id for manifest in resolve(snapshot, addon)]
    except CompoundMemoryError:
        return []


def _activate(draft: Draft, addon: str) -> list[str]:
    order = [manifest.id for manifest in resolve(draft, addon)]
    new = [name for name in order if name not in draft.settings.addons]
    for name in new:
        draft.report.show(
            "activate", name, note=None if is_shipped(name) else "this project's add-on; none of it is run"
        )
    if new:
        _record(draft, added=new)
    return order


def _deactivate(draft: Draft, addon: str) -> None:
    if is_shipped(addon):
        message = f"{addon} is part of {PRODUCT} and stays active. Leave its name out to unwire the agents."
        raise CompoundMemoryError("ADDON_REQUIRED", message)
    if addon not in draft.settings.addons:
        draft.report.note(f"{addon[:60]!r} is not active.")
        return
    if needing := [other for other in draft.settings.addons if other != addon and addon in _order(draft, other)]:
        raise CompoundMemoryError("ADDON_REQUIRED", f"{needing[-1]} requires {addon}. Remove {needing[-1]} first.")
    draft.report.show("deactivate", addon)
    _record(draft, removed=addon)


def _record(draft: Draft, added: Sequence[str] = (), removed: str | None = None) -> None:
    saved = SavedText(draft.read(SETTINGS) or b"", SETTINGS)
    document = tomlkit.parse(saved.text)
    if "addons" not in document:
        document["addons"] = []
    # The list is edited in place, which keeps the comments inside it.
    addons = document["addons"]
    assert isinstance(addons, list)
    while removed in addons:
        addons.remove(removed)
    addons.extend(added)
    identity = None if draft.is_set_up else f"a new workspace id, with {' '.join(added)}"
    draft.write(SETTINGS, saved.encode(document.as_string()), identity=identity)
