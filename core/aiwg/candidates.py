"""Adopting the candidates of AIWG's catalog into the private one. They keep their ids, versions and states."""

from collections import Counter

from compound_memory.core.aiwg.catalog import CATALOG, Found, read_catalog
from compound_memory.core.aiwg.sources import keep_out_of_git
from compound_memory.core.candidates.candidate import OPEN, Candidate, assertion_digest
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sources import tombstones
from compound_memory.core.guards.content import warnings_for
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.paths import inside
from compound_memory.core.store.tables import candidates, links, quotes
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.visible import counted

METHOD = "aiwg"


def adopt_candidates(draft: Draft) -> None:
    try:
        path = inside(draft.root, CATALOG)
        if not path.is_file():
            return
        keep_out_of_git(draft, CATALOG, "it holds transcripts")
        found, unreadable = read_catalog(path)
    except CompoundMemoryError as error:
        draft.report.note(f"No candidate was adopted from {CATALOG}. {error.message}")
        return
    if unreadable:
        draft.report.note(f"Left in {CATALOG}: {counted(unreadable, 'row')} with no valid candidate.")
    ours = {(row["candidate_id"], row["version"]): row for row in candidates.listed(draft)}
    latest = {item.candidate.candidate_id: item.candidate.version for item in found}
    adopted, buried = Counter[str](), tombstones(draft)
    for item in found:
        theirs = item.candidate
        # Only the latest version can be decided, so an open one before it would wait for ever.
        outdated = theirs.version < latest[theirs.candidate_id] and theirs.review_state in OPEN
        state = "superseded" if outdated else theirs.review_state
        own = ours.get((theirs.candidate_id, theirs.version))
        kept = [quote for quote in item.quotes if quote.source not in buried]
        if own is None and (kept or not item.quotes):
            _insert(draft, Found(theirs, kept), state)
            adopted[state] += 1
        elif own and own["method"] == METHOD and own["state"] not in (state, "superseded") and not own["turns"]:
            # AIWG decided it since, and nobody here has.
            candidates.set_state(draft, theirs.candidate_id, theirs.version, state, turns=0)
            adopted[state] += 1
    if adopted:
        links.forget_compared(draft)  # The newcomers have met no fact yet.
        states = ", ".join(f"{count:,} {state}" for state, count in sorted(adopted.items()))
        draft.report.show("adopt candidates", CATALOG, note=f"{states}; they stay private")


def _insert(draft: Draft, item: Found, state: str) -> None:
    theirs, assertion = item.candidate, redact(item.candidate.assertion)
    candidate = Candidate(
        candidate_id=theirs.candidate_id,
        version=theirs.version,
        state=state,
        type=theirs.type,
        claim=digest(claim_key(assertion)),
        digest=assertion_digest(assertion),
        confidence=theirs.confidence,
        said_by="human" if any(quote.role == "human" for quote in item.quotes) else "assistant",
        scope="workspace",
        method=METHOD,
        warning_names=" ".join(warnings_for(assertion)),
        group_id=theirs.candidate_id,
        created_at=theirs.created_at,
        turns=0,
        assertion=assertion,
    )
    candidates.add(draft, candidate)
    for quote in item.quotes:
        quotes.add(draft, theirs.candidate_id, quote)
    for relation, targets in (("conflicts", theirs.conflicts_with), ("supersedes", theirs.supersedes)):
        links.add(draft, [(theirs.candidate_id, relation, redact(target)) for target in targets])
    if assertion != theirs.assertion:
        draft.report.note(f"{candidate.label} held a secret, which is redacted. Revoke it where it was issued.")
