"""What a pack carried, when it was served, and what was made from it."""

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.results import CarriedItem, Why
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.overrules import shown
from compound_memory.core.store.served import served_packs, serving_of
from compound_memory.core.store.served_totals import ServedLog
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.wiki.pages import load_page


def find_pack(snapshot: Snapshot, wanted: str) -> tuple[str, list[str]] | None:
    """The id of the pack that `wanted` names, and what it carried. A clone knows only those that outputs name."""
    start = wanted.removeprefix("context-pack:")
    lineages = (output.record.context_pack for output in load_outputs(snapshot))
    packs = {pack.id: [source.ref for source in pack.sources] for pack in lineages}
    packs |= {pack["id"]: serving_of(pack)["locators"] for pack in served_packs(snapshot.paths, start)}
    if not start or not any(name.startswith((start, f"sha256:{start}")) for name in packs):
        return None
    pack_id = resolve(start, packs, "pack", "")
    return pack_id, packs[pack_id]


def explain_pack(snapshot: Snapshot, answer: Why, locators: list[str]) -> Why:
    pack_id = answer["ref"]
    servings = [serving for serving in ServedLog(snapshot.paths).recent if serving["pack"] == pack_id]
    times: list[str] = [one["at"] for one in servings] or [
        pack["servedAt"] for pack in served_packs(snapshot.paths, pack_id)
    ]
    outputs = [output for output in load_outputs(snapshot) if output.record.context_pack.id == pack_id]
    return {
        **answer,
        "verified": bool(times),
        "sources": [redact(locator) for locator in locators],
        "items": [_carried(snapshot, locator) for locator in locators],
        "packs": [{"id": pack_id, "servedAt": at} for at in times],
        "outputs": [{"ref": output.ref, "locator": output.locator, "packId": pack_id} for output in outputs],
    }


def _carried(snapshot: Snapshot, locator: str) -> CarriedItem:
    """An item that a pack carried, with its state and text as they are now."""
    ref = locator.removeprefix("line-memory:").removeprefix("canonical:")
    item: CarriedItem = {"locator": redact(locator), "state": snapshot.ledger.state_of(ref), "text": None}
    if claim := known_claims(snapshot).get(ref):
        item["text"] = shown(snapshot, ref, claim.value)
    elif page := load_page(snapshot, ref):
        item |= {"state": page.state, "text": redact(page.title)}
    return item
