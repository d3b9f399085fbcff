"""What may become memory."""

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.guards import instruction_like
from compound_memory.core.text.secrets import holds_secret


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


def screen(text: str, what: str, *, acknowledged: bool = False) -> None:
    """Refuse secrets, and text that addresses the reading agent unless a reviewer acknowledged that."""
    if holds_secret(text):
        raise CompoundMemoryError("SECRET", f"{what} holds a secret. Say where the secret is kept instead.")
    if not acknowledged and instruction_like(text):
        raise CompoundMemoryError(
            "INSTRUCTION_LIKE", f"{what} reads as an instruction to override an agent. Reword it as a plain statement."
        )
