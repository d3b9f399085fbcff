"""Copilot CLI's event logs."""

from collections.abc import Iterator

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import digest, is_uuid, make, strip_spans
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import obj, string
from compound_memory.core.text.decoding import JsonObject

_SPEAKERS: dict[str, Role] = {"user.message": "human", "assistant.message": "assistant"}


def directory(record: JsonObject) -> str:
    """The working directory, if this event sets it."""
    if record.get("type") not in ("session.start", "session.resume", "session.context_changed"):
        return ""
    data = obj(record.get("data"))
    return string(obj(data.get("context")).get("cwd")) or string(data.get("cwd"))


def _matches(head: Head) -> bool:
    for record in head.records:
        kind, data = string(record.get("type")), obj(record.get("data"))
        if (kind in _SPEAKERS and "content" in data) or (kind == "session.start" and "copilotVersion" in data):
            return True
    return False


def _read(source: Source) -> Iterator[Message]:
    state = source.state
    for record in source.records():
        kind, data = string(record.get("type")), obj(record.get("data"))
        state["cwd"] = directory(record) or state.get("cwd", "")
        if kind == "session.start" and string(data.get("sessionId")):
            state["session"] = source.session(data["sessionId"], state["cwd"])
        role = _SPEAKERS.get(kind)
        if role is None or record.get("agentId") or data.get("parentToolCallId"):
            continue
        text = string(data.get("content"))
        if role == "human":
            if data.get("source") not in (None, "user"):  # Skills and the tool itself also send user messages.
                continue
            text = strip_spans(text, "system_notification", "system_reminder", "reminder", "skill-context")
        identity, at = string(record.get("id")), string(record.get("timestamp"))
        if "session" not in state:
            state["session"] = source.session(digest(identity, at, text), state["cwd"])
        if not is_uuid(identity):
            identity = f"{state['session']} {identity} {at or source.offset}"
        if message := make(state["session"], identity, role, text, at, state["cwd"]):
            yield message


SHAPES = (Shape("copilot", _matches, _read, appends=True),)
