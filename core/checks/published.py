"""Findings about the published files, and the findings that keep a claim out of them."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from compound_memory.core.checks.claims import due_entries
from compound_memory.core.checks.finding import Finding
from compound_memory.core.checks.results import Remedy
from compound_memory.core.checks.stale_code import stale_code, unmatched_scopes
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scope_of, unmatched_globs
from compound_memory.core.index.doubts import source_doubt
from compound_memory.core.publishing.edits import hand_edits
from compound_memory.core.publishing.layout import active_rules, mark, words_mark
from compound_memory.core.publishing.planning import plan_publishing
from compound_memory.core.publishing.publication import Publication
from compound_memory.core.publishing.updating import unfit_to_publish, wanted_for
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.snapshot import Snapshot

EDITED, BEHIND = "published-edit", "published-behind"


def stale_among(snapshot: Snapshot, refs: Collection[str]) -> dict[str, str]:
    """Those of these claims that have an open finding about their code, source, date or every path, each with why."""
    if not refs:
        return {}
    facts = [fact for ref in refs if (fact := load_fact(snapshot, ref))]
    paths = {ref: set(scope_of(snapshot, ref).paths) for ref in refs}
    unmatched = unmatched_globs(snapshot, set[str]().union(*paths.values()))
    pathless = {ref for ref, globs in paths.items() if globs and globs <= unmatched}
    findings = {
        "it names code that is gone or has changed": stale_code(snapshot, facts),
        "its date has passed": due_entries(snapshot),
        "no file matches its paths": [one for one in unmatched_scopes(snapshot) if one.refs[0] in pathless]
        if pathless
        else [],
    }
    return {
        finding.refs[0]: why
        for why, found in findings.items()
        for finding in found
        if finding.refs[0] in paths and snapshot.ledger.state_of(finding.finding_id) != "active"
    } | {ref: "it no longer says what its source says" for ref in refs if source_doubt(snapshot, ref)}


def plan_publish(draft: Draft, paths: Sequence[Path] = (), remove: bool = False, rewrite: bool = False) -> None:
    plan_publishing(draft, paths, remove, rewrite, stale_among)


def published_files(snapshot: Snapshot) -> Iterator[Finding]:
    if not (files := snapshot.settings.publish.files):
        return
    update = (Remedy("Update the file", "publish", files[:1]),)
    try:
        publication = Publication(snapshot, files)
    except CompoundMemoryError as error:
        yield Finding(BEHIND, "warning", (SETTINGS,), error.message, update, dismissible=False)
        return
    if upset := publication.upset():
        detail = f"It {upset[1]}. `publish` rewrites that from the records."
        yield Finding(BEHIND, "warning", (upset[0],), detail, update, dismissible=False)
        return
    edited = hand_edits(snapshot, publication).by_file()
    fixes = (Remedy("Adopt the edits", "publish", files[:1]), Remedy("Drop the edits", "publish --rewrite", files[:1]))
    for name, line in edited.items():
        detail = "Its rules were edited by hand. `publish` previews the edits as changes to memory."
        yield Finding(EDITED, "warning", (name,), detail, fixes, line=line or None, dismissible=False)
    if edited:
        return
    rules = active_rules(snapshot)
    unfit = unfit_to_publish(snapshot, rules, stale_among)
    fit = {ref: rule for ref, rule in rules.items() if ref not in unfit}
    allowed = {words_mark(rule.words) for rule in fit.values()}
    for block in publication.named:
        wanted = {mark(rule) for rule in wanted_for(publication, block, fit).values()}
        # The linked file also serves the other files, which may say less outside their blocks.
        linked = [
            rule for rule in publication.linked.rules if mark(rule) in wanted or words_mark(rule.words) not in allowed
        ]
        if sorted(map(mark, (*block.rules, *linked))) != sorted(wanted):
            detail = "Its rules are behind the memory. `publish` updates them."
            yield Finding(BEHIND, "warning", (block.name,), detail, update, dismissible=False)
