"""How text reaches a widget: never parsed as markup, and with nothing invisible left in it."""

import re
from datetime import datetime

from textual.content import Content

from compound_memory.core.text.visible import counted as counted
from compound_memory.core.text.visible import visible

MUTED = "$text-muted"
ACCENT = "$text-accent"
PRIMARY = "$text-primary"
GOOD = "$text-success"
CAUTION = "$text-warning"
BAD = "$text-error"
KEY = f"bold {ACCENT}"
SEVERITIES = {"error": ("✗", BAD), "warning": ("▲", CAUTION), "note": ("·", PRIMARY)}

Part = str | tuple[str, str] | Content  # plain text, text with a style, or what `literal` already made

_ID = re.compile(r"([a-z0-9]{1,12}[:_])?((?:my)?[0-9a-f-]{12,64})")
_AGES = (("y", 365 * 86400), ("w", 7 * 86400), ("d", 86400), ("h", 3600), ("m", 60))


def literal(*parts: Part) -> Content:
    """Content from text that is never read as markup. The console makes content in no other way."""
    return Content.assemble(
        *(
            part if isinstance(part, Content) else _shown(part) if isinstance(part, str) else (_shown(part[0]), part[1])
            for part in parts
        )
    )


def cell(text: str, width: int, style: str = "", *, right: bool = False) -> Content:
    """One line of exactly `width` columns."""
    content = literal((" ".join(text.split("\n")), style)).truncate(width, ellipsis=True)
    gap = width - content.cell_length
    return content.pad_left(gap) if right else content.pad_right(gap)


def meter(share: float, width: int, style: str = PRIMARY) -> Content:
    """A bar whose filled part differs in shape as well as in colour."""
    filled = min(width, max(round(share * width), share > 0))
    return literal(("━" * filled, style), ("┄" * (width - filled), "$foreground 25%"))


def hint(text: str, style: str = MUTED) -> Content:
    """Our own words, in which `keys` stand between backticks."""
    return literal(*((piece, KEY if index % 2 else style) for index, piece in enumerate(text.split("`"))))


def kind_name(kind: str) -> str:
    """A finding's kind as a screen says it. Scripts know an entry's kinds by AIWG's word."""
    return kind.replace("canonical", "entry")


def brief(ref: str, length: int = 8) -> str:
    """An id cut to a prefix that the command line accepts, or a page's place in the wiki."""
    if found := _ID.fullmatch(ref):
        return (found[1] or "").removeprefix("sha256:") + found[2][:length]
    return ref.removeprefix(".aiwg/wiki/")


def age(moment: str, now: str) -> str:
    try:
        seconds = (datetime.fromisoformat(now) - datetime.fromisoformat(moment)).total_seconds()
    except (ValueError, TypeError):
        return "?"
    return next((f"{int(seconds // size)}{unit}" for unit, size in _AGES if seconds >= size), "now")


def when(moment: str | None) -> str:
    return (moment or "")[:16].replace("T", " ")


def _shown(text: str) -> str:
    return visible(text).replace("\t", "    ")
