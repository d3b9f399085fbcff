"""The flags that say when a fact applies, and a scope in words."""

import argparse
from collections.abc import Sequence


def add_scope_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--path",
        dest="paths",
        action="append",
        metavar="GLOB",
        help="files that it applies to, from the project's top; repeatable",
    )
    parser.add_argument("--when", metavar="TEXT", help="when it applies, such as 'adding a migration'")
    parser.add_argument("--always", action="store_true", default=None, help="serve it at the start of every session")


def scope_words(paths: Sequence[str], when: str | None, always: bool) -> str:
    parts = ["always"] if always else []
    if paths:
        parts.append(f"in {', '.join(paths)}")
    if when:
        parts.append(f"when {when}")
    return "; ".join(parts)
