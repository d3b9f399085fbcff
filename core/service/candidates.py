"""Making, reading and deciding candidates."""

from collections.abc import Sequence
from threading import Event
from typing import Unpack

from compound_memory.core.candidates.candidate import Candidate
from compound_memory.core.candidates.decisions import Decision, plan_decisions
from compound_memory.core.candidates.inspection import show_candidate
from compound_memory.core.candidates.proposals import propose, reword
from compound_memory.core.candidates.queue import add_missing, list_candidates
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import (
    CandidateVersion,
    DecisionOptions,
    Extraction,
    ExtractorStatus,
    ListedCandidate,
    Listing,
    Progress,
    Proposal,
    ShownCandidate,
)
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.operation import Operation
from compound_memory.core.text.scope import ScopeChange


class Candidates(Area):
    def listed(
        self, state: str | None = None, *, limit: int | None = None, reveal: bool = False, set_up: bool = True
    ) -> Listing[ListedCandidate]:
        """List candidates. Their text comes only with `reveal`."""
        with self._reading(set_up=set_up) as snapshot:
            return list_candidates(snapshot, state, limit, reveal)

    def show(self, wanted: str) -> ShownCandidate:
        with self._reading() as snapshot:
            shown = show_candidate(snapshot, wanted)
            add_missing(snapshot, [shown])
            return shown

    def extract(
        self,
        sources: Sequence[str] = (),
        *,
        using: str | None = None,
        command: str | None = None,
        timeout: float | None = None,
        max_calls: int | None = None,
        offline: bool = False,
        dry_run: bool = False,
        progress: Progress = lambda done, total, label: None,
        stop: Event | None = None,
    ) -> Extraction:
        """Draw candidates. `using` names a preset, and is consent for this run. `stop` ends it, keeping all so far."""
        # The extractors are slow to import.
        from compound_memory.core.intake.extracting import extract_candidates, extraction_cost
        from compound_memory.core.llm.asking import choose_model

        with self._reading() as snapshot:
            asker = None
            if not offline:
                asker = choose_model(
                    snapshot, named=using, command=command, timeout=timeout, max_calls=max_calls, own_command=True
                )
            if dry_run:
                return extraction_cost(snapshot, sources, asker, offline=offline)
        if asker and stop:
            asker.stop = stop
        with plain_errors():
            return extract_candidates(self._workspace, sources, asker, progress)

    def extractor(self) -> ExtractorStatus:
        from compound_memory.core.intake.extractor import extractor_status

        with self._reading(set_up=False) as snapshot:
            return extractor_status(snapshot)

    def reword_by_model(self, key: str, *, using: str | None = None, stop: Event | None = None) -> CandidateVersion:
        from compound_memory.core.candidates.model_rewording import reword_by_model
        from compound_memory.core.intake.whole_databases import cut_down_now
        from compound_memory.core.llm.asking import require_model

        with self._reading() as snapshot:
            asker = require_model(snapshot, named=using)
        with plain_errors(), asker.stoppable(stop):
            cut_down_now(self._workspace)
            return _version(reword_by_model(asker, key))

    def propose(
        self,
        claim: str,
        *,
        type: str = "decision",
        scope: str = "workspace",
        quote: str | None = None,
        applies: ScopeChange | None = None,
    ) -> Proposal:
        try:
            with plain_errors():
                return propose(self._workspace, claim, type=type, scope=scope, quote=quote, applies=applies)
        except CompoundMemoryError as error:
            if error.code != "READ_ONLY":
                raise
            advice = "In an agent's sandbox, leave the permissions alone and use the memory_propose tool."
            raise CompoundMemoryError(error.code, f"{error.message} {advice}") from None

    def edit(self, key: str, text: str) -> CandidateVersion:
        return _version(reword(self._workspace, key, text))

    def decide(
        self,
        action: str,
        keys: Sequence[str],
        *,
        reason: str | None = None,
        in_bulk: bool = False,
        **options: Unpack[DecisionOptions],
    ) -> Operation:
        """Decide on candidates. Each key is an exact ID@VERSION."""
        decisions = [Decision.parse({**options, "action": action, "candidate": key}, "The decision") for key in keys]
        return self._operation("plan_decisions", reason, plan_decisions, decisions, in_bulk)


def _version(candidate: Candidate) -> CandidateVersion:
    return {
        "schemaVersion": "compound-memory.proposal.v1",
        "status": "ok",
        "candidateId": candidate.candidate_id,
        "version": candidate.version,
        "state": candidate.state,
    }
