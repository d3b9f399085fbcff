"""Turning claims into pending candidates, without junk: repeats merge, and what is known or rejected stays out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from compound_memory.core.candidates.candidate import (
    MODEL_METHODS,
    OPEN,
    Candidate,
    assertion_digest,
    id_for,
    load_candidates,
    promotions,
    proposed_scope,
    versions_of,
)
from compound_memory.core.candidates.comparing import RELATIONS, refresh_links
from compound_memory.core.candidates.kept_out import is_kept_out
from compound_memory.core.candidates.known import date_of, known_claims
from compound_memory.core.candidates.known_index import KnownIndex
from compound_memory.core.claims import ClaimIndex
from compound_memory.core.facts.scopes import MAX_PATHS
from compound_memory.core.guards.content import warnings_for
from compound_memory.core.store.digests import digest
from compound_memory.core.store.models import Quote
from compound_memory.core.store.results import IntakeCounts
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import (
    Connection,
    candidate_scopes,
    candidates,
    links,
    quotes,
    repetitions,
    sessions,
)
from compound_memory.core.text.claim_key import claim_key
from compound_memory.core.text.scope import Scope, joined
from compound_memory.core.wiki.pages import load_pages

MAX_LINKS = 8
MAX_QUOTES = 20
HIGHEST_CONFIDENCE = 0.99
# A second source is good evidence, but people do repeat passing orders.
REPEAT_WEIGHT = 0.5


@dataclass(frozen=True)
class Offer:
    assertion: str
    type: str
    confidence: float
    said_by: str  # human, assistant, agent or document
    method: str
    quotes: Sequence[Quote]
    scope: str = "workspace"
    reverses: str | None = None
    applies: Scope = field(default_factory=Scope)
    # The fact or candidate that a model says it repeats, or replaces.
    same_as: str | None = None
    replaces: str | None = None
    personal: bool = False


@dataclass(frozen=True)
class Outcome:
    result: str  # new, repeat, known, echo, purged, or the state of the decided candidate that it repeats
    ref: str | None = None


class Collector:
    """Turns offered claims into candidates and links them, inside the caller's transaction."""

    def __init__(self, snapshot: Snapshot, connection: Connection) -> None:
        self.snapshot = snapshot
        self.connection = connection
        self.created: list[str] = []
        self.repeats = 0
        self.dropped = 0
        self.faults: list[str] = []  # of the parts of scopes that were left out
        refresh_links(snapshot, connection)

    def offer(self, offer: Offer) -> Outcome:
        key = claim_key(offer.assertion)
        named = offer.same_as if offer.same_as and self.snapshot.ledger.state_of(offer.same_as) == "active" else None
        if known := named or self._known.worded(key):
            self._note_said_again(known, offer.quotes)
            return self._drop(Outcome("known", known))
        if offer.said_by == "assistant" and self._is_echo(offer, key):
            return self._drop(Outcome("echo"))
        named_earlier = self._latest(offer.same_as)
        fragment = named_earlier if named_earlier and self._is_outdone(named_earlier, offer) else None
        if earlier := (self._model_over(fragment) if fragment else named_earlier) or self._worded(key):
            if earlier.state not in OPEN:
                for ref in promotions(self.snapshot).get(earlier.key, {}).values():
                    self._note_said_again(ref, offer.quotes)
                return self._drop(Outcome(earlier.state, earlier.candidate_id))
            self._support(earlier, offer)
            self._fold_same_words(earlier.candidate_id, offer)
            return Outcome("repeat", earlier.candidate_id)
        if id_for(key) in self.snapshot.purged or sessions.has_tombstone(self.connection, id_for(key)):
            return self._drop(Outcome("purged"))
        if is_kept_out(self.snapshot, id_for(key), offer.quotes):
            return self._drop(Outcome("purged"))
        candidate = Candidate(
            candidate_id=id_for(key),
            version=1,
            state="pending",
            type=offer.type,
            claim=digest(key),
            digest=assertion_digest(offer.assertion),
            confidence=offer.confidence,
            said_by=offer.said_by,
            scope=offer.scope,
            method=offer.method,
            warning_names=" ".join(warnings_for(offer.assertion)),
            group_id="",
            created_at=self.snapshot.now,
            turns=0,
            assertion=offer.assertion,
        )
        self._add_quotes(candidate.candidate_id, offer.quotes)
        self._widen_scope(candidate.candidate_id, offer.applies)
        if offer.personal:
            candidates.set_personal(self.connection, candidate.candidate_id)
        replaces = offer.replaces or (self._reversed(offer.reverses) if offer.reverses else None)
        for _, relation, ref in self.insert(candidate, replaces):
            if relation == "repeats" and ref in self.snapshot.ledger.standings:
                self._note_said_again(ref, offer.quotes)
        self._fold_same_words(candidate.candidate_id, offer)
        if fragment and (claim := self._latest(candidate.candidate_id)):
            self._fold(fragment, claim)
        self.created.append(candidate.candidate_id)
        return Outcome("new", candidate.candidate_id)

    def insert(self, candidate: Candidate, replaces: str | None = None) -> list[links.Link]:
        """Store a version, linked to what it repeats, contradicts, resembles or takes back."""
        own = candidate.candidate_id
        related = [
            (ref, RELATIONS[relation])
            for ref, relation in self._index.related(candidate.assertion)
            if ref not in (own, replaces)
        ]
        found: list[links.Link] = []
        group = own
        for relation in RELATIONS.values():
            for ref in [ref for ref, kind in related if kind == relation][:MAX_LINKS]:
                other = self._latest(ref)
                if other and other.is_scrap and candidate.method in MODEL_METHODS and relation != "repeats":
                    continue  # A piece of chat is no rival to a model's reading of it.
                found.append((own, relation, ref))
                if other is None or other.state not in OPEN:
                    continue
                if relation == "conflicts":
                    found.append((ref, relation, own))
                    if self._said_later(own, ref) and not self._is_older(own, ref):
                        found.append((own, "supersedes", ref))
                elif relation == "repeats" and group == own and other.scope == candidate.scope:
                    group = other.group_id
                    if self._sources(own) - self._sources(ref):
                        self._raise_confidence(other, candidate.confidence)
        if replaces and replaces != own:
            found += [(own, "conflicts", replaces), (replaces, "conflicts", own)]
            if not self._is_older(own, replaces):
                found.append((own, "supersedes", replaces))
            elif quotes.last_said(self.connection, replaces):
                found.append((replaces, "supersedes", own))
        candidates.add(self.connection, candidate._replace(group_id=group))
        links.add(self.connection, found)
        self._index.add(own, candidate.assertion)
        return found

    def relate(self, one: str, other: str, kind: str) -> None:
        """Take a model's word that two claims are a "duplicate" or a "contradiction", where either is a candidate."""
        first, second = self._latest(one), self._latest(other)
        if first is None:
            if second:
                self.relate(other, one, kind)
        elif kind == "contradiction":
            links.add(self.connection, [(one, "conflicts", other), (other, "conflicts", one)])
            for newer, older in ((one, other), (other, one)):
                if quotes.last_said(self.connection, newer).get(newer, "") > date_of(self.snapshot, older):
                    links.add(self.connection, [(newer, "supersedes", older)])
        elif second is None:
            links.add(self.connection, [(one, "repeats", other)])
            self._note_said_again(other, quotes.of_candidate(self.connection, one))
        elif first.scope == second.scope:
            candidates.regroup(self.connection, second.group_id, first.group_id)
            links.remove_between(self.connection, one, other)

    def counts(self) -> IntakeCounts:
        return {"candidates": len(self.created), "repeats": self.repeats, "alreadyKnown": self.dropped}

    def model_counts(self) -> dict[str, int]:
        counts = {"candidates": len(self.created), "repeats": self.repeats, "alreadyKnown": self.dropped}
        return counts | {"faults": len(self.faults)}

    def _drop(self, outcome: Outcome) -> Outcome:
        self.dropped += 1
        return outcome

    def _support(self, candidate: Candidate, offer: Offer) -> None:
        """Add a repeat's quotes. Only a new, verified source that is not the assistant raises confidence."""
        before = self._sources(candidate.candidate_id)
        self.repeats += self._add_quotes(candidate.candidate_id, offer.quotes) > 0
        if self._sources(candidate.candidate_id) - before:
            self._raise_confidence(candidate, offer.confidence)
        if candidate.version == 1:  # After that, a reviewer has had a hand in it.
            self._widen_scope(candidate.candidate_id, offer.applies)
        if candidate.is_scrap and offer.method in (*MODEL_METHODS, "label"):  # These very words are meant: no lead.
            candidates.set_method(self.connection, candidate.candidate_id, candidate.version, offer.method)
            self._raise_confidence(candidate, offer.confidence)

    def _widen_scope(self, candidate_id: str, more: Scope) -> None:
        if more:
            scope = proposed_scope(self.connection, candidate_id)
            wider = joined([scope, more]).changed({"when": scope.when or more.when})
            candidate_scopes.put(self.connection, candidate_id, wider.cut_to(MAX_PATHS))

    def _note_said_again(self, ref: str, said: Sequence[Quote]) -> None:
        if said and said[0].role == "assistant":
            return  # The person's quote after it is only an approval.
        for quote in said:
            if quote.role == "human" and quote.event_id:
                repetitions.add(self.connection, ref, quote.event_id)

    def _fold_same_words(self, candidate_id: str, offer: Offer) -> None:
        """The labelled line that a model quotes goes under the model's claim."""
        if offer.method not in MODEL_METHODS or not (claim := self._latest(candidate_id)):
            return
        sharing = [self._latest(other) for other in quotes.overlapping(self.connection, offer.quotes[0])]
        labels = [one for one in sharing if one and (one.method, one.state, one.version) == ("label", "pending", 1)]
        # Each label is a claim that a person meant, so one claim of a model cannot stand for several.
        if len(labels) == 1:
            self._fold(labels[0], claim)

    def _fold(self, other: Candidate, claim: Candidate) -> None:
        if other.group_id != claim.group_id and not self._model_over(other):
            candidates.regroup(self.connection, other.group_id, claim.group_id)
            links.remove_between(self.connection, other.candidate_id, claim.candidate_id)

    def _is_outdone(self, earlier: Candidate, offer: Offer) -> bool:
        """Whether a model has said in full what a labelled line says, and nobody has touched."""
        is_bare_label = (earlier.method, earlier.state, earlier.version) == ("label", "pending", 1)
        same_words = earlier.candidate_id in quotes.overlapping(self.connection, offer.quotes[0])
        return is_bare_label and (same_words or len(offer.assertion) > len(earlier.assertion))

    def _model_over(self, candidate: Candidate) -> Candidate | None:
        """The model's claim that it is folded under."""
        group = candidates.in_group(self.connection, candidate.group_id)
        return next((self._latest(row["candidate_id"]) for row in group if row["method"] in MODEL_METHODS), None)

    def _latest(self, candidate_id: str | None) -> Candidate | None:
        return next(reversed(versions_of(self.snapshot, candidate_id)), None) if candidate_id else None

    def _raise_confidence(self, candidate: Candidate, support: float) -> None:
        low, high = sorted((candidate.confidence, support))
        raised = max(
            candidate.confidence, min(HIGHEST_CONFIDENCE, round(1 - (1 - high) * (1 - REPEAT_WEIGHT * low), 2))
        )
        candidates.set_confidence(self.connection, candidate.candidate_id, candidate.version, raised)

    def _add_quotes(self, candidate_id: str, offered: Sequence[Quote]) -> int:
        before = self.connection.total_changes
        for quote in offered:
            if quotes.count(self.connection, candidate_id, quote.source) < MAX_QUOTES:
                quotes.add(self.connection, candidate_id, quote)
        return self.connection.total_changes - before

    def _sources(self, candidate_id: str) -> set[str]:
        return quotes.supporting_sources(self.connection, candidate_id)

    def _said_later(self, own: str, other: str) -> bool:
        """Whether `own` was said after `other`: they share a session, and claims are offered in order."""
        return any(source.startswith("session_") for source in self._sources(own) & self._sources(other))

    def _is_older(self, own: str, other: str) -> bool:
        """Whether `own` is known to have been said before `other`, as in a backfill, which reads the newest first."""
        said = quotes.last_said(self.connection, own).get(own)
        return said is not None and said < date_of(self.snapshot, other)

    def _reversed(self, assertion: str) -> str | None:
        key = claim_key(assertion)
        earlier = self._worded(key)
        return self._known.worded(key) or (earlier.candidate_id if earlier else None)

    def _worded(self, key: str) -> Candidate | None:
        versions = load_candidates(self.snapshot, candidates.once_worded(self.connection, digest(key)))
        return versions[-1] if versions else None

    def _is_echo(self, offer: Offer, key: str) -> bool:
        """Whether the assistant says back what a pack could have told it, now or before a fact was retired."""
        if offer.method in MODEL_METHODS:  # It was shown memory, but its rewording must not pass an echo off as news.
            said, echoes = [offer.assertion, offer.quotes[0].quote], {"duplicate"}
        else:
            said, echoes = [offer.assertion], {"duplicate", "similar"}
        related = {relation for words in said for _, relation in self._all_known.related(words)}
        return bool(related & echoes) or key in self._wiki_words

    @cached_property
    def _known(self) -> KnownIndex:
        return KnownIndex(self.snapshot, keep=True)

    @cached_property
    def _all_known(self) -> ClaimIndex:
        index = ClaimIndex()
        for ref, claim in known_claims(self.snapshot).items():
            index.add(ref, claim.comparable)
        return index

    @cached_property
    def _wiki_words(self) -> str:
        return "\n".join(claim_key(page.text) for page in load_pages(self.snapshot)[0])

    @cached_property
    def _index(self) -> ClaimIndex:
        # Older candidates met this memory in `refresh_links`, and each new one meets it here.
        index = ClaimIndex(self._known)
        for row in candidates.in_states(self.connection, (*OPEN, "rejected")):
            index.add(row["candidate_id"], row["assertion"])
        return index
