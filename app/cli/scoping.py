"""The flags that say when a fact applies, and what breaks it."""

import argparse
from collections.abc import Collection

from compound_memory.core.service.results import Scope, ScopeChange

# For each key of a scope: its flag, what that takes, and its help.
_FLAGS = {
    "paths": ("--path", "GLOB", "files that it applies to, from the project's top; repeatable"),
    "when": ("--when", "TEXT", "when it applies, such as 'adding a migration'"),
    "always": ("--always", None, "serve it at the start of every session"),
    "before": ("--before", "COMMAND", "tell it before such a command runs, such as 'git push'; repeatable"),
    "finishing": ("--finishing", None, "tell it before a turn that changed files ends"),
    "forbidCommand": ("--forbid-command", "COMMAND", "such a command breaks it; repeatable"),
    "forbidText": ("--forbid-text", "TEXT", "an edit that adds such text breaks it; repeatable"),
    "requireRun": ("--require-run", "COMMAND", "such a command must run after files change; repeatable"),
}


def add_scope_flags(parser: argparse.ArgumentParser, *, without: Collection[str] = ()) -> None:
    for key, empty in Scope().to_json().items():
        if key in without:
            continue
        flag, metavar, about = _FLAGS[key]
        if isinstance(empty, bool):
            parser.add_argument(flag, dest=key, action="store_true", default=None, help=about)
        else:
            action = "append" if isinstance(empty, list) else "store"
            parser.add_argument(flag, dest=key, action=action, metavar=metavar, help=about)


def given_scope(args: argparse.Namespace) -> ScopeChange:
    return {key: value for key in _FLAGS if (value := getattr(args, key, None)) is not None}
