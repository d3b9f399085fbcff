"""The published files of a checkout, and which lines the receipts say that we wrote in them.

That tells an edit from a block that is only behind. Receipts travel with the file, so it holds in any clone.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from compound_memory.core.candidates.known import known_claim
from compound_memory.core.documents.published import LINKED_FILE, Part
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.preserved_rules import rule_origins
from compound_memory.core.publishing.blocks import Block
from compound_memory.core.publishing.layout import WORDS_DIGITS, is_topic, standing_for, words_mark
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.intake_paths import locator_of
from compound_memory.core.store.snapshot import Snapshot

MARKDOWN = (".md", ".markdown", ".mdc")


class Publication:
    """Each named file's rules are those of its own block, and those of the one linked file."""

    def __init__(self, snapshot: Snapshot, files: Iterable[str]) -> None:
        self._snapshot = snapshot
        names = dict.fromkeys(real_name(snapshot, name) for name in files)
        # How often each line went in or out, so an odd number means that it is in. Of merged branches the higher wins.
        self.turns: dict[str, dict[str, int]] = {name: {} for name in names}
        receipts = snapshot.ledger.mentioning('"published"').values()
        for name, turns in self.turns.items():
            counts = (pair for one in receipts for pair in one.details.get("published", {}).get(name, {}).items())
            for number, marks in sorted(counts, key=lambda pair: int(pair[0])):
                turns.update(dict.fromkeys(marks.split(), int(number)))
        self.named = [Block(name, snapshot.read(name), self.recognized) for name in names]
        self.linked = Block(LINKED_FILE, snapshot.read(LINKED_FILE), self.recognized)

    def recognized(self, part: Part) -> Part:
        """A line under a topic is the one that we wrote with its words, wherever a person has put it since."""
        known = part.kind == "rule" and is_topic(part.heading) and self._marks.get(words_mark(part.words))
        return standing_for(part, known) if known else part

    @cached_property
    def _marks(self) -> dict[str, str]:
        counts = sorted((count % 2, mark) for turns in self.turns.values() for mark, count in turns.items())
        return {mark[:WORDS_DIGITS]: mark for _, mark in counts}

    @property
    def blocks(self) -> Sequence[Block]:
        return [*self.named, self.linked]

    def written(self, block: Block) -> set[str]:
        """The marks of the lines that we wrote for this named file, and have not taken out."""
        return {mark for mark, turns in self.turns[block.name].items() if turns % 2}

    def record(self, draft: Draft, block: Block, flipped: Collection[str]) -> None:
        """Keep in the receipt that these lines went in or out."""
        by_number: dict[str, list[str]] = {}
        for mark in sorted(flipped):
            by_number.setdefault(str(self.turns[block.name].get(mark, 0) + 1), []).append(mark)
        if by_number:
            counts = {number: " ".join(marks) for number, marks in by_number.items()}
            draft.intent.details.setdefault("published", {})[block.name] = counts

    def upset(self) -> tuple[str, str] | None:
        """A file in which a missing line means nothing, with the reason."""
        for block in self.blocks:
            if block.has_conflict:
                return block.name, "has a merge conflict in its block"
            if not block.exists and (block is not self.linked or any(named.link for named in self.named)):
                return block.name, "has lost its block"
        return None

    def says_outside(self, block: Block, ref: str, rule: Part) -> bool:
        if not block.outside.strip():
            return False
        claim = known_claim(self._snapshot, ref)
        origins = rule_origins(self._snapshot, claim.value, claim.evidence) if claim else []
        return block.says_outside(claim.value if claim else rule.words, (quote for _, quote in origins))


def real_name(snapshot: Snapshot, name: str) -> str:
    """The Markdown file of the project that `name` is or links to. A clone's settings may name anything."""
    try:
        real = locator_of(snapshot.root, snapshot.root / name)
    except (RuntimeError, ValueError):  # A loop of links, or a null byte.
        real = None
    if real is None:
        raise CompoundMemoryError("UNSAFE_PATH", f"{name} does not lead to a file in the project. Name one that does.")
    if not real.lower().endswith(MARKDOWN) or real.startswith(".aiwg/") or real == LINKED_FILE:
        advice = f"Name a Markdown file outside .aiwg, other than {LINKED_FILE}."
        raise CompoundMemoryError("USAGE", f"Rules cannot be published in {real}. {advice}")
    return real
