"""What every operation does to the published files, as the last step of its plan."""

from contextlib import closing

from compound_memory.core.aiwg.line_adoption import rewordings
from compound_memory.core.candidates.disputes import likely_rivals
from compound_memory.core.documents.published import Part
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.anchors import Code
from compound_memory.core.facts.facts import handle_for, load_fact
from compound_memory.core.publishing.edits import hand_edits
from compound_memory.core.publishing.layout import active_rules, mark, rule_for, words_mark
from compound_memory.core.publishing.planning import OPERATION, publish_in
from compound_memory.core.publishing.publication import Publication
from compound_memory.core.publishing.updating import StaleAmong, note_unfit, unfit_to_publish, update
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.snapshot import snapshot_of

# Judging more lines would slow every operation, so `check` reports those, and `publish` takes them out.
MOST_JUDGED = 300


def follow_changes(draft: Draft, stale_among: StaleAmong) -> None:
    """Change the lines of the claims that the draft changes. A file that cannot take that stops only a purge."""
    if draft.intent.operation == OPERATION:
        return
    if (files := _files_before_undone(draft)) is not None:
        publish_in(draft, files, stale_among, adopt=False)
        return
    shared = [change for change in draft.changes if not is_personal(change.ref)]
    refs = {one.ref.removeprefix(SCOPE_PREFIX) for one in shared if one.kind in ("fact", "entry", "scope")}
    if not draft.settings.publish.files:
        return
    if any(change.kind == "dismissal" for change in shared):
        refs |= active_rules(draft).keys()
    try:
        if refs:
            _follow(draft, sorted(refs), stale_among)
    except CompoundMemoryError as error:
        if draft.intent.erases:
            raise CompoundMemoryError(error.code, f"A published file may hold these words. {error.message}") from None
        draft.report.note(f"The published rules are not updated. {error.message} Then run `compound-memory publish`.")


def _follow(draft: Draft, refs: list[str], stale_among: StaleAmong) -> None:
    publication = Publication(draft, draft.settings.publish.files)
    if (upset := publication.upset()) and not draft.intent.erases:
        draft.report.note(f"{' '.join(upset)}, and is left alone. `compound-memory publish` rewrites it.")
        return
    with closing(snapshot_of(draft.workspace)) as before:
        edited = hand_edits(before, publication).by_file()
        rivals = likely_rivals(before if draft.intent.erases else draft, refs)
        gone = [ref for ref in refs if draft.intent.erases and not rule_for(draft, ref)]
        erased = [rule for ref in gone if (rule := rule_for(before, ref))]
    refs = [*refs, *sorted(rivals), *_displaced(draft, publication)]
    rules = {ref: rule for ref in refs if (rule := rule_for(draft, ref))}
    active = {ref: rule for ref, rule in rules.items() if draft.ledger.state_of(ref) == "active"}
    concerned = {words_mark(rule.words) for rule in rules.values()}
    if draft.intent.erases:
        concerned |= _words_to_erase(draft, publication, erased)
    unfit = unfit_to_publish(draft, active, stale_among, may_clash=bool(rivals))
    wanted = {ref: rule for ref, rule in active.items() if ref not in unfit}
    update(draft, publication, concerned, wanted, wholly=False)
    note_unfit(draft, active, unfit)
    for name in edited:
        draft.report.note(
            f"{name} has edits made by hand, which are left alone. `compound-memory publish` adopts them."
        )


def _displaced(draft: Draft, publication: Publication) -> list[str]:
    """The published facts whose code is not where it was, and which may thus be stale. It makes no search."""
    lines = [rule.words for block in publication.blocks for rule in block.rules]
    if len(lines) > MOST_JUDGED:
        return []
    code = Code(draft.root)
    facts = filter(None, (load_fact(draft, handle_for(words)) for words in lines))
    return [fact.handle for fact in facts if not all(map(code.stands, fact.anchors))]


def _words_to_erase(draft: Draft, publication: Publication, erased: list[Part]) -> set[str]:
    """The marks of these rules' words, and of each line that rewords one of them by hand."""
    words = {words_mark(rule.words): rule.words for rule in erased}
    marks = set(words)
    for block in publication.named:
        written, rules = publication.written(block), [*block.rules, *publication.linked.rules]
        present = {words_mark(rule.words) for rule in rules}
        typed = {words_mark(rule.words): rule.words for rule in rules if mark(rule) not in written}
        marks.update(rewordings({one: text for one, text in words.items() if one not in present}, typed).values())
        if any(block.says_outside(text) for text in words.values()):
            draft.report.note(f"{block.name} also says this outside our block. Delete it there yourself.")
    return marks


def _files_before_undone(draft: Draft) -> list[str] | None:
    """The files to go back to, if the draft undoes an operation that began or ended publishing in some."""
    receipts = draft.ledger.receipts.values() if draft.intent.undoes else ()
    undone = (receipt for receipt in receipts if receipt.operation_id == draft.intent.undoes)
    if not (toggled := next((receipt.details.get("publishedFiles") for receipt in undone), None)):
        return None
    files = list(draft.settings.publish.files)
    draft.intent.details["publishedFiles"] = {name: not began for name, began in toggled.items()}
    return [name for name in dict.fromkeys([*files, *toggled]) if not toggled.get(name)]
