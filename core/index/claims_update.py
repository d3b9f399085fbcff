"""Brings the index of claims up to date. Only the claims that changed are loaded, screened and compared."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing

from compound_memory.core.candidates.changed_rules import CHANGED_RULE, DELETED_RULE
from compound_memory.core.candidates.disputes import Pair, rivalries_among, sides_of
from compound_memory.core.candidates.known import KINDS, Known, known_claim
from compound_memory.core.claims import related_pairs
from compound_memory.core.entries.entries import load_entry
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.index.comparing import COMPARED, NEIGHBOURS, Compared, pairs_of
from compound_memory.core.index.curated import assume_rivals, entry_document, fact_document, user_document
from compound_memory.core.index.document import Document
from compound_memory.core.index.doubts import DOUBTS, doubted, judge_claims, published_edits
from compound_memory.core.index.indexing import Refresh
from compound_memory.core.index.scan import USER_FILES, user_file
from compound_memory.core.index.screening import objection
from compound_memory.core.index.sections import with_scope
from compound_memory.core.index.states import State
from compound_memory.core.index.tables import EDITED_FILES, FOR_PAGES, GUIDANCE, PURGES, RIVALS, SCOPE_RECEIPTS, Tables
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import Standing
from compound_memory.core.store.models import SCOPE_PREFIX
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.purged import purges
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope
from compound_memory.core.text.terms import Analyzer


def update_claims(index: Tables, snapshot: Snapshot, state: State, only: Callable[[Scope], bool] | None = None) -> None:
    """With `only`, the facts are just those that have such a scope."""
    standings, digests = snapshot.ledger.standings, state.digests

    def stamp_of(standing: Standing | None) -> str:
        events = standing.history if standing else ()
        return " ".join(f"{event.receipt_id} {digests.get(event.change.path or '')}" for event in events)

    stamps = {ref: stamp_of(standing) for ref, standing in standings.items() if standing.kind in KINDS}
    scoped = _scope_givers(snapshot)
    if only:
        wanted = {ref for ref in scoped if only(scope_of(snapshot, ref))}
        stamps = {ref: stamp for ref, stamp in stamps.items() if ref in wanted or standings[ref].kind == "entry"}
    claims, pairs = _compare(index, snapshot, stamps)
    rivalries = rivalries_among(snapshot, claims, pairs)
    rivals, twins = (
        {ref: sorted({claims[other].locator for other in others}) for ref, others in sides.items()}
        for sides in (sides_of(snapshot, rivalries, opposed=True), sides_of(snapshot, rivalries, opposed=False))
    )
    assume_rivals(snapshot, rivals)
    judged = judge_claims(index, snapshot, state, {ref: stamps[ref] for ref in claims})
    edits = published_edits(snapshot)
    doubts = {ref: one.doubt for ref, one in judged.items() if one.doubt} | dict.fromkeys(edits.deleted, CHANGED_RULE)
    dismissed = sorted(
        one.ref
        for one in snapshot.ledger.of_kind("dismissal")
        if one.state == "active" and one.last_meta.get("kind") == "stale-code"
    )
    sources = {
        f"user:{name}": ascii(digests.get(os.path.abspath(user_file(snapshot.workspace.home, name))))
        for name in USER_FILES
    }
    for ref, stamp in stamps.items():
        if standings[ref].kind != "statement":
            givers = [stamp_of(standings[giver]) for giver in scoped.get(ref, ())]
            verdicts = [rivals.get(ref), twins.get(ref), doubts.get(ref), dismissed]
            sources[ref] = short(digest(f"{stamp} {givers} {verdicts}"))

    def load(source: str) -> Iterable[Document]:
        if source not in stamps:
            return filter(None, [user_document(snapshot, source.removeprefix("user:"))])
        doubt = doubts.get(source)
        if fact := load_fact(snapshot, source):
            scope = scope_of(snapshot, source) if source in scoped else Scope()
            document = with_scope(fact_document(snapshot, fact), scope, snapshot.root)
            # An edit that nobody has approved does not turn an approved check off.
            if doubt == CHANGED_RULE and (scope.forbid_command or scope.forbid_text or scope.require_run):
                document.extra["onlyAsCheck"], doubt = True, DELETED_RULE
            if fact.anchors and dismissed:
                document.extra["dismissed"] = dismissed
        elif entry := load_entry(snapshot, source):
            document = entry_document(snapshot, entry)
        else:
            return []
        if known := source in claims and known_claim(snapshot, source):
            document.extra["origins"] = _origins(snapshot, known)
            document.extra["sameAs"] = twins.get(source, [])
        return [doubted(document, doubt)]

    others = [stamp_of(standing) for standing in standings.values() if standing.kind in ("page", "source")]
    topics = digest(ascii([stamps, rivals, doubts]))
    notes = {
        COMPARED: json.dumps([claims, pairs]),
        DOUBTS: json.dumps(judged),
        EDITED_FILES: ", ".join(edits.by_file()),
        GUIDANCE: _guidance(snapshot),
        PURGES: purges_in(snapshot),
        RIVALS: json.dumps(rivals),
        SCOPE_RECEIPTS: json.dumps(
            {ref: [name for one in givers for name in standings[one].receipt_ids] for ref, givers in scoped.items()}
        ),
        # What pages are judged by; what topic pages also are, which hold statements and cite facts; and a count.
        FOR_PAGES: f"{digest(ascii([digests.get(SETTINGS), others]))} {topics} {len(others)}",
    }
    refresh = Refresh(sources, load, notes)
    while not refresh(index):
        continue


def purges_in(snapshot: Snapshot) -> str:
    return " ".join(map(short, purges(snapshot.ledger)))


def _compare(index: Tables, snapshot: Snapshot, stamps: Mapping[str, str]) -> tuple[dict[str, Compared], list[Pair]]:
    """The active claims, and the pairs of them that repeat or contradict each other."""
    earlier, earlier_pairs = json.loads(index.note(COMPARED) or "[{}, []]")
    claims = {ref: Compared(*claim) for ref, claim in earlier.items() if claim[0] == stamps.get(ref)}
    pairs: list[Pair] = [(one, other, kind) for one, other, kind in earlier_pairs if one in claims and other in claims]
    active = (ref for ref in stamps if ref not in claims and snapshot.ledger.state_of(ref) == "active")
    changed = [known for ref in active if (known := known_claim(snapshot, ref))]
    with closing(Analyzer()) as analyzer:
        for known, terms in zip(changed, analyzer.terms([known.comparable for known in changed]), strict=True):
            claims[known.ref] = Compared(stamps[known.ref], known.comparable, f" {terms} ", known.locator)
    if len(claims) <= NEIGHBOURS * (len(changed) + 1):
        return claims, related_pairs({ref: claim.text for ref, claim in claims.items()})
    for known in changed:
        pairs += pairs_of(known.ref, claims)
    return claims, sorted(set(pairs))


def _origins(snapshot: Snapshot, claim: Known) -> list[tuple[str, str]]:
    if not any(quote.role == "document" for quote in claim.evidence):
        return []
    from compound_memory.core.evidence.preserved_rules import rule_origins  # It loads every transcript's reader.

    return rule_origins(snapshot, claim.value, claim.evidence)


def _scope_givers(snapshot: Snapshot) -> dict[str, list[str]]:
    """For each fact, the scopes that it may have: its own, and those of the facts that it replaced."""
    givers: dict[str, list[str]] = {}
    for scope in snapshot.ledger.of_kind("scope"):
        handle = scope.ref.removeprefix(SCOPE_PREFIX)
        while (fact := snapshot.ledger.standings.get(handle)) and scope.ref not in givers.get(handle, ()):
            givers.setdefault(handle, []).append(scope.ref)
            handle = fact.latest.change.replaced_by or ""
    return givers


def _guidance(snapshot: Snapshot) -> str:
    """The operator's lines: each one's locator, its text, and why it is withheld if it is."""
    lines = [" ".join(line.split()) for line in snapshot.settings.context.guidance]
    judged = [(f"guidance:settings-{number}", line, objection(line)) for number, line in enumerate(lines, 1) if line]
    return json.dumps([[locator, "" if reason else line, reason] for locator, line, reason in judged])
