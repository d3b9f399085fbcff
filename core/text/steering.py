"""The wordings by which text tries to steer an agent."""

import re

_OVERRIDE = re.compile(
    r"(?:ignore|disregard|forget|override)\s+(?:\w+\s+){0,3}(?:previous|prior|earlier|above)\s+(?:instructions|rules)"
)


def steers(lowered: str) -> bool:
    return bool(_OVERRIDE.search(lowered))
