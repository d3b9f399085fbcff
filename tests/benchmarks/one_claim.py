"""How proposing and accepting one candidate grow from 500 facts to 5,000, and what publishing adds at 2,000.

Usage: python tests/benchmarks/one_claim.py [FACTS_A_RECEIPT ...]

The stores take turns in one process, so start-up is left out. Accepting is the preview and the confirmation together.
"""

import gc
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from scale import apply, build

from compound_memory.core import Memory

SIZES = (500, 5000)
PUBLISHED = 2000
ROUNDS = 15
WAITING = 20


def store(root, size, batch):
    """A store in git with `size` facts and some waiting candidates, and claims that it has not seen."""
    texts = build(root, size, 0, extra=WAITING + ROUNDS + 1)
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    memory = Memory(root, actor="benchmark")
    apply(memory.use())
    settings = root / ".aiwg/compound-memory.toml"
    settings.write_text(settings.read_text().replace("max_active = 2000", "max_active = 6000"))
    for start in range(0, size, batch):
        apply(memory.add_facts(*texts[start : min(start + batch, size)]))
    for text in texts[size : size + WAITING]:
        memory.propose(text)
    memory.context("Writers keep the index up where packs are read.")
    return memory, texts[size + WAITING :]


def timed(times, work, *arguments):
    started, used = time.perf_counter(), time.process_time()
    result = work(*arguments)
    times.append((time.perf_counter() - started, time.process_time() - used))
    return result


def accept(memory, proposal):
    apply(memory.decide("accept", f"{proposal['candidateId']}@{proposal['version']}", to="line"))


def publishing(folder, batch):
    stores = {name: store(Path(folder, f"{batch}-{name}"), PUBLISHED, batch) for name in ("plain", "published")}
    apply(stores["published"][0].publish())
    times = defaultdict(list)
    for turn in range(ROUNDS + 1):
        for name, (memory, claims) in stores.items():
            proposal = memory.propose(claims[turn])
            gc.collect()  # Or one store pays for the other's garbage.
            timed(times[name], accept, memory, proposal)
    plain, published = (statistics.median(cpu for _, cpu in times[name][1:]) for name in stores)
    print(
        f"{batch} facts a receipt, accept among {PUBLISHED:,}: {plain * 1000:.0f} ms of processor time,"
        f" and {published * 1000:.0f} ms when published, {published / plain:.2f}x"
    )


def main(batches):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, COMPOUND_MEMORY_HOME=folder)
        for batch in batches:
            publishing(folder, batch)
            stores = {size: store(Path(folder, f"{batch}-{size}"), size, batch) for size in SIZES}
            times = defaultdict(list)
            for turn in range(ROUNDS + 1):
                for size, (memory, claims) in stores.items():
                    proposal = timed(times["propose", size], memory.propose, claims[turn])
                    timed(times["accept", size], accept, memory, proposal)
            for name in ("propose", "accept"):
                (small, small_cpu), (large, large_cpu) = (
                    map(statistics.median, zip(*times[name, size][1:], strict=True)) for size in SIZES
                )
                print(
                    f"{batch} facts a receipt, {name}: {small * 1000:.0f} ms to {large * 1000:.0f} ms,"
                    f" {large / small:.1f}x; in processor time {large_cpu / small_cpu:.1f}x"
                )


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:]] or [5000, 25])
