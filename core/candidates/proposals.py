"""Candidates that a person or an agent proposes or rewords. They are private, so nothing is confirmed."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta

from compound_memory.core.candidates.candidate import OPEN, Candidate, assertion_digest, find_candidate
from compound_memory.core.candidates.collector import Collector, Offer
from compound_memory.core.candidates.extraction.claim import MAX_ASSERTION_CHARS
from compound_memory.core.candidates.results import CANDIDATE_SCOPES, CANDIDATE_TYPES, Proposal
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import quote_of
from compound_memory.core.facts.scopes import checked_scope
from compound_memory.core.guards.content import warnings_for
from compound_memory.core.guards.screening import one_line
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest, timestamp
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.models import Quote
from compound_memory.core.store.tables import (
    Connection,
    Reader,
    Writer,
    candidate_scopes,
    candidates,
    habits,
    links,
    marks,
    quotes,
    sessions,
)
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.scope import Scope, ScopeChange

PROPOSAL = "proposal"  # the source of a quote that no transcript has confirmed yet
MAX_QUOTE = 2000
AGENT_PROPOSALS_AN_HOUR = 300
SEARCHED_EVENTS = 5000
CONFIDENCE = {"human": 0.9, "agent": 0.6}

_MESSAGES = {
    "new": "It is pending until a person reviews it.",
    "repeat": "The same candidate is already waiting for review.",
    "known": "Memory already holds this.",
}


def propose(
    workspace: Workspace,
    text: str,
    *,
    type: str = "decision",
    scope: str = "workspace",
    quote: str | None = None,
    by_agent: bool = False,
    applies: ScopeChange | None = None,
) -> Proposal:
    """Make a pending candidate. `quote` is the words that support it, which a synced transcript can verify."""
    for value, allowed, name in ((type, CANDIDATE_TYPES, "type"), (scope, CANDIDATE_SCOPES, "scope")):
        if value not in allowed:
            raise CompoundMemoryError("INVALID_PROPOSAL", f"The {name} is one of: {', '.join(allowed)}.")
    if by_agent and not (quote or "").strip():
        raise CompoundMemoryError("EMPTY_TEXT", "The quote is empty. Copy the words that support the candidate.")
    assertion, said_by = _assertion(text), "agent" if by_agent or workspace.agent else "human"
    words = redact(one_line(quote, MAX_QUOTE, "The quote")) if quote else assertion
    evidence = Quote(source=PROPOSAL, role=said_by, quote=words, end=len(words), verified=False)
    checked = checked_scope(workspace.root, Scope.from_json(applies or {}))
    with writing_catalog(workspace) as (snapshot, connection):
        if by_agent:
            _check_rate(workspace, connection)
        offer = Offer(assertion, type, CONFIDENCE[said_by], said_by, PROPOSAL, [evidence], scope, applies=checked)
        outcome = Collector(snapshot, connection).offer(offer)
        candidate = None if outcome.result in ("known", "purged") else find_candidate(snapshot, outcome.ref or "")
        if candidate and quote:
            verify_proposals(connection, sessions.last_position(connection) - SEARCHED_EVENTS, candidate.candidate_id)
    return {
        "schemaVersion": "compound-memory.proposal.v1",
        "status": "ok",
        "outcome": outcome.result,
        "message": _MESSAGES.get(outcome.result, f"This candidate was already {outcome.result}."),
        "duplicate": outcome.result != "new",
        "candidateId": candidate.candidate_id if candidate else None,
        "version": candidate.version if candidate else None,
        "state": candidate.state if candidate else None,
        "knownAs": None if candidate else outcome.ref,
    }


def reword(
    workspace: Workspace, wanted: str, text: str, *, scope: Scope | None = None, method: str | None = None
) -> Candidate:
    """Make the next version of a candidate, pending, with the same evidence."""
    assertion = _assertion(text)
    with writing_catalog(workspace) as (snapshot, connection):
        old = require_rewordable(find_candidate(snapshot, wanted, exact=True))
        if scope is not None:
            candidate_scopes.put(connection, old.candidate_id, scope)
        if assertion == old.assertion and not old.invalid:
            return old
        collector = Collector(snapshot, connection)
        candidates.supersede(connection, old.candidate_id)
        marks.remove(connection, old.candidate_id)
        links.remove_for_wording(connection, old.candidate_id)
        collector.insert(
            old._replace(
                version=old.version + 1,
                state="pending",
                turns=0,
                method=method or old.method,
                assertion=assertion,
                claim=digest(claim_key(assertion)),
                digest=assertion_digest(assertion),
                warning_names=" ".join(warnings_for(assertion)),
            )
        )
        return find_candidate(snapshot, old.candidate_id)


def require_rewordable(candidate: Candidate) -> Candidate:
    if candidate.state not in (*OPEN, "accepted"):
        message = f"{candidate.label} is {candidate.state}. Propose a new candidate."
        raise CompoundMemoryError("ILLEGAL_TRANSITION", message)
    return candidate


def verify_proposals(connection: Connection, first_position: int, candidate_id: str | None = None) -> None:
    """Link each unverified quote to a message, from `first_position` on, that holds its words."""
    for number, quote in quotes.from_source(connection, PROPOSAL, candidate_id).items():
        words = quote.split()
        pattern = re.compile(r"\s+".join(map(re.escape, words)))
        for event in sessions.events_holding(connection, max(words, key=len), first_position):
            if found := pattern.search(event.text):
                quotes.replace(connection, number, quote_of(event, *found.span()))
                break


def _assertion(text: str) -> str:
    assertion = one_line(redact(text), MAX_ASSERTION_CHARS, "The candidate")
    if not claim_key(assertion):
        raise CompoundMemoryError("EMPTY_TEXT", "The candidate has no words. Give some.")
    return assertion


def _check_rate(workspace: Workspace, connection: Connection) -> None:
    since = timestamp(workspace.clock() - timedelta(hours=1))
    if candidates.pending_from_agents(connection, since) >= AGENT_PROPOSALS_AN_HOUR:
        raise CompoundMemoryError(
            "RATE_LIMITED",
            f"The rate limit is reached: {AGENT_PROPOSALS_AN_HOUR} proposals in the last hour. Try later.",
        )


def resting_on(db: Reader, sources: Collection[str]) -> set[str]:
    """The candidates that have no other evidence."""
    cited = quotes.sources_by_candidate(db).items()
    return {name for name, own in cited if not own.isdisjoint(sources) and own <= {*sources, PROPOSAL}}


def forget_candidates(db: Writer, candidate_ids: Iterable[str]) -> None:
    for candidate_id in sorted(candidate_ids):
        candidates.remove(db, candidate_id)
        habits.remove_quoted_by(db, candidate_id)
        quotes.remove_candidate(db, candidate_id)
        links.remove_candidate(db, candidate_id)
        candidate_scopes.remove_candidate(db, candidate_id)
        marks.remove(db, candidate_id)
        marks.remove_shown(db, candidate_id)
