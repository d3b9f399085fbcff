"""What of a candidate may go to git or to a model. A source's privacy follows whatever is drawn from it."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from compound_memory.core.candidates.candidate import MODEL_METHODS, Candidate, versions_of
from compound_memory.core.candidates.extraction.prompts import REJECTIONS
from compound_memory.core.candidates.results import MINE_ONLY
from compound_memory.core.evidence.sources import PRIVATE_PREFIX, Source, document_text
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.guards.personal_data import mask
from compound_memory.core.guards.secrets import REDACTION_MARKER, redact
from compound_memory.core.store.intake_paths import has_private_name, is_private_file
from compound_memory.core.store.models import Quote
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.purged import IN_PLACE_PREFIX, candidates_behind
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import candidates, quotes, sources

if TYPE_CHECKING:
    from compound_memory.core.llm.asking import Asker

KEPT_QUOTES = 3
SHOWN_REJECTIONS = 20
REASON_CHARS = 200


def may_send(snapshot: Snapshot, ref: str) -> bool:
    """Whether a model may be shown this claim or candidate, unless the user names it. Every command asks here.

    Of what is personal, only what a model wrote itself may go back to one.
    """
    if is_personal(ref):
        return model_wrote_fact(snapshot, ref)
    if private_source(snapshot, ref):
        return False
    return ref not in _marked_personal(snapshot) or _model_wrote(snapshot, ref)


def model_wrote_fact(snapshot: Snapshot, handle: str) -> bool:
    if (fact := load_fact(snapshot, handle)) is None:
        return False
    drawn_from = candidates_behind(event.change for event in fact.standing.history)
    return any(_model_wrote(snapshot, name, fact.value) for name in drawn_from)


def is_proposed_as_personal(snapshot: Snapshot, candidate_id: str) -> bool:
    return candidate_id in _marked_personal(snapshot) or bool(private_source(snapshot, candidate_id))


def rejections_to_show(snapshot: Snapshot, asker: "Asker") -> str:
    """The part of a prompt that shows recent rejections. Empty unless the user has allowed that."""
    lines = []
    for name, reason in candidates.rejections(snapshot, SHOWN_REJECTIONS if asker.may_see_rejections else 0).items():
        candidate = versions_of(snapshot, name)[-1]
        if may_send(snapshot, name) and not candidate.is_scrap:
            shown = {"rejected": redact(candidate.assertion), "reason": reason and reason[:REASON_CHARS]}
            lines.append(json.dumps(shown, ensure_ascii=False) + "\n")
    return "".join([REJECTIONS, *lines, "\n"]) if lines else ""


def private_source(snapshot: Snapshot, candidate_id: str) -> str | None:
    """The private file that a candidate comes from. None if it has none, or if a shared document says the same.

    It is worked out from the quotes and never stored, so it holds for every version, in every state.
    """

    def load() -> dict[str, str | None]:
        cited = [(name, _private_origin(snapshot, ref)) for name, ref in quotes.documents_cited(snapshot)]
        return dict(cited) | {name: None for name, origin in cited if origin is None}

    return snapshot.memo("private candidates", load).get(candidate_id)


def open_quotes(snapshot: Snapshot, candidate: Candidate) -> list[Quote]:
    """A candidate's quotes that are from no private file."""
    every = quotes.of_candidate(snapshot, candidate.candidate_id)
    return [quote for quote in every if quote.role != "document" or not _private_origin(snapshot, quote.source)]


def shared_quotes(snapshot: Snapshot, candidate: Candidate, merged: Sequence[Candidate] = ()) -> tuple[Quote, ...]:
    """The quotes that go to git with a claim, as they go. A merge keeps all."""
    every = (quote for one in (candidate, *merged) for quote in _quotes_to_share(snapshot, one))
    masked = tuple(dict.fromkeys(_masked(snapshot, quote) for quote in every))
    return masked if merged else masked[:KEPT_QUOTES]


def shareable(snapshot: Snapshot, evidence: Sequence[Quote]) -> tuple[Quote, ...]:
    """A personal fact's quotes as they may go to git: masked, and none from a private file."""
    kept = (quote for quote in evidence if quote.role != "document" or _is_in_git(snapshot, quote))
    return tuple(_masked(snapshot, quote) for quote in kept)


def shared_claim(snapshot: Snapshot, candidate: Candidate) -> str:
    """A candidate's words as they go to git: masked, unless a person typed them or the team has them already."""
    is_typed = candidate.version > 1 or (candidate.method, candidate.said_by) == ("proposal", "human")
    was_shared = any(_is_in_git(snapshot, quote) for quote in quotes.of_candidate(snapshot, candidate.candidate_id))
    return candidate.assertion if is_typed or was_shared else mask(candidate.assertion)


def _marked_personal(snapshot: Snapshot) -> set[str]:
    def load() -> set[str]:
        own = (name for name, reason in candidates.rejections(snapshot).items() if reason == MINE_ONLY)
        return candidates.personal(snapshot).union(own)

    return snapshot.memo("personal candidates", load)


def _model_wrote(snapshot: Snapshot, candidate_id: str, words: str | None = None) -> bool:
    """Whether a model wrote the candidate, with these words if any are given, and nobody has reworded it."""
    versions = versions_of(snapshot, candidate_id)
    return len(versions) == 1 and versions[0].method in MODEL_METHODS and words in (None, versions[0].assertion)


def _quotes_to_share(snapshot: Snapshot, candidate: Candidate) -> list[Quote]:
    """The quotes that may go to git. Sharing a private claim shares its quote, unless it was reworded."""
    if candidate.version == 1 and private_source(snapshot, candidate.candidate_id):
        return quotes.of_candidate(snapshot, candidate.candidate_id)
    return open_quotes(snapshot, candidate)


def _masked(snapshot: Snapshot, quote: Quote) -> Quote:
    return quote if _is_in_git(snapshot, quote) else quote.model_copy(update={"quote": mask(quote.quote)})


def _is_in_git(snapshot: Snapshot, quote: Quote) -> bool:
    return quote.role == "document" and not _private_origin(snapshot, quote.source)


def _private_origin(snapshot: Snapshot, ref: str) -> str | None:
    """What a cited document is called, if it is private."""

    def load() -> str | None:
        if not ref.startswith(PRIVATE_PREFIX):  # Release 1.1 made shared copies of files with a private name.
            return ref.removeprefix(IN_PLACE_PREFIX) if has_private_name(ref) else None
        if (row := sources.find(snapshot, ref.removeprefix(PRIVATE_PREFIX))) is None:
            return ref
        source = Source(ref, row["origin"], row["digest"], row["route"])
        return None if _only_holds_a_secret(snapshot, source) else source.origin

    return snapshot.memo(("private origin", ref), load)


def _only_holds_a_secret(snapshot: Snapshot, source: Source) -> bool:
    """Whether a copy is private only because a secret is in it. Its rules are the team's all the same."""
    return (
        bool(REDACTION_MARKER.search(document_text(snapshot, source) or ""))
        and (snapshot.root / source.origin).is_file()
        and not is_private_file(snapshot, source.origin)
    )
