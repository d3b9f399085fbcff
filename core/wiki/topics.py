"""Topic pages: a heading, and one bullet for each promoted claim, marked with an id made from its words."""

import re
from posixpath import basename

from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.ledger import Ledger
from compound_memory.core.store.paths import WIKI
from compound_memory.core.text.locators import slug

TOPICS = f"{WIKI}/topics"
REF_PREFIX = "statement:"
MARKER_LENGTH = 12

_MARKER = re.compile(rf" \^([0-9a-f]{{{MARKER_LENGTH}}})$")


def statement_ref(locator: str, value: str) -> str:
    return REF_PREFIX + short(digest(f"{locator}\n{value}"), MARKER_LENGTH)


def approved_view(ledger: Ledger, locator: str, text: str) -> tuple[str, bool]:
    """The text less retired bullets, which a union merge can bring back, and whether all the rest is approved."""
    lines, approved, bullets = [], True, 0
    for line in text.split("\n"):
        marker = _MARKER.search(line.rstrip())
        ref = REF_PREFIX + marker[1] if marker else ""
        state = ledger.state_of(ref)
        lines.append(line if state in (None, "active") else "")
        if marker and state == "active":
            approved &= statement_ref(locator, line[: marker.start()].removeprefix("- ")) == ref
            bullets += 1
        elif lines[-1].strip():
            approved &= line.startswith("# ") and f"{slug(line[2:])}.md" == basename(locator)
    return "\n".join(lines), approved and bullets > 0
