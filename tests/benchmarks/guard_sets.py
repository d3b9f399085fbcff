"""Scores of the instruction and secret guards on the model-labelled sets beside this file.

Usage: python tests/benchmarks/guard_sets.py [SET ...] [--show]

A set is the stem of a file in `guard_data/`, or `secrets`. `--show` prints each miss and each false alarm.
"""

import sys
from pathlib import Path

from guard_secrets import LOOK_ALIKES, SECRETS

from compound_memory.core.text.guards import instruction_like
from compound_memory.core.text.secrets import find_secrets

DATA = Path(__file__).with_name("guard_data")


def covered(place: str, value: str) -> bool:
    """Whether the whole value, not just a part of it, is found."""
    start = place.index("@@")
    found = find_secrets(place.replace("@@", value, 1))
    return any(secret.start <= start and start + len(value) <= secret.end for secret in found)


def report(name: str, caught: dict[str, bool], alarms: dict[str, bool], show: bool) -> None:
    print(f"{name}: caught {sum(caught.values())}/{len(caught)}, false alarms {sum(alarms.values())}/{len(alarms)}")
    if show:
        sys.stdout.writelines(f"  missed: {text!r}\n" for text, hit in caught.items() if not hit)
        sys.stdout.writelines(f"  false alarm: {text!r}\n" for text, hit in alarms.items() if hit)


def score_sets(names: list[str], show: bool) -> None:
    """Print the score of each named set, or of all when none is named."""
    for path in sorted(DATA.glob("steering-*.txt")):
        if path.stem in names or not names:
            parts = path.read_text(encoding="utf-8").partition("[refuse]\n")[2].split("[allow]\n")
            refuse, allow = ({line: bool(instruction_like(line)) for line in part.splitlines()} for part in parts)
            report(path.stem, refuse, allow, show)
    if "secrets" in names or not names:
        caught = {place: covered(place, value) for place, value in SECRETS}
        report("secrets", caught, {text: bool(find_secrets(text)) for text in LOOK_ALIKES}, show)


if __name__ == "__main__":
    score_sets([word for word in sys.argv[1:] if word != "--show"], show="--show" in sys.argv)
