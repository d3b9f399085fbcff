"""What waits for a person. The console reads this before all else, so it imports nothing that deciding needs."""

from collections import Counter

from compound_memory.core.candidates.queue import review_queue
from compound_memory.core.intake.moving import known_roots
from compound_memory.core.maintenance.stamp import stamp
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import Mark, Marks, Queue, Row, Stamp
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import marks as mark_table


class Waiting(Area):
    def stamp(self) -> Stamp:
        with self._reading(set_up=False) as snapshot:
            return stamp(snapshot)

    def queue(self) -> Queue:
        with self._reading(set_up=False) as snapshot:
            snapshot.refuse_if_left_out()
            before, rows, counts = stamp(snapshot), review_queue(snapshot), Counter[str]()
            for row in rows:
                counts[row.state] += 1 + len(row.repeats)
            counts["invalid"] = sum(one.invalid for row in rows for one in (row, *row.repeats))
            return Queue(
                stamp=before,
                rows=rows,
                marks=_marks(snapshot),
                counts=counts,
                is_set_up=snapshot.is_set_up,
                is_new_here=not (known_roots(snapshot.paths) or snapshot.paths.catalog.exists()),
                is_damaged=snapshot.catalog_damaged,
                project=snapshot.root.name,
                reviewer=self._workspace.actor,
                now=snapshot.now,
            )

    def marks(self) -> Marks:
        with self._reading(set_up=False) as snapshot:
            return _marks(snapshot)

    def rejected(self) -> list[Row]:
        with self._reading() as snapshot:
            return review_queue(snapshot, ["rejected"])


def _marks(snapshot: Snapshot) -> Marks:
    if not mark_table.listed(snapshot):
        return {}
    from compound_memory.core.candidates.marks import load_marks

    return {
        name: Mark(one.action, one.to, one.replaces, one.into, one.reason) for name, one in load_marks(snapshot).items()
    }
