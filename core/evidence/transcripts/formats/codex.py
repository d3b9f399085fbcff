"""Codex's rollout files: current, paginated, and the old ones with no envelope."""

from collections.abc import Container, Iterator

from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import between, clean, digest, is_uuid, make, strip_spans
from compound_memory.core.evidence.transcripts.outbox import Outbox
from compound_memory.core.evidence.transcripts.source import Source, parse_line
from compound_memory.core.evidence.transcripts.transcript import Message, Role
from compound_memory.core.evidence.transcripts.values import array, joined, obj, objects, string, text_parts
from compound_memory.core.text.decoding import JsonObject

_INJECTED = (
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<environment_context>",
    "<permissions instructions>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<user_shell_command>",
    "<user_action>",
    "<hook_prompt",
    "<goal_context>",
    "<codex_internal_context",
    "<recommended_plugins>",
    "<image>",
    "<image ",
    "</image>",
    "Another language model started to solve this problem",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
)
_HEARTBEAT = "<heartbeat>"  # An automation's prompt. It opens a turn, as a person's does.
_REQUEST = "## My request for Codex:"
_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg")
_SHOWN: dict[str, Role] = {
    "user_message": "human",
    "agent_message": "assistant",
    "UserMessage": "human",
    "AgentMessage": "assistant",
}
_REMEMBERED_REPLIES = 64
_ANSWERS = "send_user_message_question_reply"


def typed(text: str, offered: Container[str] = ()) -> str:
    """The person's own words in one part of a user message. An option that was merely picked is the model's wording."""
    text = text.strip()
    if text.startswith(f"<{_ANSWERS}>"):
        answers = [string(reply.get("answer")) for reply in objects(_parsed(between(text, _ANSWERS)))]
        return joined([answer for answer in answers if digest(answer) not in offered])
    if text.startswith(_INJECTED):
        return ""
    return clean(text).rpartition(_REQUEST)[2] if _REQUEST in text else text


def _parsed(text: object) -> object:
    return parse_line(string(text).encode("utf-8", "replace"))


def _options(call: JsonObject) -> list[str]:
    """Digests of the answers that the model offered with its questions."""
    lists = [question.get("options") for question in objects(obj(_parsed(call.get("arguments"))).get("questions"))]
    options = [option for listed in lists for option in array(listed)]
    return [digest(string(obj(option).get("label", option))) for option in options]


def header(record: JsonObject) -> JsonObject | None:
    """The session's description, if this record is one."""
    if record.get("type") == "session_meta":
        return obj(record.get("payload"))
    is_old = "type" not in record and {"id", "timestamp"} <= record.keys()
    return record if is_old and ("instructions" in record or record.keys() <= {"id", "timestamp", "git"}) else None


def is_subagent(meta: JsonObject) -> bool:
    source = meta.get("source")
    return (isinstance(source, dict) and "custom" not in source) or meta.get("thread_source") == "subagent"


def old_directory(record: JsonObject) -> str:
    """The working directory of an old log, which names it only in the context given to the model."""
    for text in text_parts(record.get("content")):
        if text.startswith("<environment_context>"):
            tagged = text.partition("<cwd>")[2].partition("</cwd>")[0]
            return tagged or text.partition("Current working directory: ")[2].partition("\n")[0]
    return ""


def _matches(head: Head) -> bool:
    records = head.records
    if any(record.get("type") in _ENVELOPES and isinstance(record.get("payload"), dict) for record in records):
        return True
    has_items = any(record.get("record_type") == "state" or record.get("type") == "message" for record in records)
    return has_items and header(records[0]) is not None


class _Log:
    """A fork gives copied lines new times, and messages have no ids.

    So a message is known by the first session of its family of forks, its turn, and what came before it in the turn.
    """

    def __init__(self, source: Source) -> None:
        self.outbox = Outbox()
        self._source = source
        self._state = source.state
        for field in ("session", "family", "cwd", "turn", "place", "started"):
            self._state.setdefault(field, "")
        self._replies: list[str] = self._state.setdefault("replies", [])
        self._unpaired: JsonObject = self._state.setdefault("unpaired", {})
        self._offered: list[str] = self._state.setdefault("offered", [])
        self._last_reply: Message | None = None

    def feed(self, record: JsonObject) -> None:
        kind, payload = record.get("type"), obj(record.get("payload"))
        if kind == "response_item":
            if payload.get("type") == "message" and not obj(record.get("metadata")).get("compaction_output"):
                self._item(payload, record.get("timestamp"))
            elif string(payload.get("name")).startswith("request_user_input"):
                self._offered[:] = [*self._offered, *_options(payload)][-_REMEMBERED_REPLIES:]
        elif kind == "compacted":
            # Older releases do not mark the summary, which they log as a reply.
            if self._last_reply and clean(string(payload.get("message"))).endswith(f"\n{self._last_reply.text}"):
                self.outbox.withdraw(self._last_reply.key)
        elif kind == "event_msg":
            self._event(payload, record.get("timestamp"))
        elif kind == "turn_context":
            self._state["cwd"] = string(payload.get("cwd")) or self._state["cwd"]
            self._turn(payload)
        elif kind == "message":
            self._state["cwd"] = old_directory(record) or self._state["cwd"]
            self._item(record, self._state["started"])
        elif (meta := header(record)) is not None:
            self._header(meta)

    def _header(self, meta: JsonObject) -> None:
        state, native_id = self._state, string(meta.get("id"))
        if not state["session"] and native_id:
            state["cwd"], state["started"] = string(meta.get("cwd")), string(meta.get("timestamp"))
            state["session"] = self._source.session(native_id, state["cwd"])
            state["subagent"], state["scripted"] = is_subagent(meta), meta.get("source") in ("exec", "mcp")
        if not state["place"]:  # A fork opens with the headers of its ancestors, the oldest last.
            state["family"] = string(meta.get("forked_from_id")) or native_id

    def _turn(self, payload: JsonObject) -> None:
        turn = string(payload.get("turn_id"))
        if turn != self._state["turn"] and is_uuid(turn):
            self._state["turn"] = self._state["place"] = turn
            self._replies.clear()
            self._last_reply = None

    def _event(self, payload: JsonObject, at: object) -> None:
        kind = payload.get("type")
        if kind == "task_started":
            self._turn(payload)
        elif kind == "thread_rolled_back":
            turns = payload.get("num_turns")
            self.outbox.withdraw_turns(turns if isinstance(turns, int) else 0)
        elif kind in ("user_message", "agent_message", "item_completed") and not self._state.get("items"):
            # The model's stream is the one read; what was shown stands in only until that stream appears.
            item = obj(payload.get("item")) or payload
            role = _SHOWN.get(string(item.get("type")))
            if role and (message := self._message(role, item.get("content") or item.get("message"), at)):
                self._unpaired[role] = True
                self.outbox.add(message)

    def _item(self, item: JsonObject, at: object) -> None:
        speaker = item.get("role")
        if speaker not in ("user", "assistant"):
            return
        self._state["items"] = True
        role: Role = "human" if speaker == "user" else "assistant"
        if role in self._unpaired and _text(role, item.get("content"), self._offered):
            del self._unpaired[role]
            return
        if message := self._message(role, item.get("content"), at):
            self.outbox.add(message)
            self._last_reply = message if role == "assistant" else None

    def _message(self, role: Role, content: object, at: object) -> Message | None:
        state, text = self._state, _text(role, content, self._offered)
        if not text:
            return None
        if not state["session"]:
            state["session"] = state["family"] = digest(str(at), text)
        session = self._source.session(state["session"], state["cwd"])
        if role == "human":
            state["place"] = digest(state["place"], text)
            self._replies.clear()
            if state.get("subagent") or text.startswith(_HEARTBEAT):
                return None
            repeats = 0
        else:
            words = digest(text)[:8]
            repeats = self._replies.count(words)
            if len(self._replies) >= _REMEMBERED_REPLIES:
                state["place"] = digest(state["place"], words)
                self._replies.clear()
            self._replies.append(words)
        authored = role == "assistant" or not state.get("scripted")
        return make(session, f"{state['family']} {state['place']} {repeats}", role, text, at, state["cwd"], authored)


def _text(role: Role, content: object, offered: Container[str]) -> str:
    parts = text_parts(content)
    if role == "human":
        return clean(joined([typed(part, offered) for part in parts]))
    return clean(strip_spans(joined(parts), "oai-mem-citation"))


def _read(source: Source) -> Iterator[Message]:
    log = _Log(source)
    return log.outbox.drain(source.records(), log.feed)


SHAPES = (Shape("codex", _matches, _read, appends=True),)
