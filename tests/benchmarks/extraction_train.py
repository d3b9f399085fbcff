"""Trains the statement model and rewrites its weights: python tests/benchmarks/extraction_train.py DATA_FOLDER"""

import math
import sys
from collections import defaultdict
from pathlib import Path

from extraction_corpus import OWN_DATA, background_examples, labelled_sessions, session_examples, transcript_sessions

from compound_memory.core.candidates.extraction.scoring import BASE, THRESHOLD, parse_weights

WEIGHTS = Path(__file__).parents[2] / "core/candidates/extraction/weights.tsv"
PRIOR_SPREAD = 0.5  # In log-odds. There are too few durable sentences to move a weight far from its prior.
BASE_SPREAD = 5.0
SWEEPS = 30
TEMPER = 0.75  # Chosen from the calibration table that extraction.py prints.


def train(examples):
    """Logistic regression with a Gaussian prior on each weight, by Newton steps on one weight at a time."""
    priors = parse_weights((OWN_DATA / "priors.tsv").read_text("utf-8"))
    weights = defaultdict(float, priors)
    rows = defaultdict(list)
    margins = []
    for index, example in enumerate(examples):
        names = [BASE, *sorted(example.features), *([f"({example.source})"] if example.source else [])]
        margins.append(sum(weights[name] for name in names))
        for name in names:
            rows[name].append(index)
    for _ in range(SWEEPS):
        for name, indexes in rows.items():
            curvature = (BASE_SPREAD if name.startswith("(") else PRIOR_SPREAD) ** -2
            slope = (weights[name] - priors.get(name, 0)) * curvature
            for index in indexes:
                chance = 1 / (1 + math.exp(-margins[index]))
                slope += examples[index].weight * (chance - examples[index].target)
                curvature += examples[index].weight * chance * (1 - chance)
            step = max(-1, min(1, slope / curvature))
            weights[name] -= step
            for index in indexes:
                margins[index] -= step
    return tempered({name: weight for name, weight in weights.items() if name == BASE or not name.startswith("(")})


def tempered(weights):
    """Cues that come together overstate their case. Pull scores towards the threshold, which keeps their order."""
    pivot = math.log(THRESHOLD / (1 - THRESHOLD))
    shift = {BASE: pivot * (1 - TEMPER)}
    return {name: round(weight * TEMPER + shift.get(name, 0), 2) for name, weight in weights.items()}


def main(data):
    sessions = labelled_sessions(data) + transcript_sessions(data)
    weights = train(background_examples(data) + [example for s in sessions for example in session_examples(s)])
    rows = "".join(f"{name}\t{weight:.2f}\n" for name, weight in sorted(weights.items(), key=lambda row: -row[1]))
    header = "# Log-odds that each feature adds to a sentence. Written by tests/benchmarks/extraction_train.py.\n"
    WEIGHTS.write_text(header + rows, "utf-8", newline="\n")
    print(f"Wrote {len(weights)} weights.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
