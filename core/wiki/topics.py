"""Topic pages: what was drafted or written on a topic, and then a bullet for each statement.

A statement's bullet is a file of its own in the topic's folder, so that two branches never edit one file. The page is
those files read as one. Bullets may also stand in the page's own file, where release 1.0 put them.
"""

import re
from dataclasses import dataclass
from posixpath import basename

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import slug
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.paths import WIKI
from compound_memory.core.store.purged import served_state
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.saved_text import SavedText, without_bullet
from compound_memory.core.wiki.citations import UNCITED, cited_as, cited_refs, without_lapsed, without_passages

TOPICS = f"{WIKI}/topics"
REF_PREFIX = "statement:"
MARKER_LENGTH = 12

_MARKER = re.compile(rf" \^([0-9a-f]{{{MARKER_LENGTH}}})$")
_BULLET_FILE = re.compile(rf"({re.escape(TOPICS)}/[^/]+)/[0-9a-f]{{{MARKER_LENGTH}}}\.md")


@dataclass(frozen=True)
class TopicView:
    text: str
    files: dict[str, str]  # the digest of each file that it was read from
    verified: bool
    own_lines: int  # how many of its lines are those of the page's own file


def topic_locator(topic: str) -> str:
    return f"{TOPICS}/{slug(topic)}.md"


def statement_ref(locator: str, value: str) -> str:
    return REF_PREFIX + short(digest(f"{locator}\n{value}"), MARKER_LENGTH)


def bullet_file(locator: str, ref: str) -> str:
    return f"{locator.removesuffix('.md')}/{ref.removeprefix(REF_PREFIX)}.md"


def page_of(locator: str) -> str:
    """The page that a file is read as."""
    found = _BULLET_FILE.fullmatch(locator)
    return f"{found[1]}.md" if found else locator


def bullet_refs(text: str) -> list[str]:
    return [REF_PREFIX + marker[1] for line in text.split("\n") if (marker := _MARKER.search(line.rstrip()))]


def read_topic(snapshot: Snapshot, locator: str) -> TopicView | None:
    """A topic page, joined from its own file and its statements' files. None if none says anything."""
    ledger, files, verified = snapshot.ledger, {}, True

    def view_of(file: str) -> str:
        nonlocal verified
        if not (content := snapshot.read(file)):
            return ""
        written = decode(content)
        text, all_lines_approved = _approved_view(snapshot, locator, written)
        heads = standing.heads if (standing := ledger.standings.get(file)) else []
        files[file] = digest(written)
        verified &= all_lines_approved or any(event.change.digest in (files[file], digest(text)) for event in heads)
        return text

    own = without_lapsed(snapshot, view_of(locator))
    said, title, bullets = {*bullet_refs(own), *cited_refs(snapshot, own)}, "", []
    for file in _bullet_files(snapshot, locator):
        for line in filter(str.strip, view_of(file).split("\n")):
            if line.startswith("# "):
                title = title or line
            elif said.isdisjoint(bullet_refs(line)):
                bullets.append(f"{line}\n")
    if not (own or bullets):
        return None
    opening = own.removesuffix("\n") + "\n" if own else title and f"{title}\n"
    gap = "\n" if opening and not opening.endswith("\n\n") and not bullet_refs(opening[-20:]) else ""
    text = opening + gap + "".join(bullets) if bullets else own
    return TopicView(text, files, verified, len(own.removesuffix("\n").split("\n")) if own else 0)


def _bullet_files(snapshot: Snapshot, locator: str) -> list[str]:
    """The files of a topic's statements, oldest first."""

    def approved_at(file: str) -> str:
        standing = snapshot.ledger.standings.get(REF_PREFIX + basename(file).removesuffix(".md"))
        return standing.history[0].receipt.completed_at if standing else "never"

    files = snapshot.walk(locator.removesuffix(".md")) if locator.endswith(".md") else []
    return sorted((file for file in files if page_of(file) == locator), key=approved_at)


def _approved_view(snapshot: Snapshot, locator: str, text: str) -> tuple[str, bool]:
    """The text less retired bullets, which a merge can bring back, and whether all the rest is approved."""
    lines, approved, bullets = [], True, 0
    for line in text.split("\n"):
        marker = _MARKER.search(line.rstrip())
        ref = REF_PREFIX + marker[1] if marker else ""
        state = served_state(snapshot, ref)
        lines.append(line if state in (None, "active") else "")
        if marker and state == "active":
            approved &= statement_ref(locator, line[: marker.start()].removeprefix("- ")) == ref
            bullets += 1
        elif lines[-1].strip():
            approved &= line.startswith("# ") and f"{slug(line[2:])}.md" == basename(locator)
    return "\n".join(lines), approved and bullets > 0


def mark_of(ref: str) -> str:
    """What a claim's bullet, and a passage that cites it, both hold."""
    return cited_as(ref).removeprefix(REF_PREFIX)


def topic_files_without(snapshot: Snapshot, ref: str) -> dict[str, bytes]:
    """The files that have this claim's bullet, or passages drafted from it, as they would be without them."""
    cleaned, mark = {}, mark_of(ref)
    for file, text in snapshot.memo("topic files", lambda: _topic_files(snapshot)).items():
        if mark not in text or not (content := snapshot.read(file)):
            continue
        try:
            saved = SavedText(without_bullet(content, mark, file), file)
            # A passage that cites nothing was written from the same claims, and may repeat any of them.
            also = UNCITED if f"[{cited_as(ref)}]" in saved.text else None
            if (after := saved.encode(without_passages(snapshot, saved.text, ref.__eq__, also))) != content:
                cleaned[file] = after
        except CompoundMemoryError:
            continue  # It is reported as unreadable.
    return cleaned


def _topic_files(snapshot: Snapshot) -> dict[str, str]:
    texts = {}
    for file in snapshot.walk(TOPICS):
        try:
            texts[file] = decode(snapshot.read(file) or b"")
        except CompoundMemoryError:
            continue
    return texts
