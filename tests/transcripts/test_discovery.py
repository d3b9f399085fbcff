import hashlib
import re
from contextlib import closing

import pytest
import zstandard
from transcripts.transcript_samples import (
    GEMINI_HEADER,
    SAMPLES,
    claude,
    codex,
    codex_item,
    document,
    jsonl,
    opencode_database,
    write,
)

from compound_memory.core.evidence.transcripts.discovery import discover


def slug(directory):
    return re.sub("[^a-zA-Z0-9]", "-", str(directory))


def sha(directory):
    return hashlib.sha256(str(directory).encode()).hexdigest()


def claude_code(home, directory, name):
    records = jsonl({"type": "summary"}, claude("user", "hi", cwd=str(directory)))
    return write(home / ".claude/projects" / slug(directory) / f"{name}.jsonl", records)


def codex_current(home, directory, name, **meta):
    records = jsonl(codex("session_meta", id=name, cwd=str(directory), **meta))
    return write(home / f".codex/sessions/2026/03/01/rollout-{name}.jsonl", records)


def codex_old_and_compressed(home, directory, name):
    context = codex_item("user", f"<environment_context><cwd>{directory}</cwd>")["payload"]
    records = jsonl({"id": name, "timestamp": "", "instructions": None}, context)
    return write(home / f".codex/archived_sessions/rollout-{name}.jsonl.zst", zstandard.compress(records.encode()))


def gemini_named(home, directory, name):
    write(home / ".gemini/tmp" / name / ".project_root", str(directory))
    return write(home / ".gemini/tmp" / name / "chats/session-1.jsonl", SAMPLES["gemini/log.jsonl"])


def gemini_hashed(home, directory, name):
    content = document(GEMINI_HEADER | {"projectHash": sha(directory), "messages": []})
    return write(home / ".gemini/tmp" / sha(directory) / "chats/session-1.json", content)


def cursor(home, directory, name):
    return write(home / ".cursor/projects" / slug(directory).lstrip("-") / f"agent-transcripts/{name}/{name}.jsonl", "")


def copilot_cli(home, directory, name):
    start = {"type": "session.start", "data": {"context": {"cwd": str(directory)}}}
    return write(home / ".copilot/session-state" / name / "events.jsonl", jsonl(start))


def copilot_vscode(home, directory, name):
    storage = home / ".config/Code/User/workspaceStorage" / name
    write(storage / "workspace.json", document({"folder": directory.as_uri()}))
    return write(storage / "chatSessions/chat.json", "{}")


def opencode(home, directory, name):
    path = home / f".local/share/opencode/opencode-{name}.db"
    opencode_database(path, directory).close()
    return path


def aider(home, directory, name):
    return write(directory / ".aider.chat.history.md", "")


def specstory(home, directory, name):
    return write(directory / ".specstory/history/story.md", "")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "my app" / ".git").mkdir(parents=True)
    return tmp_path / "my app"


@pytest.mark.parametrize(
    "start",
    [
        claude_code,
        codex_current,
        codex_old_and_compressed,
        gemini_named,
        gemini_hashed,
        cursor,
        copilot_cli,
        copilot_vscode,
        opencode,
        aider,
        specstory,
    ],
)
def test_finds_this_project_and_no_other(tmp_path, root, home, start):
    ours = [root, root / "src" / "api", tmp_path / "worktree"]
    others = [tmp_path, tmp_path / "my app-site", root / "nested", root / "nested" / "src"]
    for directory in [*ours, *others, root / "nested" / ".git"]:
        directory.mkdir(parents=True, exist_ok=True)
    paths = [start(home, directory, f"n{number}") for number, directory in enumerate(ours + others)]
    assert discover([root, tmp_path / "worktree"], home, {}) == sorted(paths[: len(ours)])


def test_a_slug_shared_with_another_project_is_not_trusted(tmp_path, root, home):
    twin = tmp_path / "my" / "app"
    twin.mkdir(parents=True)
    ours = claude_code(home, root, "ours")
    claude_code(home, twin, "theirs")
    cursor(home, twin, "theirs")
    assert discover([root], home, {}) == [ours]


def test_sub_agents_and_compressed_twins_are_left_out(root, home):
    claude_code(home, root, "agent-1")
    claude_code(home, root, "session/subagents/agent-2")
    codex_current(home, root, "child", source={"subagent": "review"})
    plain = codex_current(home, root, "main")
    write(plain.with_suffix(".jsonl.zst"), zstandard.compress(plain.read_bytes()))
    assert discover([root], home, {}) == [plain]


def test_known_files_are_not_opened_and_broken_ones_stop_nothing(root, home):
    known, _ = (write(codex_current(home, root, name), b"\x28\xb5\x2f\xfdjunk") for name in ("known", "broken"))
    write(home / ".local/share/opencode/opencode.db", "junk")
    assert discover([root], home, {}, known={known}) == [known]


def test_the_environment_moves_the_stores(tmp_path, root, home):
    moved = tmp_path / "moved"
    paths = [start(moved, root, "n") for start in (claude_code, codex_current, gemini_named, copilot_cli)]
    environ = {
        "CLAUDE_CONFIG_DIR": moved / ".claude",
        "CODEX_HOME": moved / ".codex",
        "GEMINI_CLI_HOME": moved,
        "COPILOT_HOME": moved / ".copilot",
        "XDG_DATA_HOME": moved,
        "AIDER_CHAT_HISTORY_FILE": "chat.md",
    }
    paths += [write(root / "chat.md", ""), moved / "opencode/opencode.db"]
    with closing(opencode_database(paths[-1], root)):
        assert discover([root], home, {name: str(value) for name, value in environ.items()}) == sorted(paths)


def test_no_symlink_leads_outside(tmp_path, root, home):
    outside = tmp_path / "outside"
    (root / ".aider.chat.history.md").symlink_to(aider(home, outside, ""))
    story = specstory(home, outside, "")
    (root / ".specstory").symlink_to(outside / ".specstory")
    (root / "link").symlink_to(outside)
    (root / "src/.specstory/history").mkdir(parents=True)
    (root / "src/.specstory/history/story.md").symlink_to(story)
    claude_code(home, root / "link", "through")
    assert discover([root], home, {}) == []
