"""Staging hand edits as changes to memory. Facts go the way of the edits made to AIWG's views."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from compound_memory.core.aiwg.line_adoption import adopt_facts, rewordings
from compound_memory.core.aiwg.line_edits import FactEdit
from compound_memory.core.documents.published import Part
from compound_memory.core.entries.changes import check_statement, retire_entry, set_entry
from compound_memory.core.entries.entries import MAX_VALUE, Entry, Statement, load_entry
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import MAX_CHARACTERS, handle_for, team_facts
from compound_memory.core.facts.scopes import checked_change, scope_of, stage_scope
from compound_memory.core.guards.screening import one_line, screen
from compound_memory.core.publishing.branches import last_committed
from compound_memory.core.publishing.edits import HandEdits, Line
from compound_memory.core.publishing.layout import (
    BY_TASK,
    GENERAL,
    entry_name,
    is_topic,
    rule_for,
    scope_read,
    words_mark,
)
from compound_memory.core.publishing.topics import cue_under
from compound_memory.core.store.draft import Draft
from compound_memory.core.text.scope import ScopeChange


def adopt_edits(draft: Draft, edits: HandEdits) -> set[str]:
    """Stage the edits. Returns the marks of the words that wait, because a line was refused and stays as it is."""
    deleted = {ref: line.rule for ref, line in edits.deleted.items()}
    pairs = rewordings({ref: rule.words for ref, rule in deleted.items()}, {words: words for words in edits.typed})
    typed = _unless_retired(draft, edits.typed, set(pairs.values()))
    unpaired = {ref: rule for ref, rule in deleted.items() if ref not in pairs and not load_entry(draft, ref)}
    pairs |= _in_place(draft, unpaired, [line for words, line in typed.items() if words not in pairs.values()])
    former = {words: ref for ref, words in pairs.items()}
    waiting, facts, scopes = set[str](), list[FactEdit](), dict[str, ScopeChange]()
    for words, line in typed.items():
        old = former.get(words, "")
        entry = load_entry(draft, old) if old else None
        try:
            screen(one_line(words, MAX_VALUE if entry else MAX_CHARACTERS, line.where), line.where)
            if entry:
                _reword_entry(draft, entry, line)
                del deleted[old]
            else:
                scopes[handle_for(words)] = _scope_change(draft, old, line)
                facts.append(FactEdit(handle_for(words), words, "active"))
        except CompoundMemoryError as refusal:
            draft.report.note(f"{line.where} is left as it is, and is not in memory. {refusal.message}")
            waiting |= {words_mark(words), words_mark(deleted.pop(old).words if old else words)}
    for ref, line in edits.moved.items():
        try:
            if not load_entry(draft, ref):
                scopes[ref] = _scope_change(draft, ref, line)
        except CompoundMemoryError as refusal:
            draft.report.note(f"{line.where} is left as it is, and its fact keeps its scope. {refusal.message}")
            waiting.add(words_mark(line.rule.words))
    reworded = {ref: handle_for(words) for ref, words in pairs.items() if ref in deleted}
    adopt_facts(draft, [*facts, *_retirements(draft, deleted)], reworded=reworded)
    for handle, change in scopes.items():
        stage_scope(draft, handle, scope_of(draft, handle).changed(change))
    return waiting


def _unless_retired(draft: Draft, typed: Mapping[str, Line], paired: set[str]) -> dict[str, Line]:
    """The lines to adopt. One that rewords a retired fact is pointed out, and in a conflict the records win."""
    kept, new = dict(typed), {words: words for words in typed if words not in paired}
    facts = team_facts(draft) if new else []
    for handle, words in rewordings({one.handle: one.value for one in facts if one.state != "active"}, new).items():
        said = f"{typed[words].where} is much like {handle}, which was retired."
        if typed[words].block.has_conflict:
            del kept[words]
            draft.report.note(f"{said} After a conflict the records win, so it goes. `line add` brings it back.")
        else:
            draft.report.note(f"{said} To keep it retired, delete the line instead.")
    return kept


def _in_place(draft: Draft, deleted: Mapping[str, Part], typed: Sequence[Line]) -> dict[str, str]:
    """For each deleted line with one new line where it stood, the words of that. Only git knows the exact place."""
    refs, pairs = {words_mark(rule.words): ref for ref, rule in deleted.items()}, {}
    new_words = {words_mark(line.rule.words): line.rule.words for line in typed}
    for block in dict.fromkeys(line.block for line in typed if refs):
        earlier = last_committed(draft, block.name, set(refs))
        kept = {words_mark(rule.words) for rule in earlier} & {words_mark(rule.words) for rule in block.rules}
        new = _by_place(block.rules, new_words, kept)
        for place, gone in _by_place(earlier or deleted.values(), refs, kept).items():
            if len(gone) == len(new[place]) == 1:
                pairs[refs.pop(gone[0])] = new_words[new[place][0]]
    return pairs


def _by_place(rules: Iterable[Part], wanted: Container[str], kept: set[str]) -> dict[tuple[str, str], list[str]]:
    """The marks of the wanted words, by their heading and the last of the kept lines above them."""
    places, above = defaultdict[tuple[str, str], list[str]](list), ""
    for rule in rules:
        if (words := words_mark(rule.words)) in kept:
            above = words
        elif words in wanted:  # A record does not say under which topic its line was.
            places[BY_TASK if is_topic(rule.heading) and not kept else rule.heading, above].append(words)
    return places


def _scope_change(draft: Draft, old: str, line: Line) -> ScopeChange:
    """What the line's place says differently from that of the fact `old`. What a place cannot show stays."""
    former = rule_for(draft, old) if old else None
    before = scope_read(former.heading, former.label) if former else {}
    heading, label = line.rule.heading, line.rule.label
    if former and is_topic(heading):
        heading, label = former.heading, label or former.label
    now = scope_read(heading, label)
    if former and heading not in (former.heading, GENERAL):
        now = {key: value for key, value in now.items() if value or isinstance(value, bool)}
    elif not former and is_topic(heading) and not label:
        now["when"] = cue_under(draft, heading, line.block.rules)
    changed = {key: value for key, value in now.items() if (value or None) != (before.get(key) or None)}
    return checked_change(draft.root, changed)


def _retirements(draft: Draft, deleted: Mapping[str, Part]) -> list[FactEdit]:
    """Revoke the entries among the deleted lines, and give the edits for the facts."""
    facts = []
    for ref, rule in deleted.items():
        if load_entry(draft, ref):
            retire_entry(draft, ref, "revoked")
        else:
            facts.append(FactEdit(ref, rule.words, "archived"))
    return facts


def _reword_entry(draft: Draft, entry: Entry, line: Line) -> None:
    name = f"{entry_name(entry)} "
    if not line.rule.words.startswith(name):
        raise CompoundMemoryError("USAGE", "Only an entry's value can change here. Use `update` for the rest.")
    changed = {"value": line.rule.words.removeprefix(name), "sourceDigest": None}
    statement = Statement.parse({**entry.record.statement_json(), **changed}, line.where)
    check_statement(statement, line.where)
    set_entry(draft, statement, entry.terms.model_copy(update=dict.fromkeys(("reviewer", "reason", "created_at"))))
