"""Claude Code's session logs."""

from collections.abc import Iterator
from typing import TypeVar

from compound_memory.core.evidence.transcripts.formats.claude_text import in_tool_result, prose, typed
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import digest, is_uuid, make
from compound_memory.core.evidence.transcripts.outbox import Outbox
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import joined, obj, objects, string, text_parts
from compound_memory.core.text.decoding import JsonObject

_MARKS = {
    "file-history-snapshot": "snapshot",
    "summary": "leafUuid",
    "queue-operation": "sessionId",
    "last-prompt": "sessionId",
    "ai-title": "sessionId",
    "permission-mode": "sessionId",
}
_MAX_QUEUED = 32
_MAX_REWOUND = 1000
# `claude -p` and the Python SDK. Editors that people type in are built on the TypeScript one.
_SCRIPTS = ("sdk-cli", "sdk-py")

T = TypeVar("T")


def _is_record(record: JsonObject) -> bool:
    kind = string(record.get("type"))
    if kind in ("user", "assistant"):
        return "content" in obj(record.get("message"))
    return _MARKS.get(kind) in record or {"parentUuid", "sessionId", "type"} <= record.keys()


def _matches(head: Head) -> bool:
    return any(map(_is_record, head.records))


class _Queue:
    """Text typed while the agent works.

    It is logged up to three times: queued, attached, and as a turn. The last copy is the one kept, because a
    resumed session repeats that copy and not the queue's records.
    """

    def __init__(self, entries: list[JsonObject], outbox: Outbox) -> None:
        self._entries = entries
        self._outbox = outbox

    def enqueue(self, message: Message | None) -> None:
        """Queue a message. `None` holds the place of a notification, which shares the queue."""
        self._remember(message, "waiting")
        if message:
            self._outbox.add(message)

    def take(self, everything: bool) -> None:
        waiting = [entry for entry in self._entries if entry["stage"] == "waiting"]
        for entry in waiting if everything else waiting[:1]:
            entry["stage"] = "taken"

    def attach(self, message: Message) -> None:
        if self._replaces(digest(message.text), ("waiting", "taken")) is not False:
            self._outbox.add(message)
        self._remember(message, "attached")

    def turn(self, message: Message) -> None:
        replaced = None
        if self._entries:
            replaced = self._replaces(digest(message.text), ("waiting", "taken", "attached"))
            if replaced is None:  # Several queued lines can be delivered as one turn.
                for line in message.text.split("\n", _MAX_QUEUED):
                    self._replaces(digest(line.strip()), ("taken",))
            self._entries[:] = [entry for entry in self._entries if entry["stage"] == "waiting"]
        if replaced is not False:
            self._outbox.add(message)

    def _remember(self, message: Message | None, stage: str) -> None:
        self._entries.append(
            {"stage": stage, "words": message and digest(message.text), "key": message and message.key}
        )
        del self._entries[:-_MAX_QUEUED]

    def _replaces(self, words: str, stages: tuple[str, ...]) -> bool | None:
        """Withdraw an earlier copy: None if there is none, False if it was already handed out."""
        for entry in self._entries:
            if entry["words"] == words and entry["stage"] in stages:
                self._entries.remove(entry)
                return self._outbox.withdraw(entry["key"])
        return None


class _Log:
    def __init__(self, source: Source) -> None:
        self.outbox = Outbox()
        self._source = source
        self._state = source.state
        self._queue = _Queue(source.state.setdefault("queue", []), self.outbox)
        self._session: str = source.state.get("session", "")
        self._cwd: str = source.state.get("cwd", "")
        # By the record that it follows: each prompt's id, and where it came in the outbox.
        self._prompts: dict[str, tuple[object, int]] = {}
        # The message that each attachment or note follows. A rewind may name that, or one of them.
        self._follows: dict[str, str] = {}

    def feed(self, record: JsonObject) -> None:
        session, cwd = record.get("sessionId", self._session), record.get("cwd", self._cwd)
        if session != self._session or cwd != self._cwd:
            self._enter(string(session) or self._session, string(cwd) or self._cwd)
        if record.get("isSidechain"):
            return
        kind = record.get("type")
        if kind in ("attachment", "system") and (parent := self._parent(record)):
            _keep(self._follows, string(record.get("uuid")), parent)
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "queue-operation":
            if record.get("operation") == "enqueue":
                self._queue.enqueue(self._queued(record, record.get("content")))
            else:
                self._queue.take(everything=record.get("operation") == "popAll")
        elif kind == "attachment":
            attachment = obj(record.get("attachment"))
            is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandMode") in (None, "prompt")
            if is_prompt and _is_human(attachment) and (message := self._queued(record, attachment.get("prompt"))):
                self._queue.attach(message)

    def _enter(self, session: str, cwd: str) -> None:
        self._state["session"] = self._session = session and self._source.session(session, cwd)
        self._state["cwd"] = self._cwd = cwd

    def _assistant(self, record: JsonObject) -> None:
        body = obj(record.get("message"))
        texts = text_parts(body.get("content"))
        if not texts or record.get("isApiErrorMessage") or body.get("model") == "<synthetic>":
            return
        if message := self._make(record, "assistant", joined(texts)):
            self.outbox.add(message)

    def _user(self, record: JsonObject) -> None:
        if not _is_human(record):
            return
        content = obj(record.get("message")).get("content")
        for block in objects(content):
            if block.get("type") == "tool_result":
                words = in_tool_result(block, record.get("toolUseResult"))
                if words and (message := self._make(record, "human", words)):
                    self.outbox.add(message)
        if texts := text_parts(content):
            place = self.outbox.added
            if message := self._make(record, "human", joined([typed(text) for text in texts])):
                self._queue.turn(message)
            self._rewind_to(record, place)

    def _rewind_to(self, prompt: JsonObject, place: int) -> None:
        """Withdraw an earlier prompt that followed the same record as this one, and all that came of it."""
        parent = self._parent(prompt)
        if not (is_uuid(parent) and is_uuid(string(prompt.get("uuid")))):
            return
        replaced, first = self._prompts.pop(parent, (prompt.get("uuid"), place))
        if replaced != prompt.get("uuid"):
            self.outbox.withdraw_between(first, place)
        _keep(self._prompts, parent, (prompt.get("uuid"), place))

    def _parent(self, record: JsonObject) -> str:
        parent = string(record.get("parentUuid"))
        return parent and self._follows.get(parent, parent)

    def _queued(self, record: JsonObject, content: object) -> Message | None:
        text = joined([typed(text) for text in text_parts(content)])
        command, _, arguments = text.partition(" ")
        if command.startswith("/") and command.count("/") == 1:
            text = prose(arguments)
        return self._make(record, "human", text)

    def _make(self, record: JsonObject, role: Role, text: str) -> Message | None:
        identity, at = string(record.get("uuid")), string(record.get("timestamp"))
        if not self._session:
            self._enter(digest(identity, at, text), self._cwd)
        if not is_uuid(identity):
            identity = f"{identity or self._session} {at or self._source.offset}"
        return make(self._session, identity, role, text, at, self._cwd, role == "assistant" or not _is_scripted(record))


def _keep(latest: dict[str, T], key: str, value: T) -> None:
    latest[key] = value
    if len(latest) > _MAX_REWOUND:
        del latest[next(iter(latest))]


def _is_scripted(record: JsonObject) -> bool:
    if obj(record.get("origin")).get("kind") == "human":
        return False
    return record["entrypoint"] in _SCRIPTS if "entrypoint" in record else record.get("promptSource") == "sdk"


def _is_human(record: JsonObject) -> bool:
    if record.get("isMeta") or record.get("isCompactSummary") or record.get("planContent"):
        return False
    return "origin" not in record or obj(record["origin"]).get("kind") in (None, "human")


def _read(source: Source) -> Iterator[Message]:
    log = _Log(source)
    return log.outbox.drain(source.records(), log.feed)


SHAPES = (Shape("claude-code", _matches, _read, appends=True),)
