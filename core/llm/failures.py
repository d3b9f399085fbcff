"""Why a model's program failed, in its provider's own words."""

import json
import re
from contextlib import suppress

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.llm.presets import Preset
from compound_memory.core.llm.process import Finished
from compound_memory.core.llm.questions import TERMINAL_CODE

# The failures that the words of one prompt can cause.
OF_THE_INPUT = ("MODEL_COMMAND_FAILED", "MODEL_COMMAND_TIMEOUT", "MODEL_REPLY_MALFORMED", "MODEL_REPLY_TOO_LARGE")

_LIMITED = re.compile(
    r"rate.?limit|usage limit|hit your .{0,20}limit|quota|credit balance|too many requests|overloaded|\b[45]29\b", re.I
)
_LOGGED_OUT = re.compile(r"log.?in\b|logged|sign.?in\b|auth(?!or\b)|api.?key|credential|\b40[13]\b", re.I)
_UNKNOWN_FLAG = re.compile(r"(?:unknown|unexpected|unrecognized) (?:option|argument|flag|feature|configuration)", re.I)
_ERROR_LINE = re.compile(r"^(?=\S).*error.*", re.I | re.M)  # A stack's lines are indented.
_JSON_AT_A_LINE = re.compile(r"^(?:[A-Za-z]+: )?(?=[{\[])", re.M)
_IT_SAID = " It said: "
_LAST_VALUES = 20
_MESSAGE_CHARS = 400


def without_its_words(message: str) -> str:
    """A failure's message less the program's own words, which may quote a session, for `status`."""
    ours, quoted, _ = message.partition(_IT_SAID)
    return f"{ours} `compound-memory candidates extract` shows what it said." if quoted else ours


def failed(name: str, finished: Finished, prompt: str) -> CompoundMemoryError:
    how = f"exited with status {finished.status}" if finished.status else "failed"
    return CompoundMemoryError(
        "MODEL_COMMAND_FAILED",
        f"The model command {name} {how}. Check that it works by itself, then try again."
        + _quoted(_own_words(finished, prompt)),
    )


def diagnosis(preset: Preset, finished: Finished, prompt: str) -> CompoundMemoryError:
    name, words = preset.program, _own_words(finished, prompt)
    if _UNKNOWN_FLAG.search(words) or _UNKNOWN_FLAG.match(finished.stderr):
        return unsafe(preset, "refused one of the flags")
    if _LIMITED.search(words):
        message = f"`{name}` has reached a limit. Nothing is lost; run this again once the limit has reset."
        return CompoundMemoryError("MODEL_RATE_LIMITED", message + _quoted(words))
    if _LOGGED_OUT.search(words):
        message = f"`{name}` was not let in. If its login has expired: {preset.login} Then run this again."
        return CompoundMemoryError("MODEL_LOGIN_NEEDED", message + _quoted(words))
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


def _quoted(words: str) -> str:
    return f"{_IT_SAID}“{words}”" if words else ""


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
