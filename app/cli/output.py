"""Printing. Data goes to stdout and notes to stderr, and no escape sequence in users' text gets through."""

import io
import json
import sys

from compound_memory.core.text.visible import visible


def use_utf8() -> None:
    """Make stdout and stderr write UTF-8. What is written to one that the caller closed is dropped."""
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def print_json(value: object) -> None:
    """Print JSON in ASCII only, so that controls and bidi overrides are escapes here too."""
    sys.stdout.write(json.dumps(value, indent=2) + "\n")


def say(text: str = "") -> None:
    sys.stdout.write(visible(text) + "\n")


def note(text: str) -> None:
    sys.stderr.write(visible(text) + "\n")
