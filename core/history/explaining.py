"""A finding in a sentence, for a person who has opened it. Unlike its `detail`, this may quote memory."""

from collections.abc import Sequence

from compound_memory.core.checks.results import OpenFinding
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.results import Why

QUOTED_CHARACTERS = 90
_RIVALRIES = {
    "contradiction": "seems to contradict",
    "duplicate": "says the same as",
    "canonical-conflict": "has the same key as",
}


def sentence(finding: OpenFinding, sides: Sequence[Why]) -> str:
    first, *others = map(_named, sides)
    rivals = " and ".join(others)
    if finding["kind"] in _RIVALRIES and others:
        whose = "Your model says that " if finding["foundBy"] == "model" else ""
        said = f"{whose}{first} {_RIVALRIES[finding['kind']]} {rivals}."
    else:
        said = f"{first}: {finding['inWords'] or finding['detail']}"
        if others and not finding["inWords"]:
            said += f" It concerns {rivals}."
    said = said.replace(".”.", ".”")
    return redact(f"T{said[1:]}" if said.startswith("the ") else said)


def _named(side: Why) -> str:
    text = side["text"]
    if not text or side["kind"] == "page":
        return side["ref"]
    words = text if len(text) <= QUOTED_CHARACTERS else f"{text[:QUOTED_CHARACTERS].rstrip()}…"
    return f"the {side['kind']} “{words}”"
