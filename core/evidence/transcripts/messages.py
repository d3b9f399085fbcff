"""Making messages: the one place where text is cleaned and keys are derived."""

import hashlib
import re
import unicodedata
from collections import Counter
from functools import cache

from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import utc
from compound_memory.core.text.decoding import JsonObject

PACK_TAG = "compound-memory-pack"

_SURROGATE = re.compile("[\ud800-\udfff]")
_UUID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:32]


def is_uuid(value: str) -> bool:
    """Whether an id can be trusted to be unique, unlike a counter or a redactor's placeholder."""
    return _UUID.fullmatch(value) is not None


def storable(text: str) -> str:
    """`text` without NULs and lone surrogates, which JSON allows and SQLite and UTF-8 do not."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _SURROGATE.sub("\ufffd", text)
    return text.replace("\0", "")


@cache
def _opening(tags: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(f"<({'|'.join(tags)})(?=[\\s>]|$)")


def strip_spans(text: str, *tags: str, unclosed: bool = False) -> str:
    """Remove each `<tag ...>...</tag>`, in linear time.

    With `unclosed`, a span that never closes runs to the end; otherwise it is a mere mention of the tag.
    """
    if "<" not in text:
        return text
    opening = _opening(tags)
    kept: list[str] = []
    never_closed: set[str] = set()
    start = position = 0
    while match := opening.search(text, position):
        closing = f"</{match[1]}>"
        end = -1 if closing in never_closed else text.find(closing, match.end())
        if end >= 0:
            kept.append(text[start : match.start()])
            start = position = end + len(closing)
        elif unclosed:
            return "".join([*kept, text[start : match.start()]])
        else:
            never_closed.add(closing)
            position = match.end()
    return "".join([*kept, text[start:]])


def between(text: str, tag: str) -> str | None:
    """What the first `<tag>` and the last `</tag>` enclose, or None without the opening tag."""
    _, found, rest = text.partition(f"<{tag}>")
    return rest.rsplit(f"</{tag}>", 1)[0] if found else None


def clean(text: str) -> str:
    """The text as it is kept. Our own packs go, or they would come back as new knowledge."""
    text = unicodedata.normalize("NFC", storable(text))
    if "\r" in text:
        text = text.replace("\r\n", "\n")
    return strip_spans(text, PACK_TAG, unclosed=True).strip()


def make(
    session: str, identity: str, role: Role, text: str, at: object, cwd: str = "", authored: bool = True
) -> Message | None:
    """A message, or None if no text is left. `identity` is what its copies share, besides role and text."""
    text = clean(text)
    if not text:
        return None
    return Message(session, digest(identity, role, text), role, text, utc(at), authored, storable(cwd) or None)


class Conversation:
    """Makes the messages of a session that is read whole, telling repeats apart by counting them."""

    def __init__(self, session: str, cwd: str = "") -> None:
        self.session = session
        self._cwd = cwd
        self._repeats: Counter[str] = Counter()

    def say(
        self,
        role: Role,
        text: str,
        at: object = None,
        native_id: str = "",
        authored: bool = True,
        by_time: bool = False,
    ) -> list[Message]:
        """No message or one.

        A UUID follows its message into a forked session, as does its time with `by_time`; any other id is local.
        """
        identity = native_id
        if not is_uuid(native_id):
            identity = (by_time and utc(at)) or f"{self.session} {native_id}"
            words = digest(identity, role, clean(text))
            self._repeats[words] += 1
            identity = f"{identity} {self._repeats[words]}"
        message = make(self.session, identity, role, text, at, self._cwd, authored)
        return [message] if message else []


class Chain:
    """Makes the messages of a session that has no ids: each is known by everything said before it."""

    def __init__(self, state: JsonObject) -> None:
        self._state = state

    def say(self, role: Role, text: str, at: object = None, authored: bool = True) -> list[Message]:
        """No message or one."""
        session = self._state.get("session") or digest(clean(text), utc(at) or "")
        message = make(session, self._state.get("last") or session, role, text, at, authored=authored)
        if message is None:
            return []
        self._state.update(session=session, last=message.key)
        return [message]
