"""Planning `sessions sync --git`: the commit messages that the catalog lacks, saved as one private copy."""

import json
from functools import cache
from typing import NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.evidence.sources import SESSIONS_ROUTE, TRANSCRIPTS, tombstones
from compound_memory.core.evidence.sync import Derive, stage_import
from compound_memory.core.evidence.transcripts.bots import is_bot
from compound_memory.core.evidence.transcripts.formats.git_history import FORMAT, SCHEMA
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git, require_git
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions, sources
from compound_memory.core.text.citations import COMMIT
from compound_memory.core.text.visible import counted

# A model is called at least once a session, and a purge erases a session whole.
COMMITS_A_SESSION = 200


class Commit(NamedTuple):
    name: str
    at: str
    message: str


def plan_git_sync(draft: Draft, revisions: str, derive: Derive) -> None:
    draft.intent.operation = "sessions-sync"
    logged, bots = read_commits(draft, revisions)
    purged = tombstones(draft)
    known = sessions.event_ids(draft, COMMIT) | purged
    new = [commit for commit in logged if COMMIT + commit.name not in known]
    runs = {
        run[0].name + run[-1].name: run
        for start in range(0, len(new), COMMITS_A_SESSION)
        for run in [new[start : start + COMMITS_A_SESSION]]
    }
    runs = {session: run for session, run in runs.items() if session_id_of(FORMAT, session) not in purged}
    count = sum(map(len, runs.values()))
    draft.report.preview |= {"files": int(count > 0), "commits": count}
    if bots:
        draft.report.note(f"Left out: {counted(bots, 'commit')} by bots.")
    if not count:
        draft.report.note(f"{revisions} has no new commit: {len(logged):,} were imported or purged before.")
        return
    content = b"".join(_line(session, run) for session, run in runs.items())
    origin, content_digest = f"git {new[0].name[:8]}..{new[-1].name[:8]}", digest(content)
    raw = f"{TRANSCRIPTS}/{short(content_digest)}-commits.jsonl"
    draft.write(raw, content, area="private")
    sources.add(draft, raw, origin, SESSIONS_ROUTE, FORMAT, len(content), content_digest)
    draft.report.show("import", origin, note=f"{counted(count, 'commit message')}, {len(content):,} bytes")
    stage_import(draft, raw, derive)


def read_commits(snapshot: Snapshot, revisions: str) -> tuple[list[Commit], int]:
    """People's commits, oldest first, and the number of those by bots. In a subfolder, only those that touch it."""
    prefix = ask_git(snapshot.root, "rev-parse", "--show-prefix")
    if prefix is None:
        if snapshot.paths.in_git:
            require_git(snapshot.root)
        raise CompoundMemoryError(
            "GIT_FAILED", "This project is in no git repository, so it has no history. Leave out --git."
        )
    options = ("-z", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%H%n%at%n%an%n%ae%n%B")
    folder = ["."] if prefix.strip() else []
    log = ask_git(snapshot.root, "log", *options, "--end-of-options", *revisions.split(), "--", *folder)
    if log is None:
        advice = "Name a branch that has commits, or a shorter range such as v1.0..HEAD."
        raise CompoundMemoryError("UNKNOWN_REF", f"Git could not list the commits of {revisions}. {advice}")
    commits, bots, by_bot = [], 0, cache(is_bot)
    for record in filter(None, log.split("\0")):
        name, at, author, email, message = record.split("\n", 4)
        if by_bot(author, email):
            bots += 1
        elif message := message.strip():
            commits.append(Commit(name, at, message))
    return commits, bots


def _line(session: str, run: list[Commit]) -> bytes:
    commits = [{"commit": name, "at": int(at or 0), "message": message} for name, at, message in run]
    return json.dumps({"schemaVersion": SCHEMA, "session": session, "commits": commits}).encode() + b"\n"
