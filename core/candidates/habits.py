"""Finding habits. A model reads each of a person's messages once, with those of many other sessions.

What was asked for in several sessions becomes a candidate. What was asked for in one is noted, and shown beside later
messages, so that no session is read again.
"""

from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain

from compound_memory.core.candidates.collector import Collector
from compound_memory.core.candidates.extraction.claim import Claim, Turn
from compound_memory.core.candidates.extraction.habits import HabitReading
from compound_memory.core.candidates.extraction.lessons import MIN_QUOTE_CHARS
from compound_memory.core.candidates.extraction.windows import Excerpt, passages_of, shown_length
from compound_memory.core.candidates.harvest import offer_claim
from compound_memory.core.candidates.nearest import nearest, nearest_claims
from compound_memory.core.candidates.privacy import rejections_to_show
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.asking import Asker
from compound_memory.core.llm.call_log import load_call_log
from compound_memory.core.llm.failures import OF_THE_INPUT
from compound_memory.core.llm.questions import Question
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.purged import purge_mark
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import habits, sessions
from compound_memory.core.text.citations import is_history

ENDS_CHARS = 2_000  # Of a long message, this much of each end is shown. Its session's own reading has all of it.
LINE_CHARS = 55  # around each message


@dataclass
class _Batch:
    """The messages of one call."""

    failed_at: int
    turns: list[Turn] = field(default_factory=list)
    session_of: dict[str, str] = field(default_factory=dict)
    starts: dict[str, int] = field(default_factory=dict)  # each session's bookmark before the call
    ends: dict[str, int] = field(default_factory=dict)  # and after it
    size: int = 0


def habit_prompt_sizes(snapshot: Snapshot, asker: Asker, session_ids: Collection[str]) -> list[int]:
    """The characters of each call that is due, as far as they can be known before the answers."""
    return [len(_question(snapshot, asker, batch)[1].prompt) for batch in _batches(snapshot, asker, session_ids, 1)]


def find_habits(asker: Asker, session_ids: Collection[str], fewest: int) -> dict[str, int] | None:
    """Make one call, if at least `fewest` of these sessions wait, and return its counts. It holds no lock."""
    with asker.turn():
        with closing(snapshot_of(asker.workspace)) as snapshot:
            if (batch := next(_batches(snapshot, asker, session_ids, fewest), None)) is None:
                return None
            reading, question = _question(snapshot, asker, batch)
            mark, imported = purge_mark(snapshot), sessions.last_position(snapshot)
        asker.stop_if_spent()
        try:
            claims = asker.ask(question, reading.claims)
        except CompoundMemoryError as error:
            if error.code in OF_THE_INPUT:
                with writing_catalog(asker.workspace) as (_, connection):
                    for session_id, position in batch.starts.items():
                        habits.set_bookmark(connection, session_id, asker.reader, position, failed_at=imported)
            raise
        with writing_catalog(asker.workspace) as (snapshot, connection):
            if purge_mark(snapshot) != mark:
                return {}  # The reply may echo what was purged meanwhile, so these messages are asked about again.
            collector = Collector(snapshot, connection)
            for claim in claims:
                _take(collector, claim, batch)
            for session_id, position in batch.ends.items():
                habits.set_bookmark(connection, session_id, asker.reader, position)
    return collector.model_counts()


def _take(collector: Collector, claim: Claim, batch: _Batch) -> None:
    places = [(span.turn, span.start, span.end) for span in claim.spans]
    if len(places) > 1 or claim.same_as:
        offer_claim(collector, claim)
        habits.remove_requests_at(collector.connection, places)
    elif claim.spans[0].turn in batch.session_of:
        habits.add_request(collector.connection, places[0])


def _question(snapshot: Snapshot, asker: Asker, batch: _Batch) -> tuple[HabitReading, Question]:
    text = "\n".join(turn.text[start:end] for turn in batch.turns for start, end in passages_of(turn))
    requests, noted, session_of = habits.requests(snapshot), list[Turn](), dict(batch.session_of)
    for event_id, start, end in nearest(requests, text, asker.memory_chars, LINE_CHARS, {}):
        if event := sessions.event(snapshot, event_id):
            noted.append(Excerpt(event_id, "human", event.text[start:end], offset=start, passages=((0, end - start),)))
            session_of[event_id] = event.session_id
    reading = HabitReading(noted, batch.turns, session_of, "model" if asker.command is None else "command")
    remembered = nearest_claims(snapshot, text, asker, habits_first=True)
    return reading, reading.question(remembered, rejections_to_show(snapshot, asker))


def _batches(snapshot: Snapshot, asker: Asker, session_ids: Collection[str], fewest: int) -> Iterator[_Batch]:
    """The calls that are due. Messages on which one failed wait for the next import, and never hold up others."""
    imported = sessions.last_position(snapshot)
    # What made the model fail on one session would make it fail on all that are shown with it.
    wanted = set(session_ids).difference(dict(load_call_log(snapshot.paths, snapshot.workspace.clock()).set_aside))
    waiting = [row for row in habits.unread(snapshot, asker.reader) if row[0] in wanted and row[2] != imported]
    if len(waiting) == 1 and not habits.has_read_other_than(snapshot, waiting[0][0]):
        return  # One session shows no habit.
    batch = _Batch(0)
    for session_id, bookmark, failed_at in waiting:
        for event in sessions.events(snapshot, session_id, after=bookmark):
            turn = _own_words(event)
            size = shown_length(turn) + LINE_CHARS if turn else 0
            if turn and batch.turns and (batch.size + size > asker.window or failed_at != batch.failed_at):
                yield batch
                batch = _Batch(failed_at)
            if turn:
                batch.failed_at = failed_at
                batch.turns.append(turn)
                batch.session_of[turn.id] = session_id
                batch.starts.setdefault(session_id, bookmark)
                batch.size += size
            batch.ends[session_id] = bookmark = event.position
    if len(batch.starts) >= fewest:
        yield batch


def _own_words(event: sessions.Event) -> Turn | None:
    """What a person typed in a message, if there is enough of it to quote."""
    if event.role != "human" or not event.authored or is_history(event.event_id):
        return None
    passages = passages_of(Turn(event.event_id, "human", event.text))
    length = sum(end - start for start, end in passages)
    if length < MIN_QUOTE_CHARS:
        return None
    if length > 2 * ENDS_CHARS:
        head, tail = passages[0][0] + ENDS_CHARS, passages[-1][1] - ENDS_CHARS
        ends = chain(((a, min(b, head)) for a, b in passages), ((max(a, tail), b) for a, b in passages))
        passages = [(start, end) for start, end in ends if start < end]
    return Excerpt(event.event_id, "human", event.text, passages=tuple(passages))
