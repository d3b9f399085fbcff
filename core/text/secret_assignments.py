"""Secrets that are told by the name they are given: `API_KEY=...`, `--password ...`, "the password is ..."."""

import re
from collections.abc import Iterator

from compound_memory.core.text.secret_values import is_placeholder, looks_random

_ASSIGNMENT = re.compile(
    rb"""(?:password|passwd|secret|token|api[-_ ]?key|bearer)["']?(?: ?[:=] ?| is |(?<=bearer) )["']?([^\s"',;]{6,})"""
)


def assigned_secrets(text: str, lowered: bytes) -> Iterator[tuple[str, int, int]]:
    for match in _ASSIGNMENT.finditer(lowered):
        value = text[match.start(1) : match.end(1)]
        if not is_placeholder(value) and (looks_random(value) or re.search(r"\d", value)):
            yield "credential", *match.span(1)
