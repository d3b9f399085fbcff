"""Claims in full: in the reading list, and in the confirmation."""

import re
from collections.abc import Iterator, Sequence

from textual.content import Content

from compound_memory.core.service.results import DecidedClaim, Mark, Row, Step, Wording
from compound_memory.widgets.diffs import REMOVED, past_pauses, short_ids
from compound_memory.widgets.queue_rows import MARKS, RELATION_STYLES, mark_label, mark_sign
from compound_memory.widgets.text import ACCENT, BAD, CAUTION, MUTED, PRIMARY, brief, counted, hint, literal
from compound_memory.widgets.text_pane import Paragraph

MATCH = "underline on $accent 28%"
GUTTER = 3
FEW_QUOTES = 2  # Of more, the confirmation shows the first.
GONE = "This was decided or reworded elsewhere. `R` shows what is there now."

DESTINATIONS = {
    "line": "the team's facts",
    "personal": "your personal facts, outside git",
    "wiki": "the wiki",
    "canonical": "the entries",
    "self": "your self.md",
    "operator": "your operator.md",
}
_HEADINGS = {"accept": "Accept", "reject": "Reject", "defer": "Defer", "reopen": "Reopen", "supersede": "Close"}


def claim_lines(
    row: Row,
    wording: Wording | None,
    mark: Mark | None,
    selected: bool,
    wanted: Sequence[str],
    width: int,
    missing: Sequence[str],
) -> list[Content]:
    """The claim and, after it, what bears on the decision. The `wanted` words are picked out."""
    if wording is None:
        text = hint(GONE, CAUTION)
    else:
        text = literal((wording.text, MUTED if mark and mark.action != "accept" else ""))
        for word in wanted:
            text = text.highlight_regex(re.compile(re.escape(word), re.IGNORECASE), style=MATCH)
        text = literal(text, "  ", literal((" · ", MUTED)).join(_tags(row, wording, mark, missing)))
    edge = literal(("●" if selected else " ", ACCENT))
    first, *later = text.wrap(width - GUTTER)
    sign = mark_sign(mark) if mark else literal(("• ", MUTED))
    return [literal(edge, sign, first), *(literal(edge, "  ", line) for line in later)]


def asked_for(row: Row) -> str:
    return f"you asked for this in {counted(len(row.sessions), 'session')}" if row.is_habit else ""


def caution(note: str) -> Paragraph:
    words = short_ids(note).replace("with --allow-flagged", "with Ctrl+O")
    return Paragraph(literal((words, CAUTION)), literal(("! ", CAUTION)))


def decided(
    claims: Sequence[DecidedClaim], notes: Sequence[str], steps: Sequence[Step], *, in_full: bool
) -> Iterator[Paragraph]:
    """Each claim under its decision and destination, with what bears on it. Notes that name no claim come last."""
    weighty = [step for step in steps if step["action"] == "overrule guard" or "past" in step]
    placed = [_in_words(note, claims) for note in notes]
    groups: dict[tuple[str, str], list[DecidedClaim]] = {}
    for claim in sorted(claims, key=_place_in_preview):
        groups.setdefault((claim["action"], claim["to"] or ""), []).append(claim)
    for number, ((action, to), members) in enumerate(groups.items()):
        sign, style = MARKS[action]
        place = f" to {DESTINATIONS[to]}" if to else ""
        if number:
            yield Paragraph()
        yield Paragraph(literal((f"{_HEADINGS[action]}{place}", f"bold {style}"), (f"  {len(members):,}", MUTED)))
        for claim in members:
            scope = (f"  {claim['scope']}" if claim["scope"] else "", PRIMARY)
            note = (f"  {claim['note']}" if claim["note"] else "", MUTED)
            yield Paragraph(literal(claim["text"], scope, note), literal((f"{sign} ", f"bold {style}")))
            yield from _warnings(claim, [note for about, note in placed if about is claim], weighty, in_full)
            yield from _consequences(claim, in_full)
    if others := [note for about, note in placed if about is None]:
        yield from (Paragraph(), *map(caution, others))


def _place_in_preview(claim: DecidedClaim) -> tuple[int, int]:
    return list(_HEADINGS).index(claim["action"]), [*DESTINATIONS, None].index(claim["to"])


def _in_words(note: str, claims: Sequence[DecidedClaim]) -> tuple[DecidedClaim | None, str]:
    """The claim that a note names first, and the note with words in place of ids."""
    named = {name: claim for claim in claims for name in claim["names"] if name in note}
    if not named:
        return None, note
    about = named[min(named, key=note.index)]
    note = note.removesuffix(f" “{about['text']}”")
    for name, claim in named.items():
        words = claim["names"][name]
        note = note.replace(name, about["names"].get(name, f"“{claim['text']}”" if words == "this" else words))
    return about, note[0].upper() + note[1:]


def _warnings(claim: DecidedClaim, notes: Sequence[str], steps: Sequence[Step], in_full: bool) -> Iterator[Paragraph]:
    names, sign = claim["names"], literal(("  ! ", CAUTION))
    yield from (caution(note)._replace(gutter=sign) for note in notes)
    for step in steps:
        if step["ref"] in names and "past" in step:
            yield from past_pauses(line for line in step["past"] if in_full or not line.startswith(" "))
        elif step["ref"] in names:
            yield caution(f"{step['action']}: {step['note']}")._replace(gutter=sign)


def _consequences(claim: DecidedClaim, in_full: bool) -> Iterator[Paragraph]:
    for text in claim["merged"]:
        yield Paragraph(literal(("merges ", PRIMARY), (text, MUTED)), literal(("  = ", PRIMARY)))
    for text in claim["replaces"]:
        yield Paragraph(literal(("replaces ", BAD), (text, MUTED)), REMOVED)
    for text in claim["conflicts"]:
        yield Paragraph(literal(("stands against ", CAUTION), (text, MUTED)), literal(("  ! ", CAUTION)))
    quotes, rule = claim["quotes"], literal(("  ┃ ", ACCENT))
    if len(quotes) > FEW_QUOTES and not in_full:
        quotes = quotes[:1]
    for quote in quotes:
        said = f"{quote['role']}, {brief(quote['source'])}: " if in_full else f"{quote['role']}: "
        yield Paragraph(literal((said, MUTED), quote["quote"]), rule)
    if more := len(claim["quotes"]) - len(quotes):
        yield Paragraph(hint(f"and {counted(more, 'more quote')} to share, which `Tab` shows"), rule)


def _tags(row: Row, wording: Wording, mark: Mark | None, missing: Sequence[str]) -> Iterator[Content]:
    """The tags after a claim, which always say whose words it rests on."""
    tags = [
        (row.said_by, MUTED),
        (asked_for(row), f"bold {ACCENT}"),
        (counted(row.sources, "source") if row.sources > max(len(row.sessions), 1) else "", MUTED),
        (f"×{len(row.repeats) + 1}" if row.repeats else "", PRIMARY),
        (
            "" if row.relation == ("repeats" if row.repeats else "new") else row.relation,
            RELATION_STYLES.get(row.relation, MUTED),
        ),
        (row.state if row.state in ("deferred", "accepted") else "", CAUTION),
        ("all your projects" if row.scope == "agent" else "", PRIMARY),
        ("mine" if row.usual_destination == "personal" and not mark else "", f"bold {PRIMARY}"),
        (wording.scope, PRIMARY),
        ("private" if row.is_private else "", f"bold {CAUTION}"),
        ("too-long" if row.needs_rewording else "", f"bold {CAUTION}"),
        (f"missing: {', '.join(missing)}" if missing else "", f"bold {CAUTION}"),
        *((f"! {name}", f"bold {CAUTION}") for name in wording.warnings),
    ]
    yield from (literal((text, f"italic {style}")) for text, style in tags if text)
    if mark and (mark.replaces or mark.into or mark.reason or mark.to not in (None, "line") or row.is_personal):
        yield mark_label(mark)
