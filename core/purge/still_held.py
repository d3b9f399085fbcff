"""For a purge's preview: where the words will still be."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress

from compound_memory.core.candidates.candidate import versions_of
from compound_memory.core.candidates.known import known_claims
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import SESSIONS_ROUTE
from compound_memory.core.purge.targets import PurgeTargets, all_copies
from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import RECORD_FOLDERS, VIEWS, WIKI
from compound_memory.core.store.purged import IN_PLACE_PREFIX, is_among, was_erased
from compound_memory.core.store.tables import candidates, quotes, sessions
from compound_memory.core.text.decoding import decode
from compound_memory.core.wiki.in_place import may_stay
from compound_memory.core.wiki.pages import load_pages
from compound_memory.core.wiki.topics import TOPICS, mark_of

NAMED = 8
PURGE_TOO = "`compound-memory purge NAME` takes each of those too."
NAMES_A_CALL = 200  # so that a command line stays short

_WORD = re.compile(r"[^\W_]+")


def note_holders(draft: Draft, targets: PurgeTargets) -> None:
    """Name in the preview whatever will still have the words after the purge."""
    holders, supported, wordings = _holders(draft, targets), _supported(draft, targets), _other_wordings(draft, targets)
    draft.report.preview["stillHeldBy"] = sorted(holders | supported | wordings)
    if holders:
        draft.report.note(f"These words, or those that they came from, stay in {_listed(sorted(holders))}. {PURGE_TOO}")
    if supported:
        draft.report.note(
            "These candidates have other evidence too, so they stay, in words that may have come from what is erased: "
            f"{_listed(sorted(supported))}. {PURGE_TOO}"
        )
    if wordings:
        draft.report.note(
            f"What it replaced or was replaced by stays, in git too: {_listed(sorted(wordings))}. {PURGE_TOO}"
        )


def _holders(draft: Draft, targets: PurgeTargets) -> set[str]:
    """The evidence behind the claims that were named, and whatever says the same as they or their quotes."""
    claims = known_claims(draft)
    named = [claims[ref] for ref in targets.records if ref in claims]
    texts = {claim.value for claim in named}
    texts |= {version.assertion for name in targets.unwanted for version in versions_of(draft, name)}
    if not texts:
        return set()
    evidence = [quote for claim in named for quote in claim.evidence]
    evidence += [quote for name in targets.unwanted for quote in quotes.of_candidate(draft, name)]
    holders = {
        q.source.removeprefix(IN_PLACE_PREFIX) for q in evidence if q.verified and not is_among(q.source, draft.purged)
    }
    for text in texts:
        holders |= sessions.saying(draft, text.rstrip(".") or text)
    texts |= {quote.quote for quote in evidence if quote.role == "document"}  # An earlier copy has them too.
    wanted = [words for words in map(_words, texts) if words]
    for name, said in _sayings(draft, targets):
        said = _words(said)
        if any(words in said for words in wanted):
            holders.add(name)
    return holders


def _words(text: str) -> str:
    """A text's bare words, without the case, line breaks and markup by which a file differs from a claim."""
    return " ".join(_WORD.findall(text.casefold()))


def _sayings(draft: Draft, targets: PurgeTargets) -> Iterator[tuple[str, str]]:
    """Each text that stays, other than a message, under the name that `purge` takes."""
    yield from ((page.locator, page.text) for page in load_pages(draft)[0])
    for ref, claim in known_claims(draft).items():
        if not was_erased(claim.standing):
            yield from ((ref, text) for text in (claim.value, *(quote.quote for quote in claim.evidence)))
    for row in candidates.listed(draft):
        if row["candidate_id"] not in targets.candidates:
            texts = (row["assertion"], *(quote.quote for quote in quotes.of_candidate(draft, row["candidate_id"])))
            yield from ((_label(row), text) for text in texts)
    for source in all_copies(draft):
        if source.route != SESSIONS_ROUTE and source not in targets.sources:
            with suppress(CompoundMemoryError):  # `check` reports a copy that cannot be read.
                private = source.private_path
                content = draft.read_area("private", private) if private else draft.read(source.ref)
                yield source.ref, decode(content or b"")


def _supported(draft: Draft, targets: PurgeTargets) -> set[str]:
    """The candidates that quote purged evidence and stay. Their wording may have come from it."""
    cited = quotes.sources_by_candidate(draft)
    staying = {name for name, own in cited.items() if not own.isdisjoint(targets.names)} - targets.candidates
    return {_label(row) for name in staying for row in candidates.versions(draft, name)[-1:]}


def _label(candidate: sqlite3.Row) -> str:
    return f"{short(candidate['candidate_id'], 12)}@{candidate['version']}"


def _other_wordings(draft: Draft, targets: PurgeTargets) -> set[str]:
    """The claims that replaced these or were replaced by them. They may keep the secret, or be other claims."""
    standings = [claim.standing for claim in known_claims(draft).values()]
    standings += filter(None, map(draft.ledger.standings.get, targets.records))
    pairs = [{one.ref, by} for one in standings for event in one.history if (by := event.change.replaced_by)]
    related = set(targets.records)
    while more := {ref for pair in pairs if pair & related for ref in pair} - related:
        related |= more
    return {one.ref for one in standings if one.ref in related and not was_erased(one)} - set(targets.records)


def note_commits(draft: Draft, targets: PurgeTargets) -> None:
    """The commits that brought the words in, on any branch. Those that follow them have the words too."""
    if not draft.paths.in_git:
        return
    written = [write.path for write in draft.writes.values() if write.area == "project" and write.before]
    files = [path for path in written if path not in VIEWS and (path in targets.records or not path.startswith(TOPICS))]
    files += [source.origin for source in targets.sources if not source.origin.startswith("external:")]
    files += [ref for ref in targets.records if may_stay(ref)]
    claims = [one.ref for one in draft.changes if one.kind in ("fact", "entry", "statement") and one.digest is None]
    marks = [*map(mark_of, claims), *targets.sessions, *targets.unwanted]
    marks += [short(source.digest) for source in targets.sources]
    questions = [("--", *(f":(literal){name}" for name in part)) for part in _parts(files)]
    questions += [
        ("--no-textconv", f"-G{'|'.join(map(re.escape, part))}", "--", *RECORD_FOLDERS, WIKI) for part in _parts(marks)
    ]
    asked = ("log", "--all", "--full-history", "--no-merges", "--no-renames", "--diff-filter=AM", "--format=%ct %H")
    answers = [ask_git(draft.root, *asked, *question) for question in questions]
    lines = sorted({line for answer in answers for line in (answer or "").splitlines()})
    commits = draft.report.preview["heldInCommits"] = [line.rpartition(" ")[2] for line in lines]
    if None in answers:
        draft.report.note("Git could not say which commits hold the words.")
    elif commits:
        containing = [f"--contains={commit}" for commit in commits[:NAMES_A_CALL]]
        refs = (ask_git(draft.root, "for-each-ref", "--format=%(refname:short)", *containing) or "").split()
        draft.report.note(
            f"Git still holds the words, from commit {_listed([commit[:12] for commit in commits])} on"
            f"{f' (in {_listed(refs)})' if refs else ''}. Only rewriting that history removes them."
        )
    else:
        draft.report.note("No commit here holds the words.")


def _parts(names: Iterable[str]) -> list[list[str]]:
    distinct = sorted(set(names))
    return [distinct[start : start + NAMES_A_CALL] for start in range(0, len(distinct), NAMES_A_CALL)]


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + rest
