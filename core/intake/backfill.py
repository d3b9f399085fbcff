"""One run of the user's model over what waits: each session's lessons, habits between them, and an audit at the end."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from compound_memory.core.candidates.distilling import distil, prompt_sizes
from compound_memory.core.candidates.habits import find_habits, habit_prompt_sizes
from compound_memory.core.checks.queue_audit import FEWEST_SESSIONS, audit_prompt_sizes, audit_queue
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.asking import Asker
from compound_memory.core.llm.failures import OF_THE_INPUT
from compound_memory.core.llm.process import Stopped
from compound_memory.core.store.results import Progress
from compound_memory.core.store.snapshot import Snapshot

LOOKING, AUDITING = "Looking for habits", "Comparing the waiting candidates"
HABITS_EVERY = 5  # sessions, so that under the daily cap neither kind of call waits for the other to finish


@dataclass
class Backfill:
    asker: Asker
    session_ids: Collection[str]  # in which to look for habits
    progress: Progress
    fewest: int = 1  # sessions that are worth a call for habits or an audit
    counts: Counter[str] = field(default_factory=Counter)
    set_aside: dict[str, str] = field(default_factory=dict)  # why the model failed on each of these sessions
    notes: dict[str, str] = field(default_factory=dict)  # why the habits or the audit did not finish

    def run(self, unread: Sequence[str]) -> None:
        """Go on until all is read, the calls run out or the person stops it."""
        counts, self.set_aside = distil(self.asker, unread, self.progress, self._between_sessions)
        self.counts.update(counts)
        with suppress(Stopped):
            while self._ask(LOOKING, self._habits, len(unread), len(unread)):
                pass
            fewest = max(self.fewest, FEWEST_SESSIONS)
            while self._ask(AUDITING, partial(audit_queue, self.asker, fewest), len(unread), len(unread)):
                fewest = 1

    def _between_sessions(self, done: int, total: int) -> None:
        if _is_between(done, total):
            self._ask(LOOKING, self._habits, done, total)

    def _habits(self) -> bool:
        counts = find_habits(self.asker, self.session_ids, self.fewest)
        self.counts.update(counts)
        return counts is not None

    def _ask(self, job: str, call: Callable[[], bool], done: int, total: int) -> bool:
        """Whether a call was due and answered. A failure is a note, and ends that job for this run."""
        if job in self.notes:
            return False
        self.progress(done, total, job)
        try:
            if was_answered := call():
                self.asker.note_job(job, None)
            return was_answered
        except Stopped:
            if self.asker.calls_left == 0:
                self.notes[job] = f"{job} waits for a later run, as no calls are left."
            raise
        except CompoundMemoryError as error:
            later = "once more is imported" if error.code in OF_THE_INPUT else "by the next run"
            self.notes[job] = f"{job} failed, and is tried again {later}. {error.message}"
            if error.code in OF_THE_INPUT:
                self.asker.forget_failure()  # Background reading need not rest for it.
                self.asker.note_job(job, error)
            return False


def backfill_sizes(snapshot: Snapshot, asker: Asker, unread: Sequence[str], session_ids: Collection[str]) -> list[int]:
    """The characters of each call that a run would make, roughly in its order."""
    lessons, habits = prompt_sizes(snapshot, asker, unread), habit_prompt_sizes(snapshot, asker, session_ids)
    sizes = []
    for number, size in enumerate(lessons):
        sizes += [size, habits.pop(0)] if habits and _is_between(number + 1, len(lessons)) else [size]
    return [*sizes, *habits, *audit_prompt_sizes(snapshot, asker, len(unread))]


def _is_between(done: int, total: int) -> bool:
    """Whether habits come next. A long run looks early, once its first session has shown that the model works."""
    return done % HABITS_EVERY == 1 and total - done >= HABITS_EVERY
