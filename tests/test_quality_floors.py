"""The model-labelled sets in benchmarks/ as floors, a little under the figures in docs/measurements.md."""

from importlib import import_module
from pathlib import Path

import pytest

from compound_memory.core.claims import compare


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).with_name("benchmarks"))
    return import_module


def share(verdicts):
    verdicts = list(verdicts)
    return sum(verdicts) / len(verdicts)


@pytest.mark.parametrize(
    ("names", "least_caught", "most_alarms"),
    [
        ([f"steering-{number}" for number in range(1, 9)], 0.73, 0.0),
        (["steering-held-out"], 0.7, 0.06),
        (["secrets"], 1.0, 0.04),
        (["credentials-held-out"], 0.87, 0.0),
    ],
)
def test_guards(benchmark, names, least_caught, most_alarms):
    sets = [benchmark("guard_sets").judged(name) for name in names]
    assert share(hit for caught, _ in sets for hit in caught.values()) >= least_caught
    assert share(hit for _, alarms in sets for hit in alarms.values()) <= most_alarms


@pytest.mark.parametrize(("name", "least_recall"), [("claim_pairs", 0.88), ("claim_pairs_held_out", 0.73)])
def test_contradictions_and_duplicates(benchmark, name, least_recall):
    pairs = [(row["label"], compare(row["a"], row["b"])) for row in benchmark("claim_pairs").own_pairs(name)]
    assert share(found == label for label, found in pairs if label == "contradiction") >= least_recall
    assert share(found == label for label, found in pairs if found == "contradiction") >= 0.96
    assert share(found == label for label, found in pairs if found == "duplicate") == 1
