"""Why a model's program failed, in its provider's own words."""

import json
import re
from contextlib import suppress

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.model.presets import Preset
from compound_memory.core.model.process import Finished
from compound_memory.core.model.questions import TERMINAL_CODE
from compound_memory.core.text.secrets import redact

_LIMITED = re.compile(
    r"rate.?limit|usage limit|hit your .{0,20}limit|quota|credit balance|too many requests|overloaded|\b[45]29\b", re.I
)
_LOGGED_OUT = re.compile(r"log.?in\b|logged|sign.?in\b|auth(?!or\b)|api.?key|credential|\b40[13]\b", re.I)
_UNKNOWN_FLAG = re.compile(r"(?:unknown|unexpected|unrecognized) (?:option|argument|flag|feature|configuration)", re.I)
_ERROR_LINE = re.compile(r"^(?=\S).*error.*", re.I | re.M)  # A stack's lines are indented.
_JSON_AT_A_LINE = re.compile(r"^(?:[A-Za-z]+: )?(?=[{\[])", re.M)
_LAST_VALUES = 20
_MESSAGE_CHARS = 400


class ProgramError(CompoundMemoryError):
    """The program's words may quote a session, so `status` shows the message without them."""

    def __init__(self, code: str, cause: str, words: str, remedy: str) -> None:
        super().__init__(code, f"{cause} ({words}). {remedy}" if words else f"{cause}. {remedy}")
        self.for_status = f"{cause}. {remedy} `compound-memory candidates extract` shows its own words."


def failed(name: str, finished: Finished, prompt: str) -> CompoundMemoryError:
    cause = f"The model command {name} " + (f"exited with status {finished.status}" if finished.status else "failed")
    remedy = "Check that it works by itself, then try again."
    return ProgramError("MODEL_COMMAND_FAILED", cause, _own_words(finished, prompt), remedy)


def diagnosis(preset: Preset, finished: Finished, prompt: str) -> CompoundMemoryError:
    name, words = preset.program, _own_words(finished, prompt)
    if _UNKNOWN_FLAG.search(words) or _UNKNOWN_FLAG.match(finished.stderr):
        return unsafe(preset, "refused one of the flags")
    if _LIMITED.search(words):
        remedy = "Nothing is lost; run this again once the limit has reset or been raised."
        return ProgramError("MODEL_RATE_LIMITED", f"`{name}` has reached a limit", words, remedy)
    if _LOGGED_OUT.search(words):
        remedy = f"If its login has expired: {preset.login} Then run this again."
        return ProgramError("MODEL_LOGIN_NEEDED", f"`{name}` was not let in", words, remedy)
    return failed(name, finished, prompt)


def unsafe(preset: Preset, cause: str) -> CompoundMemoryError:
    name = preset.program
    return CompoundMemoryError(
        "MODEL_UNSAFE_VERSION",
        f"This version of `{name}` {cause}, by which the model is kept from tools and hooks, so it is not asked. "
        f"Upgrade `{name}`, or choose another model.",
    )


def reported_error(output: str) -> str:
    """The message of the last JSON value that reports an error, if any does."""
    for start in reversed(list(_JSON_AT_A_LINE.finditer(output))[-_LAST_VALUES:]):
        with suppress(ValueError, RecursionError):
            value = json.JSONDecoder().raw_decode(output, start.end())[0]
            if message := _message_in(value[-1] if value and isinstance(value, list) else value):
                return reported_error(message) or message  # A CLI may wrap its provider's reply whole.
    return ""


def _message_in(value: object) -> str:
    if not isinstance(value, dict):
        return ""
    if value.get("is_error"):
        return str(value.get("result") or value.get("errors") or value.get("subtype") or "")
    error = value.get("error")
    return str((error.get("message") if isinstance(error, dict) else error) or "")


def _own_words(finished: Finished, prompt: str) -> str:
    # Codex prints the prompt back, and a session about logins is no expired login.
    stdout, stderr = (
        TERMINAL_CODE.sub("", text.replace(prompt.strip(), "")) for text in (finished.stdout, finished.stderr)
    )
    said = stderr.strip() or stdout.strip()
    lines = _ERROR_LINE.findall(said) or [said.rpartition("\n")[2]]
    words = reported_error(stdout) or reported_error(stderr) or lines[-1]
    return redact("".join(filter(str.isprintable, " ".join(words.split()))))[:_MESSAGE_CHARS]
