"""The memory that rests on what a purge erases."""

from dataclasses import dataclass, field

from compound_memory.core.candidates import user_files
from compound_memory.core.candidates.candidate import promotions
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.history.lineage import pack_locator
from compound_memory.core.outputs.lineage import outputs_carrying
from compound_memory.core.purge.targets import PurgeTargets
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.citations import cited_name
from compound_memory.core.wiki.pages import load_pages, wiki_locators


@dataclass
class Dependent:
    ref: str
    kind: str  # fact, entry, page, output or personal
    locator: str
    # On a topic page or in a user's file, only these statements or candidates depend on the source.
    parts: list[str] = field(default_factory=list)


def find_dependents(snapshot: Snapshot, targets: PurgeTargets) -> list[Dependent]:
    found: dict[str, Dependent] = {}
    for ref, claim in known_claims(snapshot).items():
        cited = {*(cited_name(source) for source in claim.sources), *(quote.source for quote in claim.evidence)}
        promoted_from = {str(event.change.meta.get("candidate")).partition("@")[0] for event in claim.standing.history}
        if ref in targets.records or not (cited & targets.names or promoted_from & targets.candidates):
            continue
        if claim.standing.kind == "statement":
            found.setdefault(claim.locator, Dependent(claim.locator, "page", claim.locator)).parts.append(ref)
        else:
            found[ref] = Dependent(ref, claim.standing.kind, claim.locator)
    for page in load_pages(snapshot, wiki_locators(snapshot))[0]:
        made_from = {event.change.meta.get("source") for event in page.standing.history} if page.standing else set()
        named = made_from | set(map(cited_name, page.document.sources))
        if named & targets.names and page.locator not in targets.records:
            found[page.locator] = Dependent(page.locator, "page", page.locator)
    for key, places in promotions(snapshot).items():
        for destination in places.keys() & user_files.FILES.keys():
            if (candidate_id := key.partition("@")[0]) in targets.candidates:
                found.setdefault(destination, Dependent(destination, "personal", places[destination])).parts.append(
                    candidate_id
                )
    carried = {pack_locator(snapshot, ref) for ref in targets.records} | {one.locator for one in found.values()}
    for output in outputs_carrying(snapshot, targets.names | carried):
        found[output.ref] = Dependent(output.ref, "output", output.locator)
    return list(found.values())
