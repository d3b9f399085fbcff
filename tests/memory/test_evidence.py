import hashlib
import json
from pathlib import Path

import pytest
from support import FAKE_TOKEN, claude_lines

from compound_memory.core.evidence import survey

TURNS = ["Decision: Builds run on ARM.", ("assistant", "Noted."), "thanks"]


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "session.jsonl"
    path.write_text(claude_lines(TURNS))
    return path


def append(path, text):
    with path.open("a") as stream:
        stream.write(text)


def counts(project):
    return sorted((s["humanMessages"], s["assistantMessages"]) for s in project.json("sessions", "list")["items"])


def copies(project):
    return [path.read_bytes() for path in sorted((project.private / "raw").iterdir())]


@pytest.mark.parametrize(
    ("name", "kind"),
    [("a b.MD", "document"), ("a.yaml", "structured"), ("a.png", "image"), ("a.pdf", "pdf"), ("a.bin", "artifact")],
)
def test_ingest_keeps_a_byte_identical_copy_and_derives_nothing(project, name, kind):
    content = b"Decision: Builds run on ARM.\r\n\xff"
    project.write(name, content)
    preview = project.json("ingest", name)
    hexdigest = hashlib.sha256(content).hexdigest()
    assert preview["source"] == {
        "locator": name,
        "digest": f"sha256:{hexdigest}",
        "byteLength": len(content),
        "kind": kind,
    }
    assert preview["rawLocator"] == f".aiwg/wiki/raw/{hexdigest[:16]}-{name.replace(' ', '-')}"
    assert preview["route"] == "llm-wiki"
    assert project.apply("ingest", name)["receipt"]["sourceLocator"] == name
    assert (project.root / preview["rawLocator"]).read_bytes() == content
    assert project.candidates() == [] and "ARM" not in project.pack("builds ARM")
    assert project.json("ingest", name)["duplicate"]


def test_a_source_changed_after_the_preview_is_refused(project):
    project.write("a.md", "one")
    previewed = project.json("ingest", "a.md")["operationId"]
    project.write("a.md", "two")
    assert project.error("ingest", "a.md", "--confirm", "--operation-id", previewed) == "STALE_PREVIEW"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.txt", claude_lines(["Decision: Zebrafish builds run on ARM."])),
        (
            "chat.md",
            "# aider chat started at 2026-01-02 10:00:00\n\n#### Decision: Zebrafish builds run on ARM.  \n\nOk.\n",
        ),
        ("odd.jsonl", '{"zebrafish": 1}\n'),
    ],
)
def test_no_transcript_can_be_committed_whatever_its_name(project, name, content):
    source = project.write(name, content)
    preview = project.json("ingest", name)
    project.apply("ingest", name)
    assert preview["route"] == "sessions"
    assert (project.root / preview["rawLocator"]).read_text() == content
    assert project.run("wiki", "add", name)[0] == 1
    assert counts(project) == []
    source.unlink()
    project.commit()
    assert "zebrafish" not in project.git("log", "-p").lower()


def test_an_ingested_transcript_is_imported_by_extract_or_by_sync(project):
    for name in ("a", "b"):
        project.write(f"{name}.jsonl", claude_lines([f"Decision: Service {name * 3} is written in Go."], session=name))
        project.apply("ingest", f"{name}.jsonl")
    assert project.json("candidates", "extract", "a.jsonl")["candidates"] == 1
    assert project.apply("sessions", "sync")["candidates"] == 1


def test_a_secret_reaches_only_the_private_raw_copy(project, transcript):
    append(transcript, claude_lines([f"Decision: CI signs in with {FAKE_TOKEN} from now on."], start=3))
    project.apply("sessions", "sync", transcript)
    project.apply("candidates", "accept", project.key_of("CI signs"), "--to", "line", "--acknowledge-security-risk")
    project.apply("wiki", "add", project.write("ci.md", f"# CI\n\nCI signs in with {FAKE_TOKEN}.\n"))
    project.propose(f"The bot uses {FAKE_TOKEN}.", "--quote", FAKE_TOKEN)
    assert "REDACTED" in project.pack("CI signs in") and project.json("search", "CI signs")["results"]
    assert sorted(path.parent.name for path in project.holding(FAKE_TOKEN)) == ["documents", "raw"]
    assert all(path.is_relative_to(project.private) for path in project.holding(FAKE_TOKEN))
    assert project.findings("secret") == []


def test_sync_lists_and_shows_sessions(project, transcript):
    result = project.apply("sessions", "sync", transcript)
    assert (result["messages"], result["candidates"]) == (3, 1)
    (session,) = project.json("sessions", "list")["items"]
    events = project.json("sessions", "show", session["sessionId"][:12])["events"]
    assert [(event["role"], event["text"]) for event in events][1:] == [("assistant", "Noted."), ("human", "thanks")]


def test_a_grown_file_adds_only_its_new_bytes_and_a_half_line_waits(project, transcript):
    project.apply("sessions", "sync", transcript)
    more = claude_lines(["Decision: Logs are kept for a month.", "Decision: Alerts go to the pager."], start=3)
    append(transcript, "not json\n" + more[:-30])
    result = project.apply("sessions", "sync", transcript)
    assert (result["messages"], result["badLines"], result["candidates"]) == (1, 1, 1)
    append(transcript, more[-30:])
    assert project.apply("sessions", "sync", transcript)["messages"] == 1
    assert counts(project) == [(4, 1)]
    assert copies(project) == [transcript.read_bytes()]


def test_a_sync_with_nothing_new_opens_no_transcript(project, transcript, monkeypatch):
    project.apply("sessions", "sync", transcript)
    for name in ("transcript_format", "read_chunks"):
        monkeypatch.setattr(survey, name, lambda *_: pytest.fail("a transcript was opened"))
    assert project.json("sessions", "sync", transcript)["operationId"] is None


@pytest.mark.parametrize("growing", [1, 2, 3])
def test_growth_after_the_preview_does_not_void_it(project, tmp_path, growing):
    files = [tmp_path / "logs" / f"{name}.jsonl" for name in "abc"]
    files[0].parent.mkdir()
    for path in files:
        path.write_text(claude_lines(TURNS, session=path.stem))
    previewed = project.json("sessions", "sync", files[0].parent)["operationId"]
    for path in files[:growing]:
        append(path, claude_lines(["more", f"and more {path.stem * 9}"], session=path.stem, start=3))
    confirm = ("sessions", "sync", files[0].parent, "--confirm", "--operation-id", previewed)
    assert project.json(*confirm)["messages"] == 9
    assert project.json(*confirm)["duplicate"]
    assert project.apply("sessions", "sync", files[0].parent)["messages"] == 2 * growing


def test_growth_does_not_void_an_ingest_but_a_rewrite_does(project):
    path = project.write("s.jsonl", claude_lines(TURNS))
    previewed = {words: project.json(*words, path)["operationId"] for words in [("ingest",), ("sessions", "sync")]}
    path.write_text(claude_lines(TURNS).replace("thanks", "cheers") + claude_lines(["more"], start=3))
    for words, name in previewed.items():
        assert project.error(*words, path, "--confirm", "--operation-id", name) == "STALE_PREVIEW"
    path.write_text(claude_lines([*TURNS, "more"]))
    project.json("ingest", path, "--confirm", "--operation-id", previewed["ingest",])
    assert copies(project) == [claude_lines(TURNS).encode()]


def test_a_rewritten_file_keeps_both_copies_and_adds_no_repeats(project, transcript):
    project.apply("sessions", "sync", transcript)
    transcript.write_text('{"type": "summary", "summary": "title"}\n' + claude_lines([*TURNS, "more"]))
    assert project.apply("sessions", "sync", transcript)["messages"] == 1
    assert len(copies(project)) == 2


def test_a_resumed_session_adds_no_repeats_and_no_support(project, transcript):
    project.apply("sessions", "sync", transcript)
    before = project.candidates()
    resumed = transcript.with_name("resumed.jsonl")
    resumed.write_text(claude_lines(TURNS).replace('"s1"', '"s2"') + claude_lines(["go on"], session="s2"))
    assert project.apply("sessions", "sync", resumed)["messages"] == 1
    assert project.candidates() == before


def test_one_bad_file_does_not_stop_the_rest(project, transcript):
    transcript.with_name("broken.jsonl.zst").write_bytes(b"\x28\xb5\x2f\xfd" + b"junk" * 9)
    transcript.with_name("notes.txt").write_text("not a transcript")
    named = [transcript.with_name("broken.jsonl.zst"), transcript.with_name("notes.txt"), transcript]
    assert len(project.json("sessions", "sync", *named)["skipped"]) == 2
    assert project.apply("sessions", "sync", *named)["messages"] == 3
    assert project.error("sessions", "sync", named[1]) == "NOT_A_TRANSCRIPT"
    assert project.error("sessions", "sync", "missing.jsonl") == "ENOENT"


def test_sync_finds_this_projects_transcripts_and_its_worktrees(project, home, tmp_path):
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "tree")
    for folder in (project.root, tmp_path / "tree", tmp_path / "project-two"):
        slug = "".join(letter if letter.isalnum() else "-" for letter in str(folder))
        log = home / ".claude/projects" / slug / "log.jsonl"
        log.parent.mkdir(parents=True)
        log.write_text(claude_lines([f"hello from {folder.name}"], session=folder.name, cwd=folder))
    project.apply("sessions", "sync")
    said = {Path(json.loads(copy)["cwd"]).name for copy in copies(project)}
    assert said == {"project", "tree"}


def test_a_transcript_that_is_rewritten_as_it_grows_does_not_pile_up_copies(project, home):
    project_hash = hashlib.sha256(str(project.root).encode()).hexdigest()
    chat = home / ".gemini/tmp" / project_hash / "chats/session-1.json"
    chat.parent.mkdir(parents=True)

    def sync(numbers):
        messages = [
            {"id": str(n), "timestamp": "2026-01-01T00:00:00Z", "type": "user", "content": f"say {n}"} for n in numbers
        ]
        chat.write_text(json.dumps({"sessionId": "g", "projectHash": project_hash, "messages": messages}, indent=2))
        project.apply("sessions", "sync")

    for length in range(1, 6):
        sync(range(length))
    assert len(copies(project)) == 2 and counts(project) == [(5, 0)]
    for numbers in ([7], [7, 8], [7, 8, 9]):
        sync(numbers)
    assert any(b"say 0" in copy for copy in copies(project))


def test_cursor_sessions_that_open_alike_stay_apart_through_a_purge(project, tmp_path):
    def log(digit):
        said = [
            {"role": "user", "message": {"content": [{"type": "text", "text": text}]}}
            for text in ("hi", f"topic {digit}")
        ]
        path = tmp_path / f"{digit * 8}-0000-4000-8000-000000000000.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in said))
        return path

    project.apply("sessions", "sync", log("a"), log("b"))
    project.apply("purge", log("a"))
    project.apply("sessions", "sync", log("c"))
    assert counts(project) == [(2, 0), (2, 0)]


def test_a_transcript_is_synced_whatever_its_name(project):
    assert project.apply("sessions", "sync", project.write("secrets.jsonl", claude_lines(TURNS)))["messages"] == 3
