"""Giving facts the words that their files have: a lost heading, a rule that has changed, or a new name."""

from collections.abc import Mapping, Sequence

from compound_memory.core.candidates.changed_rules import Lapse, is_private, lapse_of
from compound_memory.core.candidates.known import Known, known_claims
from compound_memory.core.candidates.lost_context import Correction, corrections
from compound_memory.core.curation.rewording import keep_despite_source
from compound_memory.core.evidence.intake import preserve_document
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound, retire_fact
from compound_memory.core.facts.facts import load_fact, resolve_handle
from compound_memory.core.facts.missing_names import checkout_of, written_paths
from compound_memory.core.facts.scopes import carry_scope, checked_scope, scope_of, stage_scope, unmatched_globs
from compound_memory.core.guards.personal_data import mask
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.intake_paths import checked_file, read_whole
from compound_memory.core.store.models import Quote
from compound_memory.core.store.paths import is_personal
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.globs import fixed_folder
from compound_memory.core.text.scope import Scope, joined


def plan_line_mend(draft: Draft, wanted: Sequence[str] = ()) -> None:
    """Mend these facts, or all that need it: restore a lost heading or scope, or take the file's new words.

    A fact that is named also follows the renames of the paths in it.
    """
    draft.intent.operation = "line-mend"
    lost = corrections(draft)
    facts = {ref: claim for ref, claim in known_claims(draft).items() if claim.standing.kind == "fact"}
    changed = {ref: lapse for ref, fact in facts.items() if (lapse := lapse_of(draft, fact)) and lapse.successors}
    everything = [ref for ref in facts if ref in changed or ref in lost]
    for handle in dict.fromkeys([resolve_handle(draft, name) for name in wanted] or everything):
        if handle in changed and not is_personal(handle) and is_private(draft, changed[handle]):
            advice = f"`compound-memory line add TEXT --replaces {handle}` shares the words that you type."
            draft.report.note(f"The new words for {handle} are in {changed[handle].origin}, which is private. {advice}")
        elif handle in changed:
            _follow(draft, facts[handle], changed[handle])
        elif handle in lost:
            _restore(draft, facts[handle], lost[handle])
        elif not _follow_renames(draft, handle):
            draft.report.note(f"{handle} has lost no heading or scope, and its file has no new words for it.")
    check_bound(draft)


def _follow(draft: Draft, old: Known, lapse: Lapse) -> None:
    """Replace a fact with its file's new words. The file is preserved anew, for the new fact to follow in turn."""
    file = checked_file(draft.root, draft.root / lapse.origin)
    content = read_whole(file)
    text = redact(decode(content))
    copy = preserve_document(draft, file, content, exactly=False, origin=lapse.origin)
    if not copy.duplicate:
        draft.report.show("preserve", copy.origin, note=f"kept as {copy.ref}")
    facts = []
    for one in lapse.successors:
        # A file with a secret in it has a private copy, and git gets only the fact's own words.
        value = mask(one.assertion) if copy.is_private else one.assertion
        words = value if copy.is_private else text[one.start : one.end]
        quote = Quote(source=copy.ref, role="document", quote=words, start=one.start, end=one.end)
        facts.append(
            NewFact(value, f"The new wording of {old.ref}", (copy.ref,), (quote,), personal=is_personal(old.ref))
        )
    first, *others = add_facts(draft, facts)
    for handle in others:
        carry_scope(draft, old.ref, handle)
    retire_fact(draft, old.ref, by=first)


def _follow_renames(draft: Draft, handle: str) -> bool:
    """Put the new names of renamed files in a fact and its scope. False if it names none."""
    fact, checkout = load_fact(draft, handle), checkout_of(draft)
    if fact is None or fact.state != "active":
        return False
    gone = checkout.code.missing(anchor for anchor in fact.anchors if anchor["kind"] == "path")
    places = {anchor["name"]: anchor["path"] for anchor in gone}
    scope = scope_of(draft, handle)
    dead = {glob: glob.removeprefix("./") for glob in unmatched_globs(draft, scope.paths)}
    renamed = checkout.renamed({*places.values(), *dead.values(), *filter(None, map(fixed_folder, dead))})
    text = fact.value
    for path in reversed(list(written_paths(text))):
        if new := renamed.get(places.get(path.name, "")):
            text = text[: path.start] + new + text[path.end :]
    if text == fact.value:
        return False
    new_fact = NewFact(text, f"The new wording of {handle}", fact.sources, fact.evidence, personal=is_personal(handle))
    (successor,) = add_facts(draft, [new_fact])
    if not scope_of(draft, successor):
        globs = [_renamed_glob(dead[glob], renamed) if glob in dead else glob for glob in scope.paths]
        stage_scope(draft, successor, checked_scope(draft.root, scope.changed({"paths": globs})))
    keep_despite_source(draft, successor)
    retire_fact(draft, handle, by=successor)
    return True


def _renamed_glob(glob: str, renamed: Mapping[str, str]) -> str:
    old = glob if glob in renamed else fixed_folder(glob)
    return renamed.get(old, old) + glob.removeprefix(old)


def _restore(draft: Draft, old: Known, readings: list[Correction]) -> None:
    mended = []
    for text in dict.fromkeys(one.text for one in readings):
        same = [one for one in readings if one.text == text]
        scope = joined(one.scope for one in same) if all(one.scope for one in same) else Scope()
        if text == old.value:
            stage_scope(draft, old.ref, scope)
        else:
            evidence = tuple(quote for one in same for quote in one.evidence)
            mended += add_facts(
                draft, [NewFact(text, old.ref, old.sources, evidence, True, scope=scope, personal=is_personal(old.ref))]
            )
    if mended:
        retire_fact(draft, old.ref, by=mended[0])
