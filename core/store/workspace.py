"""A project, with the clock and the person that the core acts for."""

import getpass
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import Paths, locate, user_home

LOCK_SECONDS = 60.0
# What each agent sets for the commands that it runs. The last is a convention that others follow.
AGENT_VARIABLES = {
    "CLAUDECODE": "Claude Code",
    "CLAUDE_CODE_CHILD_SESSION": "Claude Code",
    "CODEX_THREAD_ID": "Codex",
    "CODEX_SANDBOX": "Codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "Codex",
    "CODEX_CI": "Codex",
    "GEMINI_CLI": "Gemini CLI",
    "CURSOR_AGENT": "Cursor",
    "COPILOT_CLI": "Copilot",
    "COPILOT_AGENT": "Copilot",
    "OPENCODE": "OpenCode",
    "AI_AGENT": "another agent",
}


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Workspace:
    paths: Paths
    environ: Mapping[str, str]
    clock: Callable[[], datetime] = _now
    named_actor: str | None = None
    lock_seconds: float = LOCK_SECONDS

    @classmethod
    def open(
        cls,
        root: Path,
        *,
        actor: str | None = None,
        clock: Callable[[], datetime] | None = None,
        environ: Mapping[str, str] | None = None,
    ) -> "Workspace":
        """The workspace at `root`, set up or not. Opening creates nothing."""
        with plain_errors():
            return cls(locate(root), os.environ if environ is None else environ, clock or _now, actor)

    @property
    def root(self) -> Path:
        return self.paths.root

    @property
    def home(self) -> Path:
        return user_home(self.environ)

    @cached_property
    def actor(self) -> str:
        name = self.named_actor or (ask_git(self.root, "config", "user.name") or "").strip() or _login_name()
        return " ".join(name.split())[:128]

    @property
    def agent(self) -> str | None:
        """The agent whose shell this is. An agent can hide that, so it catches the eager and not the hostile."""
        found = [name for name in AGENT_VARIABLES if self.environ.get(name, "") not in ("", "0")]
        if found == ["CLAUDECODE"] and "CLAUDE_CODE_SSE_PORT" in self.environ and os.isatty(0):
            return None  # Claude Code's editor extensions set both in a person's terminal. Its own shell has none.
        return AGENT_VARIABLES[found[0]] if found else None


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
