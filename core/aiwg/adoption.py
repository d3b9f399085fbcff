"""Adopting what AIWG, or a hand, wrote: the part of `use` and `repair` that turns it into records with receipts."""

from contextlib import suppress
from posixpath import basename

from compound_memory.core.aiwg.baseline import Contents, load_baseline, stage_seen
from compound_memory.core.aiwg.candidates import adopt_candidates
from compound_memory.core.aiwg.context_adoption import adopt_entries
from compound_memory.core.aiwg.context_edits import inspect_context
from compound_memory.core.aiwg.line_adoption import adopt_facts
from compound_memory.core.aiwg.line_edits import inspect_lines
from compound_memory.core.aiwg.line_files import CONFIG, Pair, find_pairs
from compound_memory.core.aiwg.outputs import adopt_outputs
from compound_memory.core.aiwg.sources import adopt_sources
from compound_memory.core.aiwg.views import writable_views
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import holds_secret
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import DISCARDED, LINE_VIEW, VIEWS
from compound_memory.core.wiki.changes import vouch_page
from compound_memory.core.wiki.pages import load_pages


def plan_adoption(draft: Draft) -> None:
    """Adopt what AIWG wrote, if anything. Only `repair` moves a corrupt view, or rewrites one left behind."""
    repairing = draft.intent.operation == "repair"
    pairs, problems = find_pairs(draft)
    draft.report.notes += problems
    adopted = [_adopt_lines(draft, pair, repairing) for pair in pairs] + [_adopt_context(draft, repairing)]
    adopt_sources(draft, unreceipted=not draft.is_set_up)
    if not draft.is_set_up:  # Later, an edited page is vouched for by `wiki add`, where a person reads it.
        _vouch_for_pages(draft)
    adopt_outputs(draft)
    adopt_candidates(draft)
    if not draft.changes and (repairing or any(adopted)):  # Changes bring the views up to date by their receipt.
        _rewrite_views(draft)


def _adopt_lines(draft: Draft, pair: Pair, repairing: bool) -> bool:
    found = inspect_lines(draft, load_baseline(draft), pair)
    adopt_facts(draft, found.edits, found.redacted)
    for journal in pair.journals:
        _set_aside(draft, journal, "a write that AIWG did not finish, now adopted")
    faults = {name: fault for name, fault in found.faults.items() if name not in pair.journals}
    has_news = bool(found.edits or pair.journals)
    if has_news and pair.text != LINE_VIEW:
        draft.report.note(
            f"{pair.text} is read and never updated: the views are at the default paths. "
            f"To let AIWG see them, remove the paths from {CONFIG}."
        )
    _settle(draft, found.contents, faults, has_news=has_news, repairing=repairing)
    return has_news


def _adopt_context(draft: Draft, repairing: bool) -> bool:
    found = inspect_context(draft, load_baseline(draft))
    adopt_entries(draft, found)
    has_news = bool(found.edits or found.dropped)
    _settle(draft, found.contents, found.faults, has_news=has_news, repairing=repairing)
    return has_news


def _settle(
    draft: Draft, contents: dict[str, Contents], faults: dict[str, str], *, has_news: bool, repairing: bool
) -> None:
    """Record that these files were adopted as they are, which lets the views be rewritten."""
    seen = {name: content for name, content in contents.items() if name not in faults} if has_news else {}
    for name, fault in faults.items():
        if not (repairing and _is_readable(draft, name)):
            advice = "" if repairing else " Mend it, or run `compound-memory repair` to go on without it."
            draft.report.note(f"{fault} It is kept as it is.{advice}")
        elif name in VIEWS:
            draft.report.note(fault)
            _set_aside(draft, name, "corrupt")
        elif name in contents:  # The configuration can name any file, so it is never moved.
            seen[name] = contents[name]
            draft.report.show("go on without", name, note=f"{fault} It is kept as it is.")
    if seen:
        stage_seen(draft, seen)


def _is_readable(draft: Draft, locator: str) -> bool:
    with suppress(CompoundMemoryError):
        return draft.read(locator) is not None
    return False


def _set_aside(draft: Draft, locator: str, why: str) -> None:
    content = draft.read(locator) or b""
    kept = f"{DISCARDED}/{short(digest(content))}-{basename(locator)}"
    draft.write(kept, content, area="private")
    draft.write(locator, None)
    draft.report.show("set aside", locator, note=f"{why}; kept in the private store as {kept}")


def _vouch_for_pages(draft: Draft) -> None:
    pages, unreadable = load_pages(draft)
    draft.report.notes += [f"{reason} It was not adopted." for reason in unreadable.values()]
    for page in pages:
        vouch_page(draft, page)
        if holds_secret(page.text):
            draft.report.note(f"{page.locator} holds a secret, which is never served. Take it out before you commit.")


def _rewrite_views(draft: Draft) -> None:
    views = writable_views(draft, baseline := load_baseline(draft))[0]
    stale = {locator: view for locator, view in views.items() if draft.read(locator) != view.data}
    for locator, view in stale.items():
        draft.report.show("rewrite view", locator, note="missing" if draft.read(locator) is None else "behind")
        draft.write(locator, view.data)
    if stale and baseline.having_seen(views) != baseline:
        stage_seen(draft, views)
