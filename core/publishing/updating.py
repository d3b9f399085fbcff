"""Bringing the lines of some claims, or of all, up to date, within the budget."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import accumulate

from compound_memory.core.candidates.disputes import disputes
from compound_memory.core.documents.published import Part
from compound_memory.core.facts.facts import handle_for
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.guards.screening import guards_against
from compound_memory.core.publishing import layout
from compound_memory.core.publishing.blocks import Block
from compound_memory.core.publishing.branches import added_on_branch
from compound_memory.core.publishing.layout import WORDS_DIGITS, WORKING_RULES, is_topic, mark, rank, words_mark
from compound_memory.core.publishing.publication import Publication
from compound_memory.core.publishing.topics import filed, paths_of
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.text.visible import counted

# Rules move between the files only when a block outgrows its budget or falls to half, and then leave it this full.
FILL = 0.8
SHOWN_LINES = 300
NAMED_UNFIT = 10
FLAGGED = "a guard flags it"

# Which of these claims are stale, and why. The checks are above this package, so they are handed in.
StaleAmong = Callable[[Snapshot, Collection[str]], dict[str, str]]


def unfit_to_publish(
    snapshot: Snapshot, rules: Mapping[str, Part], stale_among: StaleAmong, *, may_clash: bool = True
) -> dict[str, str]:
    """The rules that may not be instructions, each with why. To overrule a guard allows quoted data, and no more."""
    unfit = stale_among(snapshot, rules)
    for ref, rivals in disputes(snapshot).items() if may_clash else ():
        # One person's own fact does not take the team's out of a shared file.
        if shared := sorted(rival for rival in rivals if not is_personal(rival)):
            unfit[ref] = f"it contradicts {shared[0]}"
    for ref, rule in rules.items():
        if any(map(guards_against, filter(None, (rule.words, _place_text(rule))))):
            unfit[ref] = FLAGGED
    return {ref: unfit[ref] for ref in rules if ref in unfit}


def note_unfit(draft: Draft, rules: Mapping[str, Part], unfit: Mapping[str, str]) -> None:
    for ref, why in list(unfit.items())[:NAMED_UNFIT]:
        # With nothing to confirm, the console shows notes as a notification, which never holds a claim.
        words = f" “{rules[ref].words}”" if draft.has_effect and why != FLAGGED else ""
        draft.report.note(f"{ref} is not published: {why}.{words}")
    if len(unfit) > NAMED_UNFIT:
        draft.report.note(f"Nor are {len(unfit) - NAMED_UNFIT:,} more. See `check`.")


def update(
    draft: Draft, publication: Publication, concerned: set[str], wanted: Mapping[str, Part], *, wholly: bool
) -> None:
    """Stage the files, so that of the `concerned` words they hold the `wanted` rules.

    Unless `wholly`, a line that was deleted or moved by hand stays so.
    """
    linked = publication.linked
    wanted = {ref: rule for ref, rule in wanted.items() if words_mark(rule.words) in concerned}
    wanted_in = {block: wanted_for(publication, block, wanted) for block in publication.named}
    wanted_in[linked] = {words: rule for rules in wanted_in.values() for words, rule in rules.items()}
    written = {
        block: {one for one in publication.written(block) if one[:WORDS_DIGITS] in concerned}
        for block in publication.named
    }
    ours = set[str]().union(*written.values())
    for block in publication.blocks:
        _keep_typed(block, wanted_in[block], ours)
    leaving = {one: _leaving(one, concerned, wanted_in[one], None if wholly else ours) for one in publication.blocks}
    if wholly:  # A merge can leave a rule in both files.
        upper = {words_mark(rule.words) for block in publication.named for rule in _staying(block, leaving)}
        leaving[linked] |= {rule for rule in linked.rules if words_mark(rule.words) in upper & concerned}
    staying = {block: {words_mark(rule.words) for rule in _staying(block, leaving)} for block in publication.blocks}
    first_linked = min(map(rank, {rule.heading for rule in _staying(linked, leaving)}), default=None)
    missing: dict[Block, set[str]] = {}
    for block in publication.named:
        deleted = set() if wholly else {one[:WORDS_DIGITS] for one in written[block]}
        deleted -= {words_mark(rule.words) for rule in leaving[block] | leaving[linked]}
        missing[block] = wanted_in[block].keys() - staying[block] - staying[linked] - deleted
    new = [rule for words, rule in wanted_in[linked].items() if any(words in one for one in missing.values())]
    lines = _filed(draft, publication, new, leaving)
    for_linked = {words: line for words, (rule, line) in lines.items() if rule.written and words in staying[linked]}
    for block in publication.named:
        upper, new = {rule.heading for rule in block.rules if rule in leaving[block] or is_topic(rule.heading)}, []
        for words, (rule, line) in lines.items():
            if words in missing[block] or (rule.written and words in staying[block]):
                is_upper = line.heading in upper or any(words in staying[other] for other in publication.named)
                if is_upper or first_linked is None or rank(line.heading) < first_linked:
                    new.append(line)
                else:
                    for_linked[words] = line
        _change(draft, block, new, leaving[block])
    _change(draft, linked, for_linked.values(), leaving[linked])
    _keep_budget(draft, publication)
    for block in publication.named:
        block.set_link(bool(linked.rules))
    for block in publication.blocks:
        _name_files(draft, block)
    contents = {block: block.content() for block in publication.named}
    for block, content in {**contents, linked: linked.content() if linked.rules else linked.without()}.items():
        _stage(draft, block, content)
    for block in publication.named:
        marks = {mark(rule) for rule in (*block.rules, *linked.rules) if words_mark(rule.words) in concerned}
        present = {one[:WORDS_DIGITS] for one in marks}
        now = marks & {mark(rule) for rule in wanted_in[linked].values()}
        unlisted = wanted_in[block].keys() - present
        # What was deleted by hand still counts as written, or the next operation would put it back.
        pending = {one for one in written[block] if one[:WORDS_DIGITS] in unlisted}
        publication.record(draft, block, written[block] ^ (now | pending))


def wanted_for(publication: Publication, block: Block, wanted: Mapping[str, Part]) -> dict[str, Part]:
    """By the mark of their words, the rules that this file does not say already."""
    unsaid = (rule for ref, rule in wanted.items() if not publication.says_outside(block, ref, rule))
    return {words_mark(rule.words): rule for rule in unsaid}


def _place_text(rule: Part) -> str:
    return rule.label if rule.heading in (*WORKING_RULES, layout.BY_TASK) else f"{rule.heading}. {rule.label}"


def _keep_typed(block: Block, wanted: Mapping[str, Part], ours: set[str]) -> None:
    """Leave a line that a person typed or labelled under a topic where it is, now that it is a wanted rule."""
    our_words = {one[:WORDS_DIGITS] for one in ours}
    for at, line in enumerate(block.parts):
        rule = wanted.get(words_mark(line.words)) if line.kind == "rule" and is_topic(line.heading) else None
        if rule and mark(line) not in ours and (line.label or words_mark(line.words) not in our_words):
            block.parts[at] = layout.standing_for(line, mark(rule))


def _filed(
    draft: Draft, publication: Publication, new: Sequence[Part], leaving: Mapping[Block, set[Part]]
) -> dict[str, tuple[Part, Part]]:
    """By their words, the new rules and the lines that join them in a topic, each with the line that it becomes."""
    if not new:
        return {}
    lines = [rule for block in publication.blocks for rule in block.rules]
    ours, gone = set[str]().union(*map(publication.written, publication.named)), set[Part]().union(*leaving.values())
    labelled = (one for one in lines if one.label.startswith("When") and one.heading not in WORKING_RULES)
    loose = {mark(one): one for one in labelled if not is_topic(one.heading) and mark(one) in ours and one not in gone}
    found = filed(draft, new, lines, list(loose.values()))
    moving = {mark(rule) for rule in found if rule.written}
    for block in publication.blocks if moving else ():
        leaving[block].update(rule for rule in block.rules if mark(rule) in moving)
    return {words_mark(rule.words): (rule, line) for rule, line in found.items()}


def _name_files(draft: Draft, block: Block) -> None:
    changed = set(block.rules) if block.has_conflict else set(block.rules) ^ set(block.rules_as_read)
    if topics := {rule.heading for rule in changed if is_topic(rule.heading)}:
        with closing(snapshot_of(draft.workspace)) as before:
            for topic in topics:
                old, now = (
                    [one for one in rules if one.heading == topic] for rules in (block.rules_as_read, block.rules)
                )
                block.name_files(topic, paths_of(before, old), paths_of(draft, now))


def _leaving(block: Block, concerned: set[str], wanted: Mapping[str, Part], ours: set[str] | None) -> set[Part]:
    """The rules that are unwanted, repeated or in the wrong place. Given `ours`, another in a wrong place stays."""
    leaving, kept = set[Part](), set[str]()
    for rule in block.rules:
        if (words := words_mark(rule.words)) not in concerned:
            continue
        is_placed = words in wanted and (mark(rule) == mark(wanted[words]) or not (ours is None or mark(rule) in ours))
        if is_placed and words not in kept:
            kept.add(words)
        else:
            leaving.add(rule)
    return leaving


def _staying(block: Block, leaving: Mapping[Block, set[Part]]) -> list[Part]:
    return [rule for rule in block.rules if rule not in leaving[block]]


def _change(draft: Draft, block: Block, new: Iterable[Part], leaving: Collection[Part]) -> None:
    block.add(new, added_on_branch(draft, block.name), leaving)
    block.remove(leaving)


def _keep_budget(draft: Draft, publication: Publication) -> None:
    """If a block is too long or too short, fill it anew with the rules that come first."""
    budget, linked = draft.settings.publish.budget, publication.linked
    size = max(block.size for block in publication.named)
    if size <= budget and not (linked.rules and (size < budget / 2 or size + linked.size <= budget * FILL)):
        return
    distinct = {words_mark(rule.words): rule for block in publication.blocks for rule in block.rules}
    frame = max(sum(len(part.written) for part in block.parts if part.kind == "other") for block in publication.named)
    upper = _first_rules(sorted(distinct.values(), key=layout.claim_on_budget), budget * FILL - frame)
    rising = [rule for rule in linked.rules if words_mark(rule.words) in upper]
    sinking = {words: rule for words, rule in distinct.items() if words not in upper}
    for rule in linked.rules:
        sinking.pop(words_mark(rule.words), None)
    for block in publication.named:
        block.remove([rule for rule in block.rules if words_mark(rule.words) not in upper])
        _change(draft, block, [rule for rule in rising if not block.says_outside(rule.words)], ())
    linked.remove(rising)
    _change(draft, linked, sinking.values(), ())


def _first_rules(rules: Sequence[Part], room: float) -> set[str]:
    """The marks of the words that fit. A later section is kept whole if that leaves the block well filled."""
    firsts = {rule.heading: at for at, rule in reversed(list(enumerate(rules)))}
    sizes = (
        len(rule.written) + (len(f"### {rule.heading}\n\n\n") if firsts[rule.heading] == at else 0)
        for at, rule in enumerate(rules)
    )
    totals = [0, *accumulate(sizes)]
    count = sum(total <= room for total in totals[1:])
    if count < len(rules) and (split := rules[count].heading) not in WORKING_RULES:
        count = firsts[split] if totals[firsts[split]] > room * FILL else count
    return {words_mark(rule.words) for rule in rules[:count]}


def _stage(draft: Draft, block: Block, content: bytes | None) -> None:
    """Write the file, and show its new and removed lines."""
    if content == draft.read(block.name):
        return
    # Where a line goes depends on git's branches, which may move between a preview and its confirmation.
    before, after = ({mark(rule): rule for rule in rules} for rules in (block.rules_as_read, block.rules))
    removed = [rule for one, rule in before.items() if one not in after]
    added = [rule for one, rule in after.items() if one not in before]
    draft.write(block.name, content, identity=" ".join([*sorted(before.keys() ^ after.keys()), str(len(after))]))
    note = f"{counted(len(added), 'rule')} in, {len(removed):,} out" + (
        ", conflict resolved" if block.has_conflict else ""
    )
    draft.report.show("publish", block.name, before=_shown(None, removed), after=_shown(draft, added), note=note)


def _shown(draft: Draft | None, rules: Sequence[Part]) -> str | None:
    scopes = {rule.words: draft and scope_of(draft, handle_for(rule.words)) for rule in rules[:SHOWN_LINES]}
    lines = [f"{words} ({scope})" if scope else words for words, scope in scopes.items()]
    more = [f"… and {len(rules) - SHOWN_LINES:,} more"] if len(rules) > SHOWN_LINES else []
    return "\n".join(lines + more) or None
