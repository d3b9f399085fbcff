"""The statement model: a logistic regression over named features."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

# Durable sentences are rare and a missed one is gone, while a wrong one costs the reviewer a key press.
THRESHOLD = 0.16
BASE = "(base rate)"

Weights = Mapping[str, float]


def parse_weights(table: str) -> dict[str, float]:
    """Read lines of `feature<TAB>log-odds`."""
    rows = (line.split("\t") for line in table.splitlines() if line and not line.startswith("#"))
    return {name: float(weight) for name, weight in rows}


@cache
def shipped_weights() -> Weights:
    return parse_weights(files(__package__).joinpath("weights.tsv").read_text("utf-8"))


def probability(found: Iterable[str], weights: Weights) -> float:
    """The chance that a sentence with these features is worth keeping."""
    return 1 / (1 + math.exp(-math.fsum([weights[BASE], *(weights.get(name, 0.0) for name in found)])))
