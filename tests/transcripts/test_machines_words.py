"""What a scheduler or a review app wrote is not taken for a person's words."""

import json

import pytest
from support import claude_lines

from compound_memory.core.evidence.transcripts.bots import is_bot
from compound_memory.core.evidence.transcripts.reading import Reading, detect

RULE = "Always rebase before you push."


def human_words(path, content):
    path.write_text(content)
    return [message.text for message in Reading(path, detect(path)) if message.role == "human"]


def test_codexs_heartbeats(tmp_path):
    beat = f"<heartbeat>\n<automation_id>watch</automation_id>\n<instructions>{RULE}</instructions>\n</heartbeat>"
    records = [{"type": "session_meta", "payload": {"id": "s", "cwd": "/project"}}]
    for text in (beat, "Why does <heartbeat> repeat?", beat):
        records += [
            {"type": "event_msg", "payload": {"type": "user_message", "message": text}},
            {"type": "response_item", "payload": {"type": "message", "role": "user", "content": text}},
        ]
    assert human_words(tmp_path / "log", "\n".join(map(json.dumps, records))) == ["Why does <heartbeat> repeat?"]


def test_claudes_scheduled_tasks(tmp_path):
    task = f'<scheduled-task name="nightly" file="SKILL.md">\n{RULE}\n</scheduled-task>'
    queued = json.dumps({"type": "queue-operation", "operation": "enqueue", "sessionId": "s1", "content": task})
    assert human_words(tmp_path / "log", f"{queued}\n{claude_lines([task, 'Thanks.'])}") == ["Thanks."]


@pytest.mark.parametrize("app", ["claude", "cursor", "greptile-apps", "devin-ai-integration", "Claude"])
def test_review_apps(tmp_path, app):
    comments = [
        {"author": {"login": login}, "authorAssociation": "CONTRIBUTOR", "body": body}
        for login, body in ((app, RULE), ("claudette", "Use pnpm."))
    ]
    assert human_words(tmp_path / "pr.json", json.dumps({"number": 1, "comments": comments})) == ["Use pnpm."]


def test_a_commits_author_named_claude_is_a_person_unless_the_address_says_otherwise():
    assert not is_bot("Claude", "claude@example.fr") and is_bot("Claude", "noreply@anthropic.com")
