"""How open candidates relate to each other and to approved memory.

Links are worked out when something is written, so that reading a long queue compares nothing. Only memory that
arrived since, by a pull or a branch switch, is compared on the spot.
"""

from compound_memory.core.candidates.candidate import in_states
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates, links


def load_links(snapshot: Snapshot) -> dict[str, dict[str, list[str]]]:
    """For each candidate, its targets by relation. A retired or rejected target is no rival, but can be resembled."""

    def load() -> dict[str, dict[str, list[str]]]:
        stored, states = links.listed(snapshot), candidates.states_of_link_targets(snapshot)
        found: dict[str, dict[str, list[str]]] = {}
        for candidate_id, relation, target in sorted({*stored, *_unstored(snapshot)}):
            state = states.get(target) or snapshot.ledger.state_of(target)
            if state == "rejected":
                relation = "resembles"
            elif state not in ("pending", "deferred", "active"):
                continue
            targets = found.setdefault(candidate_id, {}).setdefault(relation, [])
            if target not in targets:
                targets.append(target)
        return found

    return snapshot.memo("links", load)


def _unstored(snapshot: Snapshot) -> list[links.Link]:
    """The links that no writer has stored: to memory that is new, and of candidates that wait to be promoted."""
    compared, accepted = links.compared(snapshot), in_states(snapshot, "accepted")
    if snapshot.ledger.file_names <= compared and not accepted:
        return []
    from compound_memory.core.candidates import comparing  # The rules take a tenth of a second to import.

    return [*comparing.links_to_new_memory(snapshot, compared), *comparing.links_to_memory(snapshot, accepted)]
