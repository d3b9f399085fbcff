"""Each tool's own ways of repeating, withdrawing and disguising messages."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from transcripts.transcript_samples import (
    ANSWERED,
    ASKED,
    AT,
    BUBBLES,
    COMPOSER,
    EXCHANGE,
    GEMINI_HEADER,
    PLAIN,
    REQUEST,
    SAMPLES,
    chatgpt,
    claude,
    codex,
    codex_item,
    document,
    gemini,
    jsonl,
    opencode_database,
    read,
    said,
    text,
    uid,
    write,
)

from compound_memory.core.evidence.transcripts.formats import gemini as gemini_reader
from compound_memory.core.evidence.transcripts.reading import Reading


@pytest.fixture
def log(tmp_path):
    return lambda *records: read(write(tmp_path / "log", jsonl(*records)))


def texts(messages):
    return [message.text for message in messages]


def keys(messages):
    return [message.key for message in messages]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content, "sessionId": "s1", "timestamp": AT}


def attached(prompt):
    return {"type": "attachment", "uuid": uid(50), "attachment": {"type": "queued_command", "prompt": prompt}}


def test_claude_code_leaves_out_what_no_person_typed(log):
    assert texts(
        log(
            *(claude("user", "generated", **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
            claude("user", "<command-name>/model</command-name><command-args>opus</command-args>"),
            claude("user", "<command-name>/fix</command-name><command-args>we never mock the store</command-args>"),
            claude("user", "Implement the following plan:\n1. Do it"),
            claude(
                "user",
                [text("<ide_opened_file>a.py</ide_opened_file>"), text("<system-reminder>x</system-reminder>Mine")],
            ),
            claude("assistant", "API Error", isApiErrorMessage=True),
            queue("enqueue", "<task-notification>done</task-notification>"),
            queue("enqueue", "/compact"),
        )
    ) == ["we never mock the store", "Mine"]


def test_claude_code_finds_words_in_rejections_and_answers(log):
    rejection = "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nuse a switch"
    details = {"questions": [{"options": [{"label": "Redis"}]}], "answers": {"Cache?": "Redis", "Queue?": "None, ever"}}
    messages = log(
        claude("user", [{"type": "tool_result", "content": rejection}]),
        claude("user", [{"type": "tool_result", "content": "a file in which the user said: hello"}]),
        claude("user", [{"type": "tool_result", "content": "Answered"}], toolUseResult=details),
    )
    assert said(messages) == [("human", "use a switch"), ("human", "None, ever")]


@pytest.mark.parametrize(
    "later",
    [
        [],
        [queue("remove")],
        [queue("remove"), attached("stop")],
        [queue("dequeue"), claude("user", "stop")],
        [attached("stop"), claude("user", "stop")],
    ],
)
def test_queued_text_counts_once_wherever_a_sync_falls(tmp_path, log, later):
    records = [queue("enqueue", "stop"), *later]
    assert texts(log(*records)) == ["stop"]
    for cut in range(1, len(records)):
        first = Reading(write(tmp_path / "log", jsonl(*records[:cut])), "claude-code")
        early = list(first)
        assert texts(early + read(write(tmp_path / "log", jsonl(*records)), resume=first.resume)) == ["stop"]
        assert "stop" not in first.resume


def test_queued_text_sent_again_later_counts_again(log):
    records = [queue("enqueue", "stop"), queue("remove"), claude("user", "go on", 1), claude("user", "stop", 2)]
    assert texts(log(*records)) == ["stop", "go on", "stop"]


def test_claude_code_keys_follow_a_message_into_a_resumed_session(log):
    original = log(queue("enqueue", "yes"), queue("dequeue"), claude("user", "yes"))
    resumed = log(claude("user", "yes", sessionId="s2"), claude("user", "yes", 2, sessionId="s2"))
    assert keys(original) == keys(resumed)[:1] != keys(resumed)[1:]
    redacted = [claude("user", "yes", uuid="REDACTED", timestamp=f"2026-03-0{day}T10:00:00Z") for day in (1, 2)]
    assert len(set(keys(log(*redacted)))) == 2


@pytest.mark.parametrize("turn_ids", [True, False])
def test_codex_keys_follow_a_message_into_a_fork(log, turn_ids):
    def turn(number):
        context = codex("turn_context", turn_id=uid(number) if turn_ids else None)
        return [context, codex_item("user", "yes"), codex_item("assistant", "Done"), codex_item("assistant", "Done")]

    parent = [codex("session_meta", id="parent"), *turn(1), *turn(2)]
    copied = [record | {"timestamp": "2026-04-01T00:00:00Z"} for record in parent]
    fork = log(codex("session_meta", id="fork", forked_from_id="parent"), *copied, *turn(3))
    assert keys(fork)[:6] == keys(log(*parent))
    assert len(set(keys(fork))) == 9
    assert {message.session for message in fork} == {"fork"}
    assert not set(keys(fork)) & set(keys(log(codex("session_meta", id="unrelated"), *parent[1:])))


def test_codex_rollbacks_and_authorship(log):
    turns = [codex_item(role, f"{role} {number}") for number in (1, 2) for role in ("user", "assistant")]
    rollback = codex("event_msg", type="thread_rolled_back", num_turns=1)
    assert texts(log(codex("session_meta", id="x"), *turns, rollback)) == ["user 1", "assistant 1"]
    child = log(codex("session_meta", id="x", source={"subagent": "review"}), *turns)
    assert texts(child) == ["assistant 1", "assistant 2"]
    scripted = log(codex("session_meta", id="x", source="exec"), *turns[:2])
    assert [message.authored for message in scripted] == [False, True]


@pytest.mark.parametrize("budget", [10**6, 400])
def test_gemini_replays_its_log(log, monkeypatch, budget):
    monkeypatch.setattr(gemini_reader, "_KEPT_CHARACTERS", budget)
    start = [
        GEMINI_HEADER,
        gemini(1, "user", "long", displayContent="one"),
        gemini(2, "gemini", "tw"),
        gemini(2, "gemini", "two"),
        gemini(3, "user", "three"),
    ]
    assert texts(log(*start)) == ["one", "two", "three"]
    assert texts(log(*start, {"$rewindTo": uid(2)}, gemini(4, "user", "four"))) == ["one", "four"]
    assert texts(log(*start, {"$rewindTo": "unknown"})) == []
    assert texts(log(*start, {"$set": {"messages": [gemini(5, "user", "five")]}})) == ["five"]


@pytest.mark.parametrize(
    "names",
    [
        ("gemini/document.json", "gemini/log.jsonl"),
        ("copilot/document.json", "copilot/patches.jsonl"),
        ("openai-messages/list.json", "openai-messages/log.jsonl"),
    ],
)
def test_two_shapes_of_one_session_share_keys(tmp_path, names):
    first, second = (keys(read(write(tmp_path / name, SAMPLES[name]))) for name in names)
    assert first == second


def test_aider_tells_speakers_by_their_trailing_spaces(tmp_path):
    reply = "Steps:\n\n#### First\n\n> Quoted advice\n\nDone."
    start = "# aider chat started at 2026-03-01 10:00:00\n"
    history = f"{start}\n#### one  \n#### two  \n\n{reply}\n\n"
    history += f"> pytest\nFAILED a\n\n1 failed  \n\n#### /etc/hosts is wrong  \n{start}#### half a li"
    reading = Reading(write(tmp_path / "history", history), "aider")
    assert said(reading) == [("human", "one\ntwo"), ("assistant", reply), ("human", "/etc/hosts is wrong")]
    assert len(reading.sessions) == 2


def test_copilot_fills_in_file_names(log):
    response = [{"value": "Edit "}, {"kind": "inlineReference", "inlineReference": {"path": "/a/b.ts"}}, {"value": "."}]
    assert texts(log({"requests": [REQUEST | {"response": response}]}))[1] == "Edit `b.ts`."


def test_chatgpt_drops_citations_and_survives_a_cycle(tmp_path):
    export = chatgpt()
    export["mapping"]["root"]["parent"] = "last"
    cited = 'Switched to \ue200entity\ue202["tool","pnpm"]\ue201. \ue200cite\ue202turn0search3\ue201'
    export["mapping"]["last"]["message"]["content"]["parts"] = [cited, {"asset_pointer": "image"}]
    assert said(read(write(tmp_path / "export", document(export)))) == EXCHANGE


def test_plain_conversations_on_lines_are_separate_and_unverified(log):
    messages = log(
        {"messages": PLAIN}, [{"role": "User", "content": "Other"}, {"role": "assistant", "content": ANSWERED}]
    )
    assert len({message.session for message in messages}) == 2
    assert len(set(keys(messages))) == 4
    assert [message.authored for message in messages] == [False, True, False, True]


def test_times_are_utc(tmp_path):
    for name in ("aiwg/events.jsonl", "chatgpt/conversations.json", "specstory/story.md", "codex/old.jsonl"):
        assert read(write(tmp_path / name, SAMPLES[name]))[0].at == AT


def test_opencode_rows_in_the_log_are_read_and_nothing_is_written(tmp_path):
    copies = tmp_path / "copies #1"
    copies.mkdir()
    with closing(opencode_database(tmp_path / "live.db", tmp_path / "ours" / "src", tmp_path / "ours-too")):
        for suffix in ("", "-wal"):
            shutil.copyfile(tmp_path / f"live.db{suffix}", copies / f"copy{suffix}")
    before = {path: path.read_bytes() for path in copies.iterdir()}
    assert len(set(keys(read(copies / "copy")))) == 2
    reading = Reading(copies / "copy", "opencode", within=[tmp_path / "ours"])
    assert (said(reading), reading.sessions) == ([("human", ASKED)], ["ses0"])
    assert {path: path.read_bytes() for path in copies.iterdir()} == before


def test_cursor_database(tmp_path):
    rows = {"composerData:c1": COMPOSER} | {f"bubbleId:c1:{bubble['bubbleId']}": bubble for bubble in BUBBLES}
    with closing(sqlite3.connect(tmp_path / "state")) as database, database:
        database.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB)")
        database.executemany(
            "INSERT INTO cursorDiskKV VALUES (?, ?)", [(key, json.dumps(row)) for key, row in rows.items()]
        )
    assert said(read(tmp_path / "state")) == EXCHANGE
    assert read(tmp_path / "state", within=[tmp_path]) == []
