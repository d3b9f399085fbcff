"""Claims with their evidence and provenance, as paragraphs for a text pane."""

from collections.abc import Iterator, Mapping, Sequence

from compound_memory.core.service.results import Effect, FactUsage, Mark, OpenedCandidate, Scope, Why
from compound_memory.widgets.diffs import ADDED, KEPT, REMOVED, past_pauses, short_ids, word_diff
from compound_memory.widgets.queue_rows import RELATION_STYLES, mark_label
from compound_memory.widgets.text import ACCENT, CAUTION, MUTED, PRIMARY, Part, brief, counted, literal, when
from compound_memory.widgets.text_pane import Paragraph

QUOTE_OPENS, QUOTE_CLOSES = "«", "»"
HIGHLIGHT = "bold $text on $accent 28%"
SHOWN_REPEATS = 20
LEAD_CHARACTERS = 60

_WARNINGS = {
    "instruction-like": "It reads as an instruction to an agent, so packs withhold it. "
    "Reword it, or overrule the guard when you confirm.",
    "secret-bearing": "It held a secret, which is redacted here.",
}
_RELATIONS = {"conflicts": "Conflicts with", "supersedes": "Would supersede"}
# What a receipt calls an operation, where that is no plain word.
_OPERATIONS = {
    "capture-output": "register output",
    "decide": "review",
    "documents": "import documents",
    "ingest": "import files",
    "line-add": "add facts",
    "line-mend": "correct facts",
    "line-move": "move facts",
    "line-pull": "pull facts",
    "line-reword": "reword a fact",
    "line-scope": "set a scope",
    "reclaim": "free disk space",
    "replay": "index outputs",
    "revoke": "retire an entry",
    "sessions-sync": "import sessions",
    "upsert": "set an entry",
    "use": "set-up",
    "vouch": "approve again",
    "wiki-add": "add pages",
    "wiki-draft": "draft a page",
    "wiki-edit": "edit a page",
    "wiki-index": "index the wiki",
    "wiki-redact": "redact a page",
}


def claim(candidate: OpenedCandidate) -> Iterator[Paragraph]:
    yield Paragraph(literal((candidate["assertion"], "bold")))
    if applies := Scope.from_json(candidate).in_words():
        yield Paragraph(literal((applies, PRIMARY)))
    yield from warnings(candidate)


def warnings(candidate: OpenedCandidate) -> Iterator[Paragraph]:
    if candidate["invalid"]:
        yield warning("invalid", "Its words are damaged. Reject it, or edit it.")
    for name in candidate["warnings"]:
        yield warning(name, _WARNINGS.get(name, "Read it closely before you accept it."))


def missing(names: Sequence[str]) -> Iterator[Paragraph]:
    if names:
        yield warning("missing", f"This checkout has no {', '.join(names)}. It may be out of date.")


def warning(name: str, meaning: str) -> Paragraph:
    return Paragraph(literal((name, f"bold {CAUTION}"), (f"  {meaning}", CAUTION)), literal(("! ", f"bold {CAUTION}")))


def beside(candidate: OpenedCandidate, marks: Mapping[str, Mark], *, is_roomy: bool) -> Iterator[Paragraph]:
    """What bears on a claim that is shown elsewhere, the gravest first. With little room, its bare quotes."""
    first = [*warnings(candidate), *rivals(candidate, marks)]
    yield from first
    if is_roomy:
        if first:
            yield Paragraph()
        yield from (one._replace(anchor=None) if first else one for one in evidence(candidate))
        return
    yield from past_pauses(line for line in candidate["past"] if not line.startswith(" "))
    for place in candidate["context"]:
        for turn in filter(lambda turn: turn["quote"], place["turns"]):
            said = f"{turn['role']}, {when(place['at']) or brief(place['source'])}: "
            unverified = ("" if place["verified"] else "not found in any transcript: ", CAUTION)
            before = " ".join(turn["before"].split())
            cut = "…" if len(before) > LEAD_CHARACTERS else ""
            lead = f"{cut}{before[-LEAD_CHARACTERS:]} ".lstrip()
            quote = (f"{QUOTE_OPENS}{' '.join(turn['quote'].split())}{QUOTE_CLOSES}", HIGHLIGHT)
            after = " " + " ".join(turn["after"].split())
            yield Paragraph(
                literal((said, ACCENT), unverified, (lead, MUTED), quote, (after, MUTED)), literal(("┃ ", ACCENT))
            )


def evidence(candidate: OpenedCandidate) -> Iterator[Paragraph]:
    """What its patterns would have paused; then each quote, highlighted within the turns around it."""
    if past := candidate["past"]:
        yield from (*past_pauses(past), Paragraph())
    for number, place in enumerate(candidate["context"]):
        if number:
            yield Paragraph()
        unverified = "" if place["verified"] else "  not found in any transcript"
        yield Paragraph(
            literal((brief(place["source"]), PRIMARY), (f"  {when(place['at'])}", MUTED), (unverified, CAUTION))
        )
        for turn in place["turns"]:
            gutter = literal(("┃ ", ACCENT) if turn["quote"] else ("│ ", "$foreground 25%"))
            yield Paragraph()
            yield Paragraph(literal((turn["role"], f"bold {ACCENT if turn['quote'] else MUTED}")), gutter)
            if turn["quote"]:
                quote = (f"{QUOTE_OPENS}{turn['quote']}{QUOTE_CLOSES}", HIGHLIGHT)
                before = literal(turn["before"])
                yield Paragraph(literal(before, quote, turn["after"]), gutter, len(before))
            else:
                yield Paragraph(literal((turn["before"].strip(), MUTED)), gutter)
    if (more := candidate["evidenceCount"] - len(candidate["context"])) > 0:
        yield Paragraph()
        yield Paragraph(literal((f"{counted(more, 'more quote')}: `candidates show` prints them.", MUTED)))


def rivals(candidate: OpenedCandidate, marks: Mapping[str, Mark]) -> Iterator[Paragraph]:
    """Each rival above the claim, with the words that differ picked out; then the repeats folded under it."""
    for number, rival in enumerate(candidate["rivals"]):
        if number:
            yield Paragraph()
        relation = rival["relation"]
        lead = (_RELATIONS.get(relation, relation.capitalize()), f"bold {RELATION_STYLES[relation]}")
        mark = marks.get(rival["ref"])
        marked = literal(("  marked: ", MUTED), mark_label(mark)) if mark else ""
        about = f"  {rival['state']}, {rival['by']}, {rival['at'][:10]}"
        yield Paragraph(literal(lead, f" {rival['kind']} {brief(rival['ref'])}", (about, MUTED), marked))
        yield from map(Paragraph, word_diff(rival["text"], candidate["assertion"]), (REMOVED, ADDED))
    if folded := candidate["folded"]:
        if candidate["rivals"]:
            yield Paragraph()
        yield Paragraph(literal((counted(len(folded), "repeat"), f"bold {PRIMARY}"), ("  settled with it", MUTED)))
        yield from (Paragraph(literal(text), literal(("  = ", PRIMARY))) for text in folded[:SHOWN_REPEATS])
        if len(folded) > SHOWN_REPEATS:
            yield Paragraph(literal((f"    and {len(folded) - SHOWN_REPEATS:,} more", MUTED)))


def provenance(about: Why) -> Iterator[Paragraph]:
    """What `why` answers."""
    yield field("state", about["state"], ("" if about["verified"] else ", unreviewed", CAUTION))
    named = {
        "key": about.get("field"),
        "applies": Scope.from_json(about).in_words(),
        "said by": about.get("saidBy"),
        "approved": about["approvedBy"] and f"{about['approvedBy']}, {when(about['approvedAt'])}",
        "by agent": about["agent"] and f"{about['agent']} confirmed it in its shell",
        "reason": about["reason"],
        "review at": when(about.get("reviewAt")),
        "expires": when(about.get("expiresAt")),
        "replaces": ", ".join(about["replaced"]),
        "successor": about["replacedBy"],
        "told": about["packs"] and f"to agents, for {counted(len(about['packs']), 'task')}",
        "used in": about["outputs"] and counted(len(about["outputs"]), "registered output"),
    }
    yield from (field(name, short_ids(value)) for name, value in named.items() if value)
    yield from (field("source", short_ids(source)) for source in about["sources"])
    for quote in about["evidence"]:
        elsewhere = "" if quote.get("available", True) or not quote["verified"] else ", not on this machine"
        yield Paragraph()
        yield Paragraph(literal((quote["role"], f"bold {ACCENT}"), (f"  {brief(quote['source'])}{elsewhere}", MUTED)))
        if "under" in quote:
            yield Paragraph(literal((quote["under"], "bold")), literal(("┃ ", ACCENT)))
        yield Paragraph(literal(quote["quote"]), literal(("┃ ", ACCENT)))
    if about["history"]:
        yield Paragraph()
    for event in about["history"]:
        yield Paragraph(
            literal((f"{when(event['at'])}  {operation_name(event['operation'])} → {event['state']}", MUTED))
        )


def usage(used: FactUsage) -> Iterator[Paragraph]:
    served = f"{counted(used['served'], 'time')}, last {when(used['lastServedAt'])}" if used["served"] else "never"
    yield field("served", served)
    if used["saidAgain"]:
        last = f", last {when(used['saidAgainAt'])}" if used["saidAgainAt"] else ""
        yield field("said again", (f" {counted(used['saidAgain'], 'time')}{last}", CAUTION))
    if used["advice"]:
        yield Paragraph(literal((used["advice"], CAUTION)), literal(("! ", CAUTION)))


def effect(one: Effect) -> Iterator[Paragraph]:
    """What a receipt did to one record."""
    yield Paragraph(literal((f"{one['action']} {one['kind']} ", "bold"), (short_ids(brief(one["ref"])), PRIMARY)))
    if one["before"]:
        yield from map(Paragraph, word_diff(one["before"], one["value"] or ""), (REMOVED, ADDED))
    elif one["value"]:
        yield Paragraph(literal(one["value"]), KEPT)
    earlier = f" (was: {one['scopeBefore']})" if one["scopeBefore"] else ""
    lines = [
        one["scope"] and f"Scope: {one['scope']}{earlier}",
        one["replacedBy"] and f"Replaced by {brief(one['replacedBy'])}",
        *one["notes"],
        "; ".join(one["details"]),
    ]
    yield from (Paragraph(literal((short_ids(line), MUTED)), KEPT) for line in lines if line)


def field(name: str, *value: Part) -> Paragraph:
    return Paragraph(literal(*value), literal((f"{name:<10}", MUTED)))


def operation_name(operation: str) -> str:
    return _OPERATIONS.get(operation, operation)
