"""How near in meaning each fact and entry is to a task. The encoder's libraries are imported only if they can work."""

from __future__ import annotations

from contextlib import suppress

from compound_memory.core.index.scan import stamp_files
from compound_memory.core.index.states import put
from compound_memory.core.index.task import LAST_WORDS_WEIGHT, READ_CHARACTERS, Task
from compound_memory.core.recall.claims import best_of, rank_claims
from compound_memory.core.semantic.download import FILES, kept, problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from compound_memory.core.index.tables import Tables
    from compound_memory.core.recall.ranking import Hit
    from compound_memory.core.semantic.encoder import Encoder, Vector
    from compound_memory.core.store.paths import Paths

# A hook embeds so many new claims itself, and leaves more to the background.
FEW_TEXTS = 40
CHECKED = "index-model.v1"


class Meaning:
    def __init__(self, private: Path, encoder: Encoder, rows: list[tuple[int, str, str]]) -> None:
        self._private, self._encoder, self._rows = private, encoder, rows

    @staticmethod
    def of(paths: Paths, home: Path, index: Tables) -> Meaning | None:
        """None if there is nothing to embed, or nothing to do it with; `status` then says why."""
        if not (rows := index.meanings()) or not _is_usable(paths.private, home):
            return None
        try:
            from compound_memory.core.semantic.encoder import Encoder

            return Meaning(paths.private, Encoder(home), rows)
        except Exception:  # A native library that does not load must not cost the lexical pack.
            return None

    def nearness(self, task: Task, *, hurry: bool) -> dict[int, float] | None:
        """For each section, by its text or its cue. None if in a hurry, with many not embedded yet."""
        from compound_memory.core.semantic.vectors import nearness

        if (vectors := self.embed_all(FEW_TEXTS if hurry else None)) is None:
            return None
        cosines = nearness(vectors, self._encoder, {task.last_words: LAST_WORDS_WEIGHT, task.text: 1})
        best: dict[int, float] = {}
        for (section, _, _), cosine in zip(self._rows, cosines, strict=True):
            best[section] = max(best.get(section, 0), cosine)
        return best

    def embed_all(self, most_new: int | None = None) -> Vector | None:
        from compound_memory.core.semantic.vectors import vectors_of

        return vectors_of(self._private, self._encoder, [(key, text) for _, key, text in self._rows], most_new)


def nearest_claims(paths: Paths, home: Path, index: Tables, asked: str) -> list[Hit]:
    """The claims that the encoder would have a prompt bring, best first. There are none if it cannot work."""
    task, meaning = Task(asked[:READ_CHARACTERS]), Meaning.of(paths, home, index)
    nearness = meaning.nearness(task, hurry=False) if meaning else None
    return best_of(rank_claims(index, task, nearness)) if nearness else []


def _is_usable(private: Path, home: Path) -> bool:
    """The model's digests are checked again only when its files' stats have changed."""
    stamp = stamp_files(*(kept(home, name) for name in FILES)).encode()
    with suppress(OSError):
        if (private / CHECKED).read_bytes() == stamp:
            return True
    if problem(home):
        return False
    with suppress(OSError):
        put(private / CHECKED, stamp)
    return True
