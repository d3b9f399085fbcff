"""What may become memory."""

from collections.abc import Iterable
from typing import NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.content import instruction_like
from compound_memory.core.guards.secrets import Secret, find_secrets, holds_issued_secret, holds_secret

GUARDS = ("instruction-like", "secret")
_KEEP_OUT = "Say where the secret is kept instead."
_OVERRULE = "If the guard is wrong, overrule it with --allow-flagged."


class Allowed(NamedTuple):
    """A stretch of text for which a reviewer overruled a guard."""

    guard: str
    start: int
    end: int


def one_line(text: str, limit: int, what: str) -> str:
    """`text` with its white space collapsed, refused if that is empty or longer than `limit`."""
    line = " ".join(text.replace("\0", " ").split())
    if any("\ud800" <= letter <= "\udfff" for letter in line[: limit + 1]):
        raise CompoundMemoryError("INVALID_TEXT", f"{what} holds bytes that are not text. Give it as UTF-8.")
    if not line:
        raise CompoundMemoryError("EMPTY_TEXT", f"{what} is empty. Give some text.")
    if len(line) > limit:
        raise CompoundMemoryError(
            "TOO_LONG", f"{what} has {len(line):,} characters, and the limit is {limit:,}. Shorten or split it."
        )
    return line


def screen(text: str, what: str, *, acknowledged: bool = False, allow_flagged: bool | None = None) -> None:
    """Refuse secrets, and text that addresses the reading agent unless a reviewer acknowledged that.

    `allow_flagged` is whether the reviewer overrules the guards, or None where nobody may.
    """
    if holds_issued_secret(text):
        raise CompoundMemoryError(
            "SECRET", f"{what} holds a secret: a provider's token or a private key, which nobody can allow. {_KEEP_OUT}"
        )
    if allow_flagged:
        return
    overrulable = allow_flagged is not None
    way_past = f" {_OVERRULE}" if overrulable else ""
    if holds_secret(text):
        raise CompoundMemoryError("SECRET", f"{what} holds a secret. {_KEEP_OUT}{way_past}", overrulable=overrulable)
    if not acknowledged and instruction_like(text):
        message = f"{what} reads as an instruction to override an agent. Reword it as a plain statement.{way_past}"
        raise CompoundMemoryError("INSTRUCTION_LIKE", message, overrulable=overrulable)


def guards_against(text: str) -> list[str]:
    return [guard for guard, flags in zip(GUARDS, (instruction_like, holds_secret), strict=True) if flags(text)]


def left_to_judge(text: str, guard: str, allowed: Iterable[Allowed]) -> str:
    """`text` with blanks where this guard is overruled."""
    for name, start, end in allowed:
        if name == guard:
            text = text[:start] + " " * len(text[start:end]) + text[end:]
    return text


def secrets_left(text: str, allowed: Iterable[Allowed]) -> list[Secret]:
    """The secrets that no reviewer allowed, and those that none can, whatever a receipt says."""
    rest = left_to_judge(text, "secret", allowed)
    return (
        find_secrets(text)
        if rest == text
        else sorted({*find_secrets(rest), *find_secrets(text, issued_only=True)}, key=lambda secret: secret.start)
    )


def flagged_lines(text: str) -> str:
    """What a reviewer must read to overrule the guards: the lines that trip one, or failing that the paragraphs."""
    secret = {text.count("\n", 0, found.start) for found in find_secrets(text)}
    lines = [line for at, line in enumerate(text.split("\n")) if at in secret or instruction_like(line)]
    wrapped = [
        part
        for part in text.split("\n\n")
        if instruction_like(part) and not any(map(instruction_like, part.split("\n")))
    ]
    return "\n".join(lines + wrapped) or text
