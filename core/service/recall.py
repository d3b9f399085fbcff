"""Packs, search and get. Standard library only until something has changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from compound_memory.core.store.paths import Paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Unpack

    from compound_memory.core.recall.results import (
        GetOptions,
        GetResult,
        HookPreview,
        Pack,
        PackOptions,
        SearchOptions,
        SearchResult,
    )


class Recall:
    def __init__(self, paths: Paths, home: Path, clock: Callable[[], datetime]) -> None:
        self._paths, self._home, self._clock = paths, home, clock

    def context(self, task: str, **options: Unpack[PackOptions]) -> Pack:
        from compound_memory.core.recall.context import build_pack

        pack = build_pack(self._paths, self._home, task, now=self._clock(), **options)
        pack["warnings"] += self._left_out()
        return pack

    def search(self, query: str, **options: Unpack[SearchOptions]) -> SearchResult:
        from compound_memory.core.recall.search import search

        found = search(self._paths, self._home, query, now=self._clock(), **options)
        found["warnings"] += self._left_out()
        return found

    def get(self, source_ref: str, **options: Unpack[GetOptions]) -> GetResult:
        from compound_memory.core.recall.get import get

        return get(self._paths, self._home, source_ref, now=self._clock(), **options)

    def preview_hook(
        self,
        prompt: str = "",
        *,
        event: str = "prompt",
        last_words: str = "",
        files: Sequence[str] = (),
        command: str = "",
        adds: str = "",
        provider: str | None = None,
    ) -> HookPreview:
        """`files`, `command` and the text that it `adds` are a call's. With `provider`, its rules files count."""
        from compound_memory.core.hooks.preview import preview_hook

        return preview_hook(
            self._paths,
            self._home,
            self._clock(),
            event=event,
            prompt=prompt,
            last_words=last_words,
            files=files,
            command=command,
            adds=adds,
            provider=provider,
        )

    @staticmethod
    def render(pack: Pack) -> str:
        from compound_memory.core.recall.render import render_pack

        return render_pack(pack)

    def _left_out(self) -> list[str]:
        """A warning if a sparse checkout hides memory, which must not pass for memory that has no answer."""
        if self._paths.settings.exists():
            return []
        from compound_memory.core.store.sharing import sparse_warning

        warning = sparse_warning(self._paths)
        return [warning] if warning else []
