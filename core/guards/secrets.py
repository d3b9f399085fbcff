"""Find and redact credentials.

Every pattern starts at a literal, and reads a bounded distance or consumes what it reads,
so the cost is linear.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from compound_memory.core.guards.secret_assignments import assigned_secrets
from compound_memory.core.guards.secret_headers import header_secrets
from compound_memory.core.guards.secret_labels import labelled_secrets
from compound_memory.core.guards.secret_mentions import presented_secrets
from compound_memory.core.guards.secret_shapes import issued_secrets, url_credentials

REDACTION_MARKER = re.compile(r"\[REDACTED:[a-z-]{1,40}\]")


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def find_secrets(text: str, *, issued_only: bool = False) -> list[Secret]:
    """The secrets in `text`, in order and without overlaps."""
    merged: list[Secret] = []
    # The sort is stable, so at one position a shape's kind wins over an assignment's.
    for secret in sorted(_issued(text) if issued_only else _scan(text), key=lambda found: found.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(secret.end, merged[-1].end))
        else:
            merged.append(secret)
    return merged


def holds_secret(text: str) -> bool:
    return next(_scan(text), None) is not None


def holds_issued_secret(text: str) -> bool:
    """Whether it holds a provider's token or a private key. No reviewer can overrule these: the shape is sure."""
    return next(_issued(text), None) is not None


def redact(text: str, *, issued_only: bool = False) -> str:
    """Replace each secret with `[REDACTED:<kind>]`. The result holds no secret, so redacting again changes nothing."""
    # A marker can give its neighbour the word boundary that it lacked, hence the loop.
    while secrets := find_secrets(text, issued_only=issued_only):
        pieces, position = [], 0
        for kind, start, end in secrets:
            pieces += [text[position:start], f"[REDACTED:{kind}]"]
            position = end
        text = "".join(pieces) + text[position:]
    return text


def _issued(text: str) -> Iterator[Secret]:
    return map(Secret._make, issued_secrets(text))


def _scan(text: str) -> Iterator[Secret]:
    # One byte a character keeps the offsets, and bytes are searched and lower-cased fastest.
    lowered = text.encode("ascii", "replace").lower()
    guessed = chain(url_credentials(text), header_secrets(text, lowered), assigned_secrets(text, lowered))
    return chain(
        _issued(text), map(Secret._make, chain(guessed, presented_secrets(text, lowered), labelled_secrets(text)))
    )
