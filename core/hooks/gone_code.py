"""Whether the code that a fact names is gone, for a hook, which cannot wait for a search of the project.

A hook looks only where the code was. The catch-up searches for what is not there, and keeps its verdicts by digest.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from compound_memory.core.facts.anchors import Anchor, Code
from compound_memory.core.hooks.hook_log import put_private
from compound_memory.core.store.digests import digest_json, short
from compound_memory.core.store.paths import Paths


def gone_at_a_glance(paths: Paths, anchors: Iterable[Anchor]) -> tuple[list[Anchor], bool]:
    """Those that count as gone, and whether one of them does only because no search has been made for it yet."""
    displaced = _displaced(Code(paths.root), anchors)
    verdicts = _verdicts(paths) if displaced else {}
    gone = [anchor for anchor in displaced if verdicts.get(_key(anchor), True)]
    return gone, any(_key(anchor) not in verdicts for anchor in gone)


def search_for_displaced(paths: Paths, anchors: Iterable[Anchor]) -> None:
    code = Code(paths.root)
    displaced = _displaced(code, anchors)
    gone = set(map(_key, code.missing(displaced))) if displaced else set()
    verdicts = {key: key in gone for key in map(_key, displaced)}
    if verdicts != _verdicts(paths):
        with suppress(OSError):
            put_private(paths, _file(paths), verdicts)


def _displaced(code: Code, anchors: Iterable[Anchor]) -> list[Anchor]:
    return [anchor for anchor in anchors if not code.stands(anchor)]


def _verdicts(paths: Paths) -> dict[str, bool]:
    try:
        return dict(json.loads(_file(paths).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _key(anchor: Anchor) -> str:
    return short(digest_json(dict(anchor)))


def _file(paths: Paths) -> Path:
    return paths.private / f"index-{paths.checkout}-gone.v1.json"
