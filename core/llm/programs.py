"""Putting one question to a program: the user's own command, or an agent's CLI in isolation."""

import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from threading import Event

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm import ollama
from compound_memory.core.llm.failures import diagnosis, failed, reported_error, unsafe
from compound_memory.core.llm.presets import DENY_ALL_TOOLS, SYSTEM_PROMPT, Preset, codex_servers_off
from compound_memory.core.llm.process import Finished, run
from compound_memory.core.llm.questions import Question, items_in
from compound_memory.core.llm.routes import Route, gemini_home, gemini_variables_file
from compound_memory.core.text.decoding import JsonObject

# These would tie the CLI to the project, or to the agent's session whose hook started us.
_TIES = ("CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE", "CLAUDE_CODE_SSE_PORT", "GEMINI_PROJECT_DIR", "OLDPWD")
_GEMINI_LOGIN = ("settings.json", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json")
_DOWNLOAD_SECONDS = 3600.0


@dataclass(frozen=True)
class Command:
    """Any program that reads a prompt and prints a reply. It runs as it would in the user's shell."""

    words: list[str]
    timeout: float

    def answer(self, question: Question, stop: Event | None = None) -> list[JsonObject]:
        finished = run(self.words, question.prompt, self.timeout, stop=stop)
        if finished.status:
            raise failed(self.words[0], finished, question.prompt)
        return items_in(finished.stdout, question.key)


@dataclass(frozen=True)
class Ollama:
    path: str
    model: str
    timeout: float
    environ: Mapping[str, str]

    def answer(self, question: Question, stop: Event | None = None) -> list[JsonObject]:
        server = ollama.server_url(self.environ)
        command = [sys.executable, "-I", ollama.__file__, server, self.model, question.schema]
        ask = partial(run, command, question.prompt, self.timeout, name="ollama", environ=self.environ, stop=stop)
        finished = ask()
        if finished.status == ollama.LACKS_MODEL:
            pulled = run([self.path, "pull", self.model], "", _DOWNLOAD_SECONDS, environ=self.environ, stop=stop)
            finished = pulled if pulled.status else ask()
        if finished.status:
            raise failed("ollama", finished, question.prompt)
        return items_in(finished.stdout, question.key)


@dataclass
class Agent:
    preset: Preset
    path: str
    route: Route
    timeout: float
    environ: Mapping[str, str]

    def answer(self, question: Question, stop: Event | None = None) -> list[JsonObject]:
        self.require_safety_flags()
        # JSON's escapes, which a model reads as the characters and the CLI does not.
        escapes = {sigil: f"\\u{ord(sigil):04x}" for sigil in self.preset.sigils}
        prompt = question.prompt.translate(str.maketrans(escapes))
        model = ("--model", self.route.model) if self.route.model else ()
        finished = self._run((*self.preset.arguments, *model), prompt, question.schema, stop)
        if finished.status or reported_error(finished.stdout):  # Some versions report a failure and exit with 0.
            raise diagnosis(self.preset, finished, prompt)
        answer = json.dumps(items_in(finished.stdout, question.key))
        for sigil, escape in escapes.items():
            if escape not in question.prompt:  # A model may copy the escape itself into a quote.
                answer = answer.replace("\\" + escape, sigil)
        return list(json.loads(answer))

    def require_safety_flags(self) -> None:
        if self._missing_flags:
            raise unsafe(self.preset, f"lacks {', '.join(self._missing_flags)}")

    @cached_property
    def _missing_flags(self) -> list[str]:
        """The safety flags that the program's help lacks. Help with no flags tells nothing; an unknown one fails."""
        finished = self._run(self.preset.help_arguments)
        offered = set(re.findall(r"(?<![\w-])--[a-z][\w-]*", finished.stdout + finished.stderr))
        return [flag for flag in self.preset.safety_flags if offered and flag not in offered]

    def _run(
        self, arguments: tuple[str, ...], prompt: str = "", schema: str = "", stop: Event | None = None
    ) -> Finished:
        with tempfile.TemporaryDirectory(prefix="compound-memory-", ignore_cleanup_errors=True) as name:
            scratch, folder = Path(name), Path(name, "empty")
            folder.mkdir()
            variables = dict(self.preset.variables) | dict.fromkeys(self.route.withheld, "")
            filled = {"{schema}": schema, "{scratch}": name, "{folder}": str(folder)}
            for word, file, text in (
                ("{schema_file}", "schema.json", schema),
                ("{policy_file}", "deny.toml", DENY_ALL_TOOLS),
                ("{system_file}", "system.md", SYSTEM_PROMPT),
                ("{variables_file}", "variables.json", json.dumps({"env": variables})),
            ):
                (scratch / file).write_text(text, "utf-8")
                filled[word] = str(scratch / file)
            if "{servers_off}" in arguments:
                filled["{servers_off}"] = codex_servers_off(self.environ)
            if self.preset.settings_file:
                file, text = self.preset.settings_file
                (folder / file).parent.mkdir()
                (folder / file).write_text(text, "utf-8")
            if "GEMINI_CLI_HOME" in variables:
                _lend_gemini_login(gemini_home(self.environ), scratch / ".gemini")
            command = [self.path, *(filled.get(word, word) for word in arguments)]
            environ = {**self.environ, "PWD": str(folder)} | {
                key: filled.get(value, value) for key, value in variables.items()
            }
            environ = {key: value for key, value in environ.items() if key not in (*_TIES, *self.route.withheld)}
            return run(command, prompt, self.timeout, folder=folder, scratch=scratch, environ=environ, stop=stop)


def _lend_gemini_login(own: Path, lent: Path) -> None:
    """A home with the user's login and settings alone. The session that Gemini saves there goes with it."""
    lent.mkdir()
    lend = shutil.copyfile if os.name == "nt" else os.symlink  # Links need a privilege there.
    for file in (*(own / name for name in _GEMINI_LOGIN), gemini_variables_file(own)):
        if file.is_file():
            lend(file.absolute(), lent / file.name)
    if not (lent / ".env").exists():
        (lent / ".env").touch()  # Or it would take one from a folder above, where other users can write.


def words_of(command: str) -> list[str]:
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise CompoundMemoryError(
            "INVALID_COMMAND", f"The model command cannot be read ({error}). Check its quotes."
        ) from None
    return [word.strip('"') for word in words] if os.name == "nt" else words
