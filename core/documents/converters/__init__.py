"""Documents of every format as Markdown: what a reader of the file would see, and nothing from outside the file."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from posixpath import splitext

from compound_memory.core.documents.published import block_emptied
from compound_memory.core.errors import CompoundMemoryError, install_advice
from compound_memory.core.text.decoding import decode, encoding_notes, is_binary

PLAIN_SUFFIXES = (".md", ".markdown", ".mdc", ".txt")


class UnreadableError(Exception):
    """A document that cannot be converted. The message goes on from its name, and ends with what to do."""


@dataclass(frozen=True)
class Format:
    module: str
    max_megabytes: int  # What converts in some seconds.
    keeps_lines: bool  # Whether a line of the Markdown has the number that it has in the file.


_ASCIIDOC, _HTML = Format("asciidoc", 8, keeps_lines=True), Format("html", 8, keeps_lines=False)
_RST = Format("rst", 2, keeps_lines=False)
PDF = Format("pdf", 50, keeps_lines=False)
_FORMATS = {
    ".mdx": Format("mdx", 8, keeps_lines=True),
    ".adoc": _ASCIIDOC,
    ".asciidoc": _ASCIIDOC,
    ".rst": _RST,
    ".html": _HTML,
    ".htm": _HTML,
    ".pdf": PDF,
}
DOCUMENT_SUFFIXES = (*PLAIN_SUFFIXES, *_FORMATS)
_FROM_THE_BUILD = re.compile(r"\s*+\.\. ++(?:include|literalinclude|only|ifconfig)::|(?:include|ifeval)::")


def format_of(name: str) -> Format | None:
    """The format to convert a file from. None for Markdown, plain text and whatever else is read as it is."""
    return _FORMATS.get(splitext(name)[1].lower())


def to_markdown(name: str, content: bytes) -> str:
    """The text of the file `name`, which its suffix says how to read. A refusal names the cause and the next step."""
    form = format_of(name)
    try:
        if form is not PDF and is_binary(content):
            raise UnreadableError("is not text. Save it as Markdown or plain text.")
        if form and len(content) > form.max_megabytes << 20:
            raise CompoundMemoryError("TOO_LARGE", f"{name} is over {form.max_megabytes} MB. Split it.")
        return _converted(form.module, content) if form else block_emptied(decode(content))
    except UnreadableError as error:
        raise CompoundMemoryError("NOT_A_DOCUMENT", f"{name} {error}") from None
    except RecursionError:
        raise CompoundMemoryError("NOT_A_DOCUMENT", f"{name} is nested too deeply. Save it as Markdown.") from None
    except ImportError:
        advice = install_advice("documents")
        raise CompoundMemoryError("EXTRA_REQUIRED", f"{name} needs the extra `documents`. {advice}") from None


def reading_notes(name: str, content: bytes) -> list[str]:
    """What a preview says of how the file was read."""
    if format_of(name) is _HTML and import_module(f"{__name__}.html").declared_encoding(content):
        return []
    return encoding_notes(content, name) + _left_out(name, content)


def _left_out(name: str, content: bytes) -> list[str]:
    """A note on the includes and conditional text that a reader of the built page sees, and we do not."""
    if format_of(name) not in (_RST, _ASCIIDOC):
        return []
    lines = [at for at, line in enumerate(decode(content).split("\n"), 1) if _FROM_THE_BUILD.match(line)]
    if not lines:
        return []
    return [f"{name}: includes and conditional text are left out ({len(lines):,}, the first at line {lines[0]})."]


@lru_cache(maxsize=512)  # A plan is made twice, and the console reads every page again after each change.
def _converted(module: str, content: bytes) -> str:
    convert: Callable[[bytes], str] = import_module(f"{__name__}.{module}").convert
    return convert(content)
