"""Tell a credential's value from the placeholders, code and words that stand in the same place."""

import re

_PLACEHOLDER = re.compile(
    r"""[<{\[(%$]\D|\#\{|\$\d$|.*(?:\$\{|\{\{|\.\.\.|…|\*\*\*|redacted|placeholder|%s$)
    |(?:your|my|the|some|insert|enter|replace)[-_ ]?(?:[a-z]{1,12}[-_ ]){0,4}?
        (?:(?:api|access|secret)?[-_ ]?key|token|secret|pass(?:word|phrase)?)(?:[-_ ][a-z]{1,10}){0,2}$
    |[-_a-z]{0,12}x{3,}[-_x]*$|[^a-z0-9]*$
    |(?:password|passwd|pass|pwd|secret|token|key|api[-_]?key|string|value|none|null|nil|true|false|undefined)$""",
    re.IGNORECASE | re.VERBOSE,
)
_WORD_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value[:200]))


def looks_random(value: str) -> bool:
    """Whether case and digits change too often for a name made of words."""
    pieces = _WORD_PIECES.findall(value[:200])
    return len(pieces) >= 4 and sum(map(len, pieces)) < 3.2 * len(pieces)
