"""Having the model reword one candidate from the text around it. The result is a new version to decide on."""

import json
from contextlib import closing

from compound_memory.core.candidates.candidate import Candidate, find_candidate, proposed_scope
from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.prompts import REWORDING
from compound_memory.core.candidates.extraction.reply import FIELDS, SCOPE_FIELDS, Reported, reported_claims
from compound_memory.core.candidates.extraction.windows import passages_of
from compound_memory.core.candidates.extraction.wording import one_line
from compound_memory.core.candidates.harvest import suggested_scope, within_project
from compound_memory.core.candidates.inspection import context_of
from compound_memory.core.candidates.privacy import open_quotes, private_source, shared_claim
from compound_memory.core.candidates.proposals import require_rewordable, reword
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import events_around
from compound_memory.core.guards.personal_data import mask
from compound_memory.core.guards.secrets import redact
from compound_memory.core.llm.asking import Asker
from compound_memory.core.llm.questions import Question, malformed
from compound_memory.core.store.models import Quote
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.text.decoding import JsonObject

TURN_CHARS = 3_000
_FIELDS = {"assertion": FIELDS["assertion"], **SCOPE_FIELDS}


def reword_by_model(asker: Asker, wanted: str) -> Candidate:
    with closing(snapshot_of(asker.workspace)) as snapshot:
        old = require_rewordable(find_candidate(snapshot, wanted, exact=True))
        if origin := private_source(snapshot, old.candidate_id):
            message = f"{old.label} comes from {origin}, which is private and goes to no model. Reword it yourself."
            raise CompoundMemoryError("PRIVATE_SOURCE", message)
        lines = [json.dumps({"note": old.assertion}, ensure_ascii=False)]
        for quote in open_quotes(snapshot, old)[:1]:
            lines += [json.dumps(turn, ensure_ascii=False) for turn in _turns_around(snapshot, quote)]
    written = asker.ask_once(Question(REWORDING + redact("\n".join(lines)) + "\n", "claims", _FIELDS), _read)
    if written is None:
        raise CompoundMemoryError(
            "NO_LESSON", f"The model found nothing of lasting use in {old.label}. Reject it, or reword it yourself."
        )
    with closing(snapshot_of(asker.workspace)) as snapshot:
        suggested = within_project(snapshot, suggested_scope(snapshot.root, written.applies))
        scope = proposed_scope(snapshot, old.candidate_id) or suggested
        # A later version is shared as it stands, so it keeps personal values only where the old words would have.
        keeps_values = shared_claim(snapshot, old) != mask(old.assertion)
    text = one_line(written.assertion)
    return reword(asker.workspace, old.key, text if keeps_values else mask(text), scope=scope, method="model")


def _read(answer: list[JsonObject]) -> Reported | None:
    claims = reported_claims([{**item, "quote": ""} for item in answer[:1]])
    if claims and not claims[0].assertion.strip():
        raise malformed('its claim has no "assertion"')
    return claims[0] if claims else None


def _turns_around(snapshot: Snapshot, quote: Quote) -> list[dict[str, str]]:
    events = events_around(snapshot, quote.event_id) if quote.event_id else []
    if not events:
        turns = context_of(snapshot, quote)["turns"]
        return [{"role": turn["role"], "text": turn["before"] + turn["quote"] + turn["after"]} for turn in turns]
    around, is_past_quote = [], False
    for event in events:
        middle = quote.start if event.event_id == quote.event_id else 0 if is_past_quote else len(event.text)
        is_past_quote |= event.event_id == quote.event_id
        low, high = middle - TURN_CHARS, middle + TURN_CHARS
        spans = passages_of(Turn(event.event_id, event.role, event.text, authored=bool(event.authored)))
        near = [event.text[max(start, low) : min(end, high)] for start, end in spans if start < high and end > low]
        around.append({"role": event.role, "text": "\n[...]\n".join(near)})
    return around
