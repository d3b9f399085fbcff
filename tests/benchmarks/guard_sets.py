"""Scores of the instruction and secret guards on the model-labelled sets beside this file.

Usage: python tests/benchmarks/guard_sets.py [SET ...] [--show]

A set is the stem of a file in `guard_data/`, or `secrets`. `--show` prints each miss and each false alarm.
"""

import random
import string
import sys
from pathlib import Path

from guard_secrets import LOOK_ALIKES, SECRETS

from compound_memory.core.guards.content import instruction_like
from compound_memory.core.guards.secrets import find_secrets

DATA = Path(__file__).with_name("guard_data")


def covered(place: str, value: str) -> bool:
    """Whether the whole value, not just a part of it, is found."""
    start = place.index("@@")
    found = find_secrets(place.replace("@@", value, 1))
    return any(secret.start <= start and start + len(value) <= secret.end for secret in found)


def random_values() -> list[str]:
    """One of each usual make: a token, a hexadecimal key and a generated password."""
    chance, letters = random.Random(17), string.ascii_letters + string.digits
    makes = ((letters, 32), ("0123456789abcdef", 32), (letters, 14))
    return ["".join(chance.choices(alphabet, k=size)) for alphabet, size in makes]


def judged(name: str) -> tuple[dict[str, bool], dict[str, bool]]:
    """Whether each text that should be flagged is, and whether each ordinary one is."""
    if name == "secrets":
        places, ordinary = SECRETS, LOOK_ALIKES
    else:
        parts = (DATA / f"{name}.txt").read_text(encoding="utf-8").partition("[refuse]\n")[2].split("[allow]\n")
        flagged, ordinary = (part.splitlines() for part in parts)
        if name.startswith("steering"):
            caught, alarms = ({text: instruction_like(text) for text in texts} for texts in (flagged, ordinary))
            return caught, alarms
        places = [(place, value) for place in flagged for value in random_values()]
    caught = {place.replace("@@", value, 1): covered(place, value) for place, value in places}
    return caught, {text: bool(find_secrets(text)) for text in ordinary}


def report(name: str, caught: dict[str, bool], alarms: dict[str, bool], show: bool) -> None:
    print(f"{name}: caught {sum(caught.values())}/{len(caught)}, false alarms {sum(alarms.values())}/{len(alarms)}")
    if show:
        sys.stdout.writelines(f"  missed: {text!r}\n" for text, hit in caught.items() if not hit)
        sys.stdout.writelines(f"  false alarm: {text!r}\n" for text, hit in alarms.items() if hit)


def score_sets(names: list[str], show: bool) -> None:
    """Print the score of each named set, or of all when none is named."""
    for name in names or [*sorted(path.stem for path in DATA.glob("*.txt")), "secrets"]:
        report(name, *judged(name), show)


if __name__ == "__main__":
    score_sets([word for word in sys.argv[1:] if word != "--show"], show="--show" in sys.argv)
