"""Turning the user's model on for a project, saying how it is doing, and letting it read in the background."""

import os
from collections.abc import Mapping
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.call_log import load_call_log
from compound_memory.core.llm.consent import DAILY_CALLS, load_consent, stage_consent
from compound_memory.core.llm.presets import installed, preset_named, require_program
from compound_memory.core.llm.results import ExtractorStatus
from compound_memory.core.llm.routes import find_route
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.snapshot import Snapshot, snapshot_of
from compound_memory.core.store.tables import asked, sessions, sources
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.visible import counted

OFF = "off"
FIND_ONE = "auto"
IDLE = timedelta(minutes=30)
BACKGROUND_TRIES = 3  # of one session; `candidates extract` always tries again
BACKGROUND_SESSIONS = 5  # that share a call for habits, and an audit
TYPICAL_TOKENS = 11_000  # for a session, rounded from docs/measurements.md


def plan_extractor(draft: Draft, name: str, daily_calls: int | None) -> None:
    if name == OFF:
        if stage_consent(draft, None):
            draft.report.show("turn off", "the model", note="nothing more of this project is sent; candidates stay")
        return
    if daily_calls is not None and daily_calls < 0:
        raise CompoundMemoryError("USAGE", "The daily calls are a whole number of 0 or more. Give one.")
    earlier = load_consent(draft)
    if name == FIND_ONE:
        name = earlier.extractor if earlier else _best_installed(draft)
    preset, model = preset_named(name)
    require_program(preset, draft.root, draft.workspace.environ)
    route = find_route(preset.program, model, draft.root, draft.workspace.environ)
    cap = daily_calls if daily_calls is not None else earlier.daily_calls if earlier else DAILY_CALLS
    if not stage_consent(draft, name, cap, route.terms):
        draft.report.note(f"{name} is already on for this project.")
        return
    waiting = len(asked.unread_sessions(draft, None))
    backlog = (
        f"{counted(waiting, 'imported session')} to read, about {waiting * TYPICAL_TOKENS:,} tokens. "
        if waiting
        else ""
    )
    terms = (
        "What may be sent: what you and the assistant wrote in this project's sessions, imported documents and "
        "history, the names of its folders and files, its memory, the candidates that wait, and those that you "
        "lately rejected, with your reasons. Secrets and personal values that we recognise are masked. Tool "
        "output, candidates from your private files and personal facts that you typed are not sent.",
        f"To whom: {route.endpoint}, by your own settings. Of those that an administrator manages, we read only "
        "Claude Code's files on this machine.",
        f"Paid with: {route.credential}. If your settings change either, nothing is sent until you agree again.",
        f"Model: {route.model or 'its default'}. `--extractor {preset.program}:MODEL` names another.",
        f"How much: a session takes about one call and {TYPICAL_TOKENS:,} tokens, with its share of the calls that "
        f"look for habits across sessions and audit the candidates. {backlog}Sessions that have ended "
        f"or gone idle, earlier ones too, are read in the background, newest first, in at most {cap:,} calls a day.",
        preset.caveat,
        "What it writes waits for your review. This holds for you alone, and `use --extractor off` ends it.",
    )
    draft.report.show("turn on", name, after="\n".join(terms), note="let this model read this project")
    commands = ["candidates extract", "console"]
    if not waiting:
        commands.insert(0, "sessions sync")
    draft.report.result["nextActions"] = [f"compound-memory {command}" for command in commands]


def model_offers(snapshot: Snapshot) -> list[str]:
    """The names that `use --extractor` would take here, best first; none once a model is on."""
    found = [] if load_consent(snapshot) else installed(snapshot.root, snapshot.workspace.environ)
    return [f"{name}:MODEL" if name == "ollama" else name for name in found]


def extractor_status(snapshot: Snapshot) -> ExtractorStatus:
    consent, log = load_consent(snapshot), load_call_log(snapshot.paths, snapshot.workspace.clock())
    failure, waiting = log.failure, asked.unread_sessions(snapshot, None)
    return {
        "name": consent.extractor if consent else None,
        "offered": model_offers(snapshot),
        "callsToday": log.calls,
        "dailyCalls": consent.daily_calls if consent else DAILY_CALLS,
        "waitingSessions": len(waiting),
        "setAside": [session_id for session_id, _ in log.set_aside if session_id in waiting],
        "lastFailure": {"code": failure.code, "message": failure.message, "at": failure.at} if failure else None,
    }


def distil_in_background(workspace: Workspace, ended: Mapping[str, bool]) -> None:
    """Read the sessions that have ended or gone idle. A failure is for `status`, and pauses this for some hours.

    `ended` says, for each transcript that a hook just named, whether that hook reported the session's end.
    """
    with closing(snapshot_of(workspace)) as snapshot:
        now = workspace.clock()
        log = load_call_log(snapshot.paths, now)
        if not load_consent(snapshot) or (log.failure and log.failure.is_recent(now)):
            return
        from compound_memory.core.candidates.distilling import unread_sessions  # Slow to import.
        from compound_memory.core.intake.backfill import Backfill
        from compound_memory.core.intake.whole_databases import cut_down_now
        from compound_memory.core.llm.asking import require_model

        asker = require_model(snapshot)
        origins = sources.origins(snapshot)
        has_ended = {
            session_id: is_over
            for path, is_over in ended.items()
            if (origin := origins.get(os.path.realpath(path)) or origins.get(path))
            for session_id in sources.sessions_in(snapshot, [origin["raw"]])
        }
        waiting = unread_sessions(snapshot, asker)
        for session_id, failures in log.set_aside:
            if failures >= BACKGROUND_TRIES:
                waiting.pop(session_id, None)
        due = [session_id for session_id, latest in waiting.items() if has_ended.get(session_id, _is_idle(latest, now))]
        over = set(sessions.ids(snapshot)).difference(waiting).union(due)

    def stop_if_turned_off(done: int, total: int, label: str) -> None:
        if not _has_consent(workspace, asker.name):
            asker.stop.set()

    with suppress(CompoundMemoryError):
        if due:
            cut_down_now(workspace)
            Backfill(asker, over, stop_if_turned_off, BACKGROUND_SESSIONS).run(due)


def _has_consent(workspace: Workspace, name: str) -> bool:
    with closing(snapshot_of(workspace)) as snapshot:
        consent = load_consent(snapshot)
    return consent is not None and consent.extractor == name


def _is_idle(latest: str | None, now: datetime) -> bool:
    """Whether a session has gone quiet. One with no times has: its bookmark keeps it from being sent twice."""
    try:
        said = datetime.fromisoformat(latest or "")
    except ValueError:
        return True
    return now - said.replace(tzinfo=said.tzinfo or UTC) > IDLE


def _best_installed(draft: Draft) -> str:
    found = installed(draft.root, draft.workspace.environ)
    if found and found[0] != "ollama":
        return found[0]
    advice = (
        "Name its model: --extractor ollama:MODEL. `ollama list` shows them." if found else "Install one, and log in."
    )
    cause = "Ollama is installed." if found else "None of claude, codex, gemini and ollama is on the PATH."
    raise CompoundMemoryError("MODEL_COMMAND_NOT_FOUND", f"{cause} {advice}")
