"""After a backfill, the model compares the claims that it wrote with each other and with memory.

Each call saw only a part of what there is now. Repeats become one row, and rivals are linked.
"""

import math
from contextlib import closing

from compound_memory.core.candidates.candidate import MODEL_METHODS, OPEN, in_states
from compound_memory.core.candidates.collector import Collector
from compound_memory.core.candidates.wordings import waiting_wordings, wording_id, wordings
from compound_memory.core.checks.audit import WAITING, ClaimList, claim_lists
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.asking import Asker
from compound_memory.core.llm.failures import OF_THE_INPUT
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.purged import purge_mark
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import asked, quotes, sessions, verdicts

FEWEST_SESSIONS = 2  # One session's claims were written with the others in view.
TYPICAL_CHARS = 600  # of the claims that a session gives


def audit_prompt_sizes(snapshot: Snapshot, asker: Asker, unread: int) -> list[int]:
    """The characters of each call, with a guess at the claims that `unread` sessions will add."""
    sizes = [len(one.question.prompt) for one in _lists(snapshot, asker, FEWEST_SESSIONS - unread)[0]]
    if not unread or (unread < FEWEST_SESSIONS and not sizes) or asker.command is not None:
        return sizes
    total = sum(sizes) + unread * TYPICAL_CHARS
    return [total] if total <= _room(asker) else [_room(asker)] * math.ceil(2 * total / _room(asker))


def audit_queue(asker: Asker, fewest: int) -> bool:
    """Make one call, if the claims of at least `fewest` sessions have had none, and say whether it was made."""
    with asker.turn():
        with closing(snapshot_of(asker.workspace)) as snapshot:
            (lists, refs), mark, attempt = _lists(snapshot, asker, fewest), purge_mark(snapshot), _attempt(snapshot)
        if not lists:
            return False
        asker.stop_if_spent()
        try:
            found = asker.ask(lists[0].question, lists[0].read)
        except CompoundMemoryError as error:
            if error.code in OF_THE_INPUT:
                with writing_catalog(asker.workspace) as (_, connection):
                    asked.add(connection, attempt)
            raise
        with writing_catalog(asker.workspace) as (snapshot, connection):
            if purge_mark(snapshot) == mark:
                collector, now = Collector(snapshot, connection), _texts(snapshot)
                for one, other, kind in found:
                    if all(wording_id(refs[name], now.get(refs[name], "")) == name for name in (one, other)):
                        collector.relate(refs[one], refs[other], kind)  # Neither was decided or reworded meanwhile.
                verdicts.add(connection, lists[0].shown[: lists[0].new], ())
    return True


def _lists(snapshot: Snapshot, asker: Asker, fewest: int) -> tuple[list[ClaimList], dict[str, str]]:
    """The lists that are due, and the ref of each wording. A user's own command is promised only turns to read."""
    if asker.command is not None or asked.has(snapshot, _attempt(snapshot)):
        return [], {}
    texts, audited = _texts(snapshot), verdicts.audited(snapshot)
    written = [one.candidate_id for one in in_states(snapshot, *OPEN) if one.method in MODEL_METHODS]
    new = [ref for ref in written if ref in texts and wording_id(ref, texts[ref]) not in audited]
    cited = quotes.sources_by_candidate(snapshot)
    if len({min(cited[ref]) for ref in new if ref in cited}) < fewest:
        return [], {}
    return claim_lists(texts, new, _room(asker), WAITING), {wording_id(*pair): pair[0] for pair in texts.items()}


def _texts(snapshot: Snapshot) -> dict[str, str]:
    return wordings(snapshot) | waiting_wordings(snapshot)


def _attempt(snapshot: Snapshot) -> str:
    """What a failed audit is remembered by. It changes with the next import."""
    return f"queue audit at {sessions.last_position(snapshot)}"


def _room(asker: Asker) -> int:
    """The characters of a list: as many as a call for habits has, since claims that need two are sent twice."""
    return asker.window + 2 * asker.memory_chars
