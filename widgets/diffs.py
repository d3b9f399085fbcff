"""Diffs, in which a sign or an underline always repeats what the colour says."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from textual.content import Content

from compound_memory.core.service.results import Step
from compound_memory.widgets.text import BAD, CAUTION, GOOD, MUTED, PRIMARY, brief, literal
from compound_memory.widgets.text_pane import Paragraph

CONTEXT_LINES = 2
COMPARED_CHARACTERS = 4000  # Comparing words is quadratic.

REMOVED, ADDED, KEPT = literal(("  - ", f"bold {BAD}")), literal(("  + ", f"bold {GOOD}")), literal("    ")
OLD_AND_NEW = (f"bold underline {BAD} on $error 18%", f"bold underline {GOOD} on $success 18%")
EQUALS = (f"bold underline {CAUTION} on $warning 18%",) * 2  # for rivals, of which neither is the right one yet
_WORDS = re.compile(r"\w+|\s+|.")
_VERBS = {"accept": GOOD, "reject": BAD, "defer": CAUTION, "refused": BAD}
_CANDIDATE_SOURCE = re.compile(r"session-candidate:(\w+):v(\d+)")
_DIGEST = re.compile(r"sha256:[0-9a-f]{64}|lm_(?:my|[0-9a-f]{2})[0-9a-f-]{34}")


def word_diff(before: str, after: str, styles: tuple[str, str] = OLD_AND_NEW) -> tuple[Content, Content]:
    """Both texts, with the words that differ picked out."""
    if len(before) + len(after) > COMPARED_CHARACTERS:
        return literal(before), literal(after)
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    left, right = [], []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(str.isspace, old, new, False).get_opcodes():
        same = tag == "equal"
        left.append(("".join(old[old_start:old_end]), "" if same else styles[0]))
        right.append(("".join(new[new_start:new_end]), "" if same else styles[1]))
    return literal(*left), literal(*right)


def text_diff(before: str | None, after: str | None) -> Iterator[Paragraph]:
    old, new = (text.rstrip("\n").split("\n") if text else [] for text in (before, after))
    if old == new:
        yield from (Paragraph(literal(line), KEPT) for line in new)
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES)):
        if number:
            yield Paragraph(literal(("⋯", MUTED)), KEPT)
        for tag, old_start, old_end, new_start, new_end in group:
            gone, come = old[old_start:old_end], new[new_start:new_end]
            if tag == "equal":
                yield from (Paragraph(literal((line, MUTED)), KEPT) for line in come)
            elif len(gone) == len(come) == 1:
                yield from map(Paragraph, word_diff(gone[0], come[0]), (REMOVED, ADDED))
            else:
                yield from (Paragraph(literal((line, BAD)), REMOVED) for line in gone)
                yield from (Paragraph(literal((line, GOOD)), ADDED) for line in come)


def steps_diff(steps: Iterable[Step]) -> Iterator[Paragraph]:
    """A preview's steps as one diff."""
    for step in steps:
        verb = (step["action"], f"bold {_VERBS.get(step['action'], PRIMARY)}")
        note = f"  {short_ids(step['note'])}" if step["note"] else ""
        yield Paragraph(literal(verb, " ", short_ids(step["ref"]), (note, MUTED)))
        if step["before"] or step["after"]:
            yield from text_diff(step["before"], step["after"])
        yield from past_pauses(step.get("past", ()))


def past_pauses(lines: Iterable[str]) -> Iterator[Paragraph]:
    """How often patterns would have paused. An indented line is an example."""
    return (Paragraph(literal((line, MUTED if line.startswith(" ") else "")), KEPT) for line in lines)


def short_ids(text: str) -> str:
    return _CANDIDATE_SOURCE.sub(r"the candidate \1@\2", _DIGEST.sub(lambda found: brief(found[0]), text))
