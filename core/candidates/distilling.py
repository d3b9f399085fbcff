"""Having a model read sessions, a window a call. Each answer is stored as it comes, so a stop loses nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

from compound_memory.core.candidates.collector import Collector
from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.lessons import Reading
from compound_memory.core.candidates.extraction.windows import Excerpt, offset_of, parts_of, passages_of, windows
from compound_memory.core.candidates.harvest import offer_claim
from compound_memory.core.candidates.nearest import nearest_claims
from compound_memory.core.candidates.privacy import rejections_to_show
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.asking import Asker
from compound_memory.core.llm.call_log import load_call_log
from compound_memory.core.llm.failures import OF_THE_INPUT
from compound_memory.core.llm.process import Stopped
from compound_memory.core.llm.questions import Question
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.purged import purge_mark
from compound_memory.core.store.results import Progress
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import asked, sessions
from compound_memory.core.store.tables.asked import Bookmark

CONTEXT_CHARS = 1_000
FAILURES_IN_A_ROW = 3  # So many are the model's fault, not the sessions'.
MEASURED_CALLS = 30


@dataclass(frozen=True)
class _Step:
    reading: Reading
    is_new: bool  # whether the window has anything to ask about
    bookmark: Bookmark
    at: str | None = None  # when the window ends


def unread_sessions(snapshot: Snapshot, asker: Asker) -> dict[str, str | None]:
    """The sessions left to read, with their last times: newest first, and last those that the model failed on."""
    waiting = asked.unread_sessions(snapshot, _reader(asker))
    log = load_call_log(snapshot.paths, snapshot.workspace.clock())
    for session_id in [*dict(log.set_aside), log.failure and log.failure.subject]:
        if session_id in waiting:
            waiting[session_id] = waiting.pop(session_id)
    return waiting


def prompt_sizes(snapshot: Snapshot, asker: Asker, session_ids: Sequence[str]) -> list[int]:
    """The characters of each call that `distil` would make, as far as they can be known before the answers.

    Choosing a call's remembered claims goes through all of memory, so later calls get the mean of the first ones.
    """
    sizes: list[int] = []
    remembered = 0
    for step in (step for session_id in session_ids for step in _steps(snapshot, asker, session_id) if step.is_new):
        bare = len(step.reading.question({}).prompt)
        if len(sizes) < MEASURED_CALLS:
            sizes.append(len(_question(snapshot, asker, step).prompt))
            remembered += sizes[-1] - bare
        else:
            sizes.append(bare + remembered // MEASURED_CALLS)
    return sizes


def distil(
    asker: Asker, session_ids: Sequence[str], progress: Progress, after_each: Callable[[int, int], None]
) -> tuple[Counter[str], dict[str, str]]:
    """Have the model read sessions until all is read, the calls run out or the person stops it. It holds no lock.

    Returns the counts, and why each session was set aside. It fails if the model answers nothing, or keeps failing.
    `after_each` is given the sessions done and their total, whenever one has been read to its end.
    """
    counts, set_aside = Counter[str](), dict[str, str]()
    failures: list[CompoundMemoryError] = []  # since the last answer
    with suppress(Stopped):
        for done, session_id in enumerate(session_ids):
            try:
                for taken in _read(asker, session_id, partial(progress, done, len(session_ids))):
                    counts.update(taken)
                    failures.clear()
            except CompoundMemoryError as error:
                if error.code not in OF_THE_INPUT:
                    raise
                asker.set_aside(session_id)
                set_aside[session_id] = error.message
                failures.append(error)
                if len(failures) == FAILURES_IN_A_ROW:
                    break
            else:
                after_each(done + 1, len(session_ids))
    if failures and len(failures) in (FAILURES_IN_A_ROW, asker.calls):
        last = failures[-1]
        raise CompoundMemoryError(last.code, f"{last.message} Set aside, to be tried last: {', '.join(set_aside)}.")
    if failures:
        asker.forget_failure()  # The model works, so background reading need not rest.
    return counts, set_aside


def _read(asker: Asker, session_id: str, progress: Callable[[str], None]) -> Iterator[dict[str, int]]:
    """The counts of each answer."""
    while True:
        progress(f"Sessions read by {asker.name}")
        with asker.turn():
            with closing(snapshot_of(asker.workspace)) as snapshot:
                if (step := next(_steps(snapshot, asker, session_id), None)) is None:
                    return
                question = _question(snapshot, asker, step) if step.is_new else None
                mark = purge_mark(snapshot)
            if asker.stop.is_set() or (question and asker.calls_left == 0):
                raise Stopped
            taken = _take(asker, session_id, step, question, mark)
        if question:
            yield taken


def _question(snapshot: Snapshot, asker: Asker, step: _Step) -> Question:
    remembered = nearest_claims(snapshot, step.reading.text, asker)
    date = f"These turns are from {step.at[:10]}.\n\n" if step.at and remembered else ""
    return step.reading.question(remembered, rejections_to_show(snapshot, asker) + date)


def _take(asker: Asker, session_id: str, step: _Step, question: Question | None, mark: object) -> dict[str, int]:
    claims = asker.ask(question, step.reading.claims, subject=session_id) if question else []
    with writing_catalog(asker.workspace) as (snapshot, connection):
        if purge_mark(snapshot) != mark:
            return {}  # The reply may echo what was purged meanwhile, so the window is asked about again.
        collector = Collector(snapshot, connection)
        for claim in claims:
            offer_claim(collector, claim)
        asked.set_bookmark(connection, session_id, asker.reader, step.bookmark)
    return collector.model_counts()


def _steps(snapshot: Snapshot, asker: Asker, session_id: str) -> Iterator[_Step]:
    start = asked.bookmark(snapshot, session_id, _reader(asker))
    positions: dict[str, int] = {}
    times: dict[str, str | None] = {}

    def unread() -> Iterator[Turn]:
        for event in sessions.events(snapshot, session_id, after=start.position):
            skipped = 0 if positions else start.characters
            positions[event.event_id], times[event.event_id] = event.position, event.at
            turn = Turn(event.event_id, event.role, event.text, authored=bool(event.authored))
            yield from (part for part in parts_of(turn) if offset_of(part) >= skipped)

    # Release 1.0 knew a command's windows by their digests, so those are cut as they were then.
    cut = windows(unread(), asker.window, as_shown=asker.command is None)
    for window, following in pairwise(chain(cut, [None])):
        assert window
        last, position = window[-1], positions[window[-1].id]
        if following is None:
            bookmark = Bookmark(max(positions.values()))
        elif following[0].id == last.id:
            bookmark = Bookmark(position - 1, offset_of(following[0]))
        else:
            bookmark = Bookmark(position)
        context = _context(snapshot, session_id, window[0], positions[window[0].id])
        reading = Reading([*context, *window], "model" if asker.command is None else "command")
        was_asked = asked.has(snapshot, digest_json([asker.command, [(turn.id, turn.text) for turn in window]]))
        yield _Step(reading, bool(reading.text) and not was_asked, bookmark, times[last.id])
        start = bookmark
    if positions and start.position < max(positions.values()):  # All that was left is one long paste.
        yield _Step(Reading([], ""), False, Bookmark(max(positions.values())))


def _context(snapshot: Snapshot, session_id: str, first: Turn, position: int) -> list[Turn]:
    """The end of what the assistant last said, where the window opens with the person's answer to it."""
    before = sessions.events_before(snapshot, session_id, position, 1)
    if not before or (first.role, before[0].role) != ("human", "assistant") or offset_of(first):
        return []
    text, offset = before[0].text, max(0, len(before[0].text) - CONTEXT_CHARS)
    spans = passages_of(Turn(before[0].event_id, "assistant", text))
    kept = tuple((max(start - offset, 0), end - offset) for start, end in spans if end > offset)
    return [Excerpt(before[0].event_id, "assistant", text[offset:], False, True, offset, kept)]


def _reader(asker: Asker) -> str | None:
    """Whose bookmarks count: the user's own command has its own, and a preset goes by any model's (None)."""
    return None if asker.command is None else asker.reader
