"""What the views cost at 5,000 facts, beside reading those facts. Run: python tests/benchmarks/view_speed.py"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from aiwg_files import TEXT, AiwgProject, fact

from compound_memory.core.aiwg.views import refresh_views, view_health
from compound_memory.core.facts.facts import load_facts
from compound_memory.core.store.snapshot import snapshot_of

FACTS = 5000


def best(project, work):
    """The least processor time of five runs, on a snapshot that has already read its receipts."""
    times = []
    for _ in range(5):
        snapshot = snapshot_of(project.workspace)
        assert snapshot.ledger.standings
        started = time.process_time()
        work(snapshot)
        times.append(time.process_time() - started)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        project = AiwgProject(Path(folder) / "project")
        values = [f"Service {number} retries a failed call {number % 7} times." for number in range(FACTS)]
        project.write_facts(*(fact(value, source=f"note:review-{len(value)}") for value in values))
        started = time.process_time()
        project.apply("use")
        print(f"adopting, preview and confirmation  {time.process_time() - started:6.3f} s")
        times = {
            "reading every fact": best(project, load_facts),
            "refreshing the views": best(project, refresh_views),
            "health, views untouched": best(project, view_health),
        }
        project.write(TEXT, "\n".join([*values, "One more."]))
        times["health, one line typed"] = best(project, view_health)
        for name, seconds in times.items():
            print(f"{name:<35} {seconds:6.3f} s  {seconds / times['reading every fact']:5.2f} x")


if __name__ == "__main__":
    main()
