"""What a hook adds to an agent's context, and the catch-up that it starts. Standard library only while warm."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from compound_memory.core.agents.moments import ADDING_BEFORE_CALL, MOMENTS, PROMPT, START, SUBAGENT, Moment
from compound_memory.core.agents.providers import (
    LATE_START_VARIABLE,
    PROVIDERS,
    SCRIPTED_ENTRYPOINTS,
    OpenCode2,
    Provider,
)
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.hooks.applying import Gatherer
from compound_memory.core.hooks.catch_up_requests import STORE_BUSY, TURN, Request, Requests, is_held
from compound_memory.core.hooks.claims_at_hand import ClaimsAtHand
from compound_memory.core.hooks.conduct import COMPACTED, FINISHED, PROMPTED, Conduct
from compound_memory.core.hooks.hook_log import clear_skips, note_run, record_skip
from compound_memory.core.hooks.loaded_rules import LoadedRules
from compound_memory.core.hooks.offers import Addition, Offer
from compound_memory.core.hooks.payloads import (
    Call,
    ends_only_a_turn,
    last_words,
    must_end,
    prompt_of,
    session_of,
    subagent_id,
    subagent_of,
)
from compound_memory.core.hooks.projects import find_project, first_project
from compound_memory.core.hooks.settings import PAUSE, HookSettings
from compound_memory.core.hooks.told import SETTLED, STANDING_GIVEN, START_GIVEN, owed_facts, told_in
from compound_memory.core.index.task import Task, typed_part
from compound_memory.core.recall.scoped import project_paths
from compound_memory.core.semantic.download import is_on
from compound_memory.core.store.digests import timestamp
from compound_memory.core.store.paths import Paths, find_root, locate, user_home
from compound_memory.core.store.serving import keep_pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.hooks.applying import AskClaims
    from compound_memory.core.hooks.hook_log import Job
    from compound_memory.core.hooks.pauses import Pause
    from compound_memory.core.hooks.rules import Verdict
    from compound_memory.core.index.tables import Tables
    from compound_memory.core.recall.results import PackItem
    from compound_memory.core.store.pause_log import Outcome
    from compound_memory.core.text.decoding import JsonObject


# A start for one of these reasons finds the agent's context emptied. After "resume" most agents still have it.
EMPTIED = ("clear", "compact")


def open_hook(event: str, provider: str, payload: JsonObject, root: str | None) -> Hook | None:
    """The hook that answers this input; None where the agent works in no project that has memory."""
    if event not in MOMENTS or provider not in PROVIDERS:
        raise CompoundMemoryError("USAGE", "There is no such event or provider. See `compound-memory hook --help`.")
    paths = find_project(PROVIDERS[provider], payload, Path(root).resolve() if root else find_root(Path.cwd()))
    agent = _running_agent(PROVIDERS[provider], payload)
    if paths is None or (agent.name != provider and agent.has_hooks_in(paths.root)):
        return None
    # Cursor translates the replies of the hooks that it borrows. Copilot CLI drops them.
    hook = Hook(MOMENTS[event], PROVIDERS[provider] if agent.name == "cursor" else agent, payload, paths)
    hook.forget_if_emptied()
    return hook


class Hook:
    """One run of a hook. `gather` may be cut short from another thread. `reply` then gives what was ready."""

    def __init__(self, moment: Moment, provider: Provider, payload: JsonObject, paths: Paths) -> None:
        self.moment = moment
        self.provider = provider
        self.payload = payload
        self.paths = paths
        self.now = datetime.now(UTC)
        self._agent = _running_agent(provider, payload)
        # The next hook finds that the session lacks its start pack. Without an id it could not.
        self._leaves_start = moment.opens_session and LATE_START_VARIABLE in os.environ and bool(session_of(payload))
        self._home = user_home(os.environ)
        self._settings = HookSettings(paths.root, self._home)
        self._is_enabled = self._settings.enabled.get(moment.setting, True)
        self._adds_context = bool(moment.budget) and (
            not moment.precedes_call or self._agent.name in ADDING_BEFORE_CALL
        )
        self._call = Call(payload) if moment.reports_call else None
        self._conduct = Conduct(str(paths.private), session_of(payload))
        self._claims = ClaimsAtHand(paths, self._home, self.now, self._catch_up_at_once)
        self._verdict: Verdict | None = None
        self._pause: Pause | None = None
        self._is_judged = threading.Event()
        self._told = told_in(str(paths.private), payload, is_subagent=moment.opens_subagent)
        self._gathered: Gatherer | None = None
        # What every session starts with, to answer with if the index is not built in time.
        self._standing: Gatherer | None = None
        self._excerpts: list[Offer] = []
        # What is settled once this hook has answered, besides the items of its pack.
        self._settles: list[str] = []
        self._is_pending = True
        self._is_behind = self._has_failed = False
        self._served: tuple[str, list[PackItem]] = ("", [])

    def forget_if_emptied(self) -> None:
        emptied = EMPTIED if self.provider.resumes_whole or self._leaves_start else (*EMPTIED, "resume")
        if self.moment.empties_context or (self.moment.opens_session and self.payload.get("source") in emptied):
            self._told.forget()
            self._conduct.note((COMPACTED,))

    def gather(self) -> None:
        """Find what applies. A failure is noted for `status`."""
        try:
            if self.moment.submits_prompt and prompt_of(self.payload) is None:
                self._skip("pack", "No pack was added, because the agent's input was late, not JSON or had no prompt.")
            elif not self._calls_for_pause() and self._adds_context and self._is_enabled and not self._leaves_start:
                self._is_judged.set()
                self._gather()
        except Exception as error:
            code = error.code if isinstance(error, CompoundMemoryError) else type(error).__name__
            if code == "NEWER_FORMAT":
                raise  # Such a store is not ours to write in.
            self._has_failed = True
            lost = "No page" if self._gathered else "No pack"
            self._skip("pack", f"{lost} was added ({code}). Run `compound-memory context test` to see why.")
        finally:
            self._is_judged.set()
        self._is_pending = False

    def wait_until_judged(self, seconds: float) -> None:
        """Give `gather` longer to decide on a call that has not run: a pack can come later, and a pause cannot."""
        if self.moment.precedes_call:
            self._is_judged.wait(seconds)

    def reply(self) -> JsonObject | None:
        """What to print, if anything. It counts as told, unless `note_reply` takes that back."""
        note_run(self.paths, self.provider.name, self.moment.name)
        if pause := self._paused():
            return pause
        self._let_through()
        return self.provider.reply(self.moment, self._context(), self._notice()) or None

    def _calls_for_pause(self) -> bool:
        """Hold the call or the turn against the facts' timing and checks."""
        agent = subagent_id(self.payload)
        if not self.moment.may_pause or (agent and self.moment.ends_turn):
            return False
        from compound_memory.core.hooks.pauses import Pause
        from compound_memory.core.hooks.rules import Rules

        told = self._told.keys()

        def judge(index: Tables) -> Verdict:
            rules = Rules(index, str(self.paths.root), self._conduct)
            return rules.on_call(self._call, told, agent) if self._call else rules.on_finish()

        self._verdict = verdict = self._claims.ask_timed(judge)
        may_pause = self._settings.enabled[PAUSE] and session_of(self.payload) and not must_end(self.payload)
        if verdict.due and may_pause:
            self._pause = Pause(verdict, told, self._loaded_rules(), partial(self._gatherer, self._claims.ask_timed))
        return bool(self._pause and self._pause.rules)

    def _paused(self) -> JsonObject | None:
        if not (pause := self._pause):
            return None
        from compound_memory.core.hooks.rules import CHECKS

        noted = pause.note(self._conduct)
        self._told.claim([*(pause.addition.keys() if noted else ()), *pause.known_anyway])
        if not noted or not self._told.keys().keys() >= {rule.locator for rule in pause.rules}:
            return None  # What cannot be remembered would pause the repeat too.
        self._log_pauses((row, "changed-course" if row[3] in CHECKS else "told") for row in noted)
        pack_id, text = pause.rendered()
        self._served = (pack_id, pause.items)
        return self._agent.pause(self.moment, text)

    def _let_through(self) -> None:
        if verdict := self._verdict:
            verdict.let_through(self._conduct)
            if verdict.repeats:
                self._log_pauses((row, "overridden") for row in verdict.repeats)
        elif self.moment.submits_prompt:
            self._conduct.note((PROMPTED,))
        if self.moment.ends_turn and not subagent_id(self.payload):
            self._conduct.note((FINISHED,))

    def _log_pauses(self, pauses: Iterable[tuple[list[str], Outcome]]) -> None:
        from compound_memory.core.store.pause_log import log_pauses

        log_pauses(self.paths, pauses, session_of(self.payload), timestamp(self.now))

    def _context(self) -> str:
        self._is_behind |= self._is_pending
        gathered, settles = self._gathered, self._settles
        if gathered is None:
            if self._is_pending:
                self._skip("pack", "No pack was added, because the index was not ready. It is built in the background.")
            elif self._verdict and not self._has_failed:
                clear_skips(self.paths, "pack", self.moment.name)
            if not (gathered := self._standing):
                return ""
            settles = [STANDING_GIVEN]
        gathered.add_excerpts(self._excerpts)
        addition = gathered.addition
        addition.drop(self._told.claim([*addition.keys(), *gathered.known_anyway, *settles]))
        pack_id, text = addition.rendered()
        self._served = (pack_id, addition.items())
        if not self._has_failed and gathered is not self._standing:
            clear_skips(self.paths, "pack", self.moment.name)
        return text

    def _notice(self) -> str:
        """The line for the person at a session's start, unless the run is scripted and nobody would see it."""
        is_seen = self.provider.shows_notices and os.environ.get("CLAUDE_CODE_ENTRYPOINT") not in SCRIPTED_ENTRYPOINTS
        if not (self.moment.opens_session and is_seen and self._is_enabled):
            return ""
        from compound_memory.core.hooks.notice import take_notice

        return take_notice(self.paths, self.now, self._gathered.edited_files if self._gathered else "")

    def note_reply(self, *, was_sent: bool) -> None:
        """Log the pack. One that cannot have arrived is left to a later hook."""
        pack_id, served = self._served
        if not was_sent or not self._agent.hears(self.moment, self.payload):
            self._told.take_back(item["locator"] for item in served if item["kind"] == "fact")
        elif items := {item["locator"]: item for item in served}:
            session = session_of(self.payload) or None
            keep_pack(self.paths, pack_id, items.values(), timestamp(self.now), session=session, event=self.moment.name)

    def ask_for_catch_up(self) -> None:
        """Have transcripts read, and whatever was not ready indexed, in the background."""
        requests = Requests(self.paths)
        self._is_behind |= self._claims.is_behind
        reads = self.moment.always_catches_up or (self.moment.submits_prompt and requests.are_due())
        if not (self._is_behind or (reads and self._is_enabled)):
            return
        event = TURN if ends_only_a_turn(self.payload) else self.moment.name
        requests.add(Request(event, self.provider.name, self._transcript()))
        if is_held(requests.lock) or is_held(requests.building):
            return  # The running catch-up looks for new requests before it ends.
        if is_held(self.paths.private / "lock"):
            self._skip("intake", STORE_BUSY)
            if not self._is_behind:
                return
        requests.start_catch_up()

    def _catch_up_at_once(self) -> None:
        self._is_behind = True
        with suppress(OSError):  # The store is read-only.
            self.ask_for_catch_up()
        self._is_behind = False

    def _gather(self) -> None:
        told, budgets = self._told.keys(), self._settings.budgets
        budget, task = budgets[self.moment.setting], self._task()
        starts = self.moment.gives_start_pack
        if starts or self._told.lacks_start(told):
            self._settles.append(START_GIVEN)
            missed = SUBAGENT if subagent_id(self.payload) else START
            if not starts and self._settings.enabled[missed.name]:
                starts = True
                budget += budgets[START.name]
        owed = owed_facts(told) if self._agent.hears(self.moment, self.payload) else []
        if owed:
            self._settles += [SETTLED + locator for locator in owed]
            budget += budgets[PROMPT.name]
        if self._verdict:  # With no pause, the facts that are due still come.
            owed += dict.fromkeys(rule.locator for rule in self._verdict.due)
        call = (self._call.cwd, self._call.files, self._call.command) if self._call else None
        rules = self._loaded_rules()

        def gatherer_for(ask: AskClaims) -> Gatherer:
            return self._gatherer(ask, Addition(budget, told, lambda text: self.provider.overflow(text) <= 1), rules)

        def find_standing(index: Tables) -> None:
            gatherer = gatherer_for(lambda ask: ask(index))
            gatherer.add_claims(standing=True)
            self._standing = gatherer

        def find(*, by_meaning: bool) -> Gatherer:
            meanwhile = find_standing if starts and STANDING_GIVEN not in told else None
            gatherer = gatherer_for(partial(self._claims.ask, meanwhile=meanwhile))
            if starts or task or call or owed:
                parent = told_in(str(self.paths.private), {"session_id": session_of(self.payload)})
                inherited = list(parent.keys()) if self.moment.opens_subagent else []
                gatherer.add_claims(
                    standing=starts, task=task, call=call, inherited=inherited, owed=owed, by_meaning=by_meaning
                )
            return gatherer

        # The quickest first, so that a busy machine loses the encoder's help or the pages, and not the pack.
        self._gathered = lexical = find(by_meaning=False)
        if task:
            self._excerpts = lexical.find_excerpts(task)
            if is_on(self._home):
                self._gathered = find(by_meaning=True)
        self._is_behind |= lexical.is_behind or self._gathered.is_behind

    def _gatherer(self, ask: AskClaims, addition: Addition, rules: LoadedRules | None) -> Gatherer:
        return Gatherer(self.paths, self._home, self.now, addition, rules, hurries=True, ask=ask)

    def _loaded_rules(self) -> LoadedRules:
        root, call = str(self.paths.root), self._call
        return LoadedRules(
            root,
            self._agent.name,
            os.environ,
            subagent=subagent_of(self.payload, self.moment),
            just_read=project_paths(root, call.cwd, call.files)
            if call and self.payload.get("tool_name") == "Read"
            else (),
            falls_back=not isinstance(self._agent, OpenCode2),
        )

    def _task(self) -> Task | None:
        prompt = prompt_of(self.payload) if self.moment.has_task else None
        if not (typed := typed_part(prompt or "")):
            return None
        transcript = self.payload.get("transcript_path")
        return Task(typed, last_words(os.path.expanduser(transcript)) if isinstance(transcript, str) else "")

    def _transcript(self) -> str | None:
        """The session's transcript, unless the agent was started in another project and only wandered into this one."""
        path = self.payload.get("transcript_path")
        started_in = os.environ.get(self.provider.project_variable or "")
        if started_in and os.path.isdir(started_in):
            home_project = first_project([started_in])
            if home_project is None or locate(home_project).private != self.paths.private:
                return None
        return (
            os.path.abspath(os.path.expanduser(path)) if isinstance(path, str) and path and "\0" not in path else None
        )

    def _skip(self, job: Job, reason: str) -> None:
        record_skip(self.paths, job, self.moment.name, self.provider.name, reason, self.now)


def _running_agent(provider: Provider, payload: JsonObject) -> Provider:
    """The agent that really runs the hook: Cursor and Copilot CLI run Claude Code's, beside their own."""
    if "cursor_version" in payload:
        return PROVIDERS["cursor"]
    if payload.get("opencode_version") == 2:
        return OpenCode2()
    copilot = PROVIDERS["copilot"]
    return copilot if provider.name == "claude" and os.environ.get(copilot.project_variable or "") else provider
