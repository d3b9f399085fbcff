"""Small transcripts of every shape. Each of `SAMPLES` holds the same two messages among things to leave out."""

import json
import sqlite3
import uuid

from compound_memory.core.evidence.transcripts.reading import Reading, detect

ASKED = "Use pnpm in the café, never npm."
ANSWERED = "Switched to pnpm."
AT = "2026-03-01T10:00:00.000Z"
EXCHANGE = [("human", ASKED), ("assistant", ANSWERED)]


def uid(number):
    return str(uuid.UUID(int=number))


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def document(value):
    return json.dumps(value, ensure_ascii=False, indent=1) + "\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, **options):
    return list(Reading(path, detect(path), **options))


def said(messages):
    return [(message.role, message.text) for message in messages]


def text(words):
    return {"type": "text", "text": words}


def claude(role, content, number=1, **fields):
    base = {"type": role, "uuid": uid(number), "parentUuid": None, "sessionId": "s1", "timestamp": AT, "cwd": "/repo"}
    return base | {"message": {"role": role, "content": content}} | fields


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def codex_item(role, *texts):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": t} for t in texts])


def gemini(number, kind, content, **fields):
    return {"id": uid(number), "timestamp": AT, "type": kind, "content": content} | fields


def chatgpt(name="c1"):
    def node(parent, role, words, **fields):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [words]}} | fields
        return {"parent": parent, "children": [], "message": message}

    mapping = {
        "root": {"parent": None, "children": [], "message": None},
        "hidden": node("root", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        "edited": node("hidden", "user", "Use npm"),
        "asked": node("hidden", "user", ASKED),
        "search": node("asked", "assistant", "search('pnpm')", recipient="web"),
        "last": node("search", "assistant", ANSWERED),
    }
    return {"id": name, "create_time": 1772359200, "mapping": mapping, "current_node": "last"}


def opencode_database(path, *directories):
    """Returned open, so that its rows are still in the write-ahead log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript("""
        PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
        CREATE TABLE session (id, directory, parent_id);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, session_id, data);
    """)
    for number, directory in enumerate(directories):
        for session, parent in ((f"ses{number}", None), (f"child{number}", f"ses{number}")):
            database.execute("INSERT INTO session VALUES (?, ?, ?)", (session, str(directory), parent))
            database.execute("INSERT INTO message VALUES (?1, ?1, ?2, ?3)", (session, 100 + number, '{"role": "user"}'))
            database.execute("INSERT INTO part VALUES (?1, ?1, ?1, ?2)", (session, json.dumps(text(ASKED))))
    return database


GEMINI_HEADER = {"sessionId": "g1", "projectHash": "0" * 64, "startTime": AT}
GEMINI_MESSAGES = [
    gemini(1, "user", "/help"),
    gemini(2, "user", [{"text": ASKED}, {"text": "--- Content from referenced files ---"}, {"text": "file text"}]),
    gemini(3, "info", "Update available"),
    gemini(4, "gemini", ANSWERED),
]
PLAIN = [
    {"role": "system", "content": "Be helpful."},
    {"role": "user", "content": [text(ASKED)]},
    {"role": "assistant", "content": None, "tool_calls": []},
    {"role": "assistant", "content": ANSWERED},
    {"role": "user", "content": "<returncode>0</returncode>"},
    {"role": "user", "content": "diff --git a b"},
]
REQUEST = {"requestId": f"request_{uid(7)}", "message": {"text": ASKED}, "response": []}
RESPONSE = [{"kind": "thinking", "value": "Hmm"}, {"value": "Switched "}, {"value": "to pnpm."}]
BUBBLES = [{"bubbleId": "b2", "type": 2, "text": ANSWERED}, {"bubbleId": "b1", "type": 1, "text": ASKED}]
COMPOSER = {"composerId": "c1", "fullConversationHeadersOnly": [{"bubbleId": "b1"}, {"bubbleId": "b2"}]}
EVENT = {"type": "event", "sessionId": "a1", "kind": "message", "occurredAt": "2026-03-01T11:00:00+01:00"}

SAMPLES = {
    "claude-code/log.jsonl": jsonl(
        {"type": "summary", "summary": "A title", "leafUuid": uid(9)},
        claude("user", ASKED),
        claude("user", [{"type": "tool_result", "content": "output"}], 2),
        claude("assistant", [{"type": "thinking", "thinking": "Hmm"}, text(ANSWERED)], 3),
    ),
    "codex/log.jsonl": jsonl(
        codex("session_meta", id="x1", cwd="/repo", source="cli"),
        codex_item("developer", "Rules"),
        codex_item("user", "# AGENTS.md instructions for /repo", "<environment_context></environment_context>"),
        codex_item("user", "<image name=[1]>", "</image>", f"# Open files\n## My request for Codex:\n{ASKED}"),
        codex("event_msg", type="user_message", message=ASKED),
        codex("event_msg", type="agent_message", message=ANSWERED),
        codex_item("assistant", ANSWERED),
        codex("compacted", message="Summary", replacement_history=[codex_item("user", ASKED)["payload"]]),
    ),
    "codex/paginated.jsonl": jsonl(
        codex("session_meta", id="x1", cwd="/repo", history_mode="paginated"),
        codex("event_msg", type="item_completed", item={"type": "UserMessage", "content": [text(ASKED)]}),
        codex_item("user", ASKED),
        codex("event_msg", type="item_completed", item={"type": "AgentMessage", "content": [text(ANSWERED)]}),
        codex_item("assistant", ANSWERED),
    ),
    "codex/old.jsonl": jsonl(
        {"id": "x1", "timestamp": AT, "instructions": None},
        {"record_type": "state"},
        codex_item("user", ASKED)["payload"],
        codex_item("assistant", ANSWERED)["payload"],
    ),
    "gemini/document.json": document(GEMINI_HEADER | {"messages": GEMINI_MESSAGES}),
    "gemini/log.jsonl": jsonl(GEMINI_HEADER, *GEMINI_MESSAGES, {"$set": {"lastUpdated": AT}}),
    "cursor/log.jsonl": jsonl(
        {"role": "user", "message": {"content": [text(f"<rules>x</rules><user_query>\n{ASKED}\n</user_query>")]}},
        {"role": "assistant", "message": {"content": [text("[REDACTED]")]}},
        {"role": "assistant", "message": {"content": [text(f"{ANSWERED}\n\n[REDACTED]")]}},
    ),
    "cursor/dump.json": document({"data": COMPOSER, "bubbles": BUBBLES}),
    "cursor/export.md": f"# Chat\n_Exported from Cursor_\n\n---\n\n**User**\n\n{ASKED}\n\n---\n\n**Cursor**\n\n"
    f"{ANSWERED}\n\n---\n",
    "copilot/document.json": document({"requests": [REQUEST | {"response": RESPONSE}], "sessionId": "p1"}),
    "copilot/patches.jsonl": jsonl(
        {"kind": 0, "v": {"sessionId": "p1", "initialLocation": "panel", "requests": []}},
        {"kind": 1, "k": ["inputState", "inputText"], "v": "A draft"},
        {"kind": 2, "k": ["requests"], "v": [REQUEST | {"response": [{"value": "Swi"}]}]},
        {"kind": 2, "k": ["requests", 0, "response"], "v": RESPONSE, "i": 0},
    ),
    "copilot/events.jsonl": jsonl(
        {"type": "session.start", "data": {"sessionId": "p2", "context": {"cwd": "/repo"}}},
        {"type": "user.message", "id": uid(1), "data": {"content": ASKED, "transformedContent": "More"}},
        {"type": "assistant.message", "id": uid(2), "agentId": "child", "data": {"content": "A sub-agent"}},
        {"type": "assistant.message", "id": uid(3), "data": {"content": ANSWERED}},
    ),
    "opencode/export.json": document(
        {
            "info": {"id": "ses1", "directory": "/repo"},
            "messages": [
                {"info": {"role": "user", "summary": {}}, "parts": [text(ASKED), text("Read") | {"synthetic": True}]},
                {"info": {"role": "assistant", "summary": True}, "parts": [text("A summary")]},
                {"info": {"role": "assistant"}, "parts": [{"type": "reasoning", "text": "Hmm"}, text(ANSWERED)]},
            ],
        }
    ),
    "aider/history.md": (
        "\n# aider chat started at 2026-03-01 10:00:00\n\n> Aider v1  \n\n#### /add a.py  \n> Added  \n\n"
        f"#### /ask {ASKED}  \n\n####  {ASKED}  \n\n{ANSWERED}\n\n> Tokens: 1 sent.  \n\n#### <blank>  \n"
    ),
    "specstory/story.md": (
        "<!-- Generated by SpecStory -->\n\n<!-- Claude Code Session abc-1 (2026-03-01 10:00Z) -->\n\n"
        f"_**User (2026-03-01 10:00Z)**_\n\n{ASKED}\n\n---\n\n_**Agent - sidechain (m)**_\n\nSearching\n\n"
        f"_**Agent (m)**_\n\n<tool-use>\n_**User**_\n\nQuoted\n</tool-use>\n\n{ANSWERED}\n\n---\n\n"
        "_**User**_\n\n[Request interrupted by user]\n"
    ),
    "chatgpt/conversations.json": document([chatgpt()]),
    "claude-export/conversations.json": document(
        [
            {
                "uuid": "e1",
                "chat_messages": [
                    {"sender": "human", "text": ASKED, "content": [text(ASKED)]},
                    {"sender": "assistant", "text": f'<antArtifact id="a">code</antArtifact>{ANSWERED}'},
                ],
            }
        ]
    ),
    "openai-messages/list.json": document(PLAIN),
    "openai-messages/object.json": document({"messages": PLAIN}),
    "openai-messages/log.jsonl": jsonl(*PLAIN),
    "aiwg/events.jsonl": jsonl(
        {"type": "aiwg.session-interchange", "schemaVersion": "1.2.0", "sourceId": "source"},
        EVENT | {"eventId": "1", "role": "user", "text": ASKED},
        EVENT | {"eventId": "2", "role": "user", "kind": "tool-result", "text": "output"},
        EVENT | {"eventId": "3", "role": "assistant", "text": ANSWERED},
    ),
}
LOGS = [name for name in SAMPLES if name.endswith(".jsonl")]
