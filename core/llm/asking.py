"""The model that this run may ask, and the limits on asking it."""

import json
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from threading import Event
from typing import TypeVar

from filelock import FileLock, Timeout

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.llm.call_log import CallLog, Failure, load_call_log, save_call_log
from compound_memory.core.llm.consent import DAILY_CALLS, Consent, load_consent
from compound_memory.core.llm.failures import without_its_words
from compound_memory.core.llm.presets import Preset, preset_named, require_program
from compound_memory.core.llm.process import Stopped
from compound_memory.core.llm.programs import Agent, Command, Ollama, words_of
from compound_memory.core.llm.questions import Question
from compound_memory.core.llm.results import ModelCost
from compound_memory.core.llm.routes import Route, find_route
from compound_memory.core.store.digests import digest, timestamp
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.purged import purge_mark
from compound_memory.core.store.settings import load_user_settings
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import asked
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.visible import counted

COMMAND_WINDOW = 12_000
MEMORY_CHARS = 12_000
AGENT_SECONDS = 300.0
TURN_IT_ON = "Turn one on with `compound-memory use --extractor`, or name one for this run with --with."

T = TypeVar("T")


@dataclass
class Asker:
    """Puts questions to a model: a preset, by `name`, or the user's own `command`, which no daily cap binds."""

    workspace: Workspace
    name: str
    command: list[str] | None = None
    timeout: float = AGENT_SECONDS
    daily_calls: int = DAILY_CALLS
    max_calls: int | None = None  # the person's own limit for this run, which stands in for the daily one
    consent: Consent | None = None  # where that, and not this run's own flag, allows it
    stop: Event = field(default_factory=Event)
    calls: int = 0
    characters: int = 0

    def __post_init__(self) -> None:
        self._preset = preset_named(self.name)[0] if self.name and self.command is None else None
        self.window = COMMAND_WINDOW if self.command is not None else (self._preset or Preset).window
        self._lock = FileLock(self.workspace.paths.private / "model-lock")

    @property
    def calls_left(self) -> int | None:
        """How many more calls may be made; None where there is no limit."""
        if self.max_calls is not None:
            return max(0, self.max_calls - self.calls)
        return None if self.command is not None else max(0, self.daily_calls - self._log().calls)

    @property
    def memory_chars(self) -> int:
        """How much of what is remembered goes with a window. A preset with a small window has a small context."""
        return MEMORY_CHARS if self.command is not None else min(MEMORY_CHARS, self.window // 4)

    @property
    def may_see_rejections(self) -> bool:
        """Whether this run names a preset, or the user agreed to terms that name rejections."""
        return self._preset is not None and (self.consent is None or self.consent.covers_rejections)

    def cost(self, planned: Sequence[int] | None = None) -> ModelCost:
        """The cost of the calls made or, given the characters of each planned one, of those that the limit allows."""
        allowed = None if planned is None else planned[: self.calls_left]
        return {
            "model": self.name or None,
            "recipient": str(self._route) if self._preset else None,
            "calls": self.calls if allowed is None else len(allowed),
            "characters": self.characters if allowed is None else sum(allowed),
            "dryRun": planned is not None,
            "callsNeeded": self.calls if planned is None else len(planned),
            "charactersNeeded": self.characters if planned is None else sum(planned),
        }

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Wait for the turn to ask, so that two processes never put the same question or pass the cap together."""
        self.workspace.paths.make_private()
        while not self._try_lock():
            if self.stop.is_set():
                raise Stopped
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def stoppable(self, stop: Event | None) -> Iterator[None]:
        """Turn a stop into an error, for a single question, of which a stop leaves nothing to keep."""
        self.stop = stop or self.stop
        try:
            yield
        except Stopped:
            raise CompoundMemoryError("STOPPED", "You stopped the model. Nothing changed.") from None

    def stop_if_spent(self) -> None:
        """End a run of many calls, if the person has stopped it or no call is left."""
        if self.stop.is_set() or self.calls_left == 0:
            raise Stopped

    def ask(self, question: Question, read: Callable[[list[JsonObject]], T], *, subject: str | None = None) -> T:
        """What `read` makes of the answer. A failure, `read`'s too, is noted for `status`, and nothing is retried."""
        with self.turn():
            if self.calls_left == 0:
                raise CompoundMemoryError(
                    "MODEL_CAP_REACHED",
                    f"The limit of {counted(self.daily_calls if self.max_calls is None else self.max_calls, 'call')} "
                    "to the model is reached. Go on tomorrow, or allow more for one run with --max-calls.",
                )
            try:
                program = self._program
                self.calls, self.characters = self.calls + 1, self.characters + len(question.prompt)
                self._note(calls=self._log().calls + 1)  # Beforehand, so that a kill cannot hide a call.
                answer = read(question.restored(program.answer(question, self.stop)))
            except CompoundMemoryError as error:
                self._note(failure=self._failure(error, subject))
                raise
            self._note(failure=None)
            if subject in dict((log := self._log()).set_aside):
                self._save(set_aside=[entry for entry in log.set_aside if entry[0] != subject])
            return answer

    def set_aside(self, session_id: str) -> None:
        """Count a failure on this session, and put it behind the others."""
        with self.turn():
            failures = dict(self._log().set_aside)
            failures[session_id] = failures.pop(session_id, 0) + 1
            self._save(set_aside=list(failures.items()))

    def forget_failure(self) -> None:
        with self.turn():
            self._note(failure=None)

    def note_job(self, job: str, error: CompoundMemoryError | None) -> None:
        """Keep for `status` why a job failed, until a call for it is answered."""
        with self.turn():
            others = {name: failure for name, failure in self._log().failed_jobs.items() if name != job}
            self._note(failed_jobs=others | ({job: self._failure(error, None)} if error else {}))

    def ask_once(self, question: Question, read: Callable[[list[JsonObject]], T], mark: object = None) -> T:
        """Like `ask`, but the answer is kept privately, and the same question is not put again.

        `mark` is the `purge_mark` of when the question was made, if that was not just now.
        """
        with self.turn():
            with closing(snapshot_of(self.workspace)) as snapshot:
                mark = mark or purge_mark(snapshot)
                if (kept := kept_answer(snapshot, question)) is not None:
                    return read(kept)
            items, answer = self.ask(question, lambda given: (_redacted(given), read(_redacted(given))))
            with writing_catalog(self.workspace) as (snapshot, connection):
                refuse_if_purged(snapshot, mark)
                asked.add_reply(connection, question.digest, json.dumps(items, ensure_ascii=False))
            return answer

    @property
    def reader(self) -> str:
        """Under which name its place in each session is kept. The presets share one, so a switch repeats nothing."""
        return "preset" if self.command is None else digest(shlex.join(self.command))

    @cached_property
    def _route(self) -> Route:
        preset, model = preset_named(self.name)
        route = find_route(preset.program, model, self.workspace.root, self.workspace.environ)
        if self.consent and not self.consent.covers(route):
            raise CompoundMemoryError(
                "MODEL_ROUTE_REFUSED",
                f"`{preset.program}` would now use {route.terms}. You agreed to "
                f"{self.consent.route or 'your own login'}, so nothing is sent. "
                "Run `compound-memory use --extractor` to see the new terms and agree to them.",
            )
        return route

    @cached_property
    def _program(self) -> Command | Agent | Ollama:
        if self.command is not None:
            return Command(self.command, self.timeout)
        preset, environ = preset_named(self.name)[0], self.workspace.environ
        path = require_program(preset, self.workspace.root, environ)
        if preset.program == "ollama":
            return Ollama(path, self._route.model, self.timeout, environ)
        agent = Agent(preset, path, self._route, self.timeout, environ)
        agent.require_safety_flags()
        return agent

    def _try_lock(self) -> bool:
        try:
            return bool(self._lock.acquire(timeout=0.2, poll_interval=0.01))
        except Timeout:
            return False

    def _log(self) -> CallLog:
        return load_call_log(self.workspace.paths, self.workspace.clock())

    def _note(self, **changes: object) -> None:
        if self.command is None:
            self._save(**changes)

    def _save(self, **changes: object) -> None:
        save_call_log(self.workspace.paths, self._log().model_copy(update=changes))

    def _failure(self, error: CompoundMemoryError, subject: str | None) -> Failure:
        message = without_its_words(error.message)
        return Failure(code=error.code, message=message, at=timestamp(self.workspace.clock()), subject=subject)


def choose_model(
    snapshot: Snapshot,
    *,
    named: str | None = None,
    command: str | None = None,
    timeout: float | None = None,
    max_calls: int | None = None,
    own_command: bool = False,
) -> Asker | None:
    """The one that this run names, or else the one that the user turned on for this project.

    `own_command` puts `extractor.command` before that. It was only ever a choice for `candidates extract`.
    """
    workspace, settings = snapshot.workspace, load_user_settings(snapshot.workspace.home).extractor
    if named and command:
        raise CompoundMemoryError("USAGE", "Give --with or --model-command, one of the two.")
    if line := command or (settings.command if own_command and not named else None):
        words = words_of(line)
        return Asker(workspace, words[0] if words else "", words, timeout or settings.timeout, max_calls=max_calls)
    consent = load_consent(snapshot)
    if not (name := named or (consent and consent.extractor)):
        return None
    seconds = timeout or (settings.timeout if "timeout" in settings.model_fields_set else AGENT_SECONDS)
    daily_calls = consent.daily_calls if consent else DAILY_CALLS
    return Asker(workspace, name, None, seconds, daily_calls, max_calls, None if named else consent)


def no_model(snapshot: Snapshot) -> Asker:
    """An asker that refuses to ask, for counting what waits and what it would cost while no model is on."""
    return Asker(snapshot.workspace, "")


def require_model(snapshot: Snapshot, *, named: str | None = None, max_calls: int | None = None) -> Asker:
    if asker := choose_model(snapshot, named=named, max_calls=max_calls):
        return asker
    raise CompoundMemoryError("NO_MODEL", f"No model is turned on for this project. {TURN_IT_ON}")


def kept_answer(snapshot: Snapshot, question: Question) -> list[JsonObject] | None:
    """What `ask_once` was told. A planner reads this, since it must stage the same thing each time."""
    kept = asked.reply(snapshot, question.digest)
    return None if kept is None else list(json.loads(kept))


def refuse_if_purged(snapshot: Snapshot, mark: object) -> None:
    """Before a reply is kept, since it may echo what was purged after `mark` was taken."""
    if purge_mark(snapshot) != mark:
        message = "Something was purged while the model answered, so its reply is dropped. Run this again."
        raise CompoundMemoryError("STALE_VERSION", message)


def _redacted(items: list[JsonObject]) -> list[JsonObject]:
    def clean(value: object) -> object:
        if isinstance(value, str):
            return redact(value.encode("utf-8", "replace").decode())
        return (
            [clean(part) for part in value if not isinstance(part, list | dict)] if isinstance(value, list) else value
        )

    return [{name: clean(value) for name, value in item.items() if not isinstance(value, dict)} for item in items]
