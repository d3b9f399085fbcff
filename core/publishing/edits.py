"""Finding what people changed in the published files. A block that is only behind the records has no edits."""

from dataclasses import dataclass, field

from compound_memory.core.documents.published import Part
from compound_memory.core.facts.facts import handle_for
from compound_memory.core.publishing.blocks import Block
from compound_memory.core.publishing.branches import undone_by_merges
from compound_memory.core.publishing.layout import WORDS_DIGITS, active_rules, mark, words_mark
from compound_memory.core.publishing.publication import Publication
from compound_memory.core.store.purged import was_erased
from compound_memory.core.store.snapshot import Snapshot


@dataclass(frozen=True)
class Line:
    block: Block
    rule: Part

    @property
    def where(self) -> str:
        return f"Line {self.block.line_number(self.rule)} of {self.block.name}"


@dataclass
class HandEdits:
    typed: dict[str, Line] = field(default_factory=dict)  # by their words, which no active claim has
    moved: dict[str, Line] = field(default_factory=dict)  # by ref: under another heading or label
    deleted: dict[str, Line] = field(default_factory=dict)  # by ref, each as it would be written

    def by_file(self) -> dict[str, int]:
        """The files that were edited, each with the number of its first edited line, or 0."""
        files = {line.block.name: 0 for line in self.deleted.values()}
        for line in reversed([*self.typed.values(), *self.moved.values()]):
            files[line.block.name] = line.block.line_number(line.rule)
        return files


def hand_edits(snapshot: Snapshot, publication: Publication) -> HandEdits:
    """The edits made to the files. If they hold just the lines that we wrote, no record is read."""
    edits = HandEdits()
    for block in publication.named:
        holders = (block, publication.linked)
        if {mark(rule) for holder in holders for rule in holder.rules} != publication.written(block):
            lines = {mark(rule): Line(holder, rule) for holder in holders for rule in holder.rules}
            _compare(snapshot, publication, block, lines, edits)
    return edits


def _compare(
    snapshot: Snapshot, publication: Publication, block: Block, lines: dict[str, Line], edits: HandEdits
) -> None:
    claims = {words_mark(rule.words): (ref, rule) for ref, rule in active_rules(snapshot).items()}
    written, is_upset = publication.written(block), publication.upset()
    excused = set(publication.turns[block.name])
    if not is_upset:
        excused = undone_by_merges(snapshot, block.name, set(lines), publication.recognized)
    written_words = {one[:WORDS_DIGITS] for one in written}
    for one, line in lines.items():
        if one in written or one in excused:
            continue
        if claim := claims.get(one[:WORDS_DIGITS]):
            if not is_upset and mark(claim[1]) not in lines:
                edits.moved[claim[0]] = line
        elif one[:WORDS_DIGITS] not in written_words and not _was_purged(snapshot, line.rule.words):
            edits.typed[line.rule.words] = line
    for words in sorted({one[:WORDS_DIGITS] for one in written - excused} - {one[:WORDS_DIGITS] for one in lines}):
        if (claim := claims.get(words)) and not publication.says_outside(block, *claim):
            edits.deleted[claim[0]] = Line(block, claim[1])


def _was_purged(snapshot: Snapshot, words: str) -> bool:
    standing = snapshot.ledger.standings.get(handle_for(words))
    return standing is not None and was_erased(standing)
