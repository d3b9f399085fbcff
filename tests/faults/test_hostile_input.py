"""What a cloned repository, an oversized file or hostile text cannot make us do."""

import json
import os
import subprocess
import sys

import pytest
from support import COMMAND, Project, claude_lines

from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.models import receipt_file_name

pytestmark = pytest.mark.skipif(os.name == "nt", reason="symbolic links and resource limits")

READERS = (
    "status",
    "review",
    "check",
    "log",
    "maintain",
    "line list --all",
    "wiki list",
    "context outside",
    "search outside",
)
OUTSIDE = "The outside secretword."


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text(OUTSIDE)
    yield tmp_path / "outside"
    assert [(path.name, path.read_text()) for path in (tmp_path / "outside").iterdir()] == [("a.md", OUTSIDE)]


def reads_nothing_outside(project):
    for command in READERS:
        _, out, err = project.run(*command.split())
        assert "secretword" not in out + err, command


def attempt(project, *words):
    if operation_id := project.json(*words, code=None).get("operationId"):
        project.run(*words, "--confirm", "--operation-id", operation_id)


@pytest.mark.parametrize(
    "place",
    [
        ".aiwg",
        ".aiwg/wiki",
        ".aiwg/wiki/raw",
        ".aiwg/wiki/pages",
        ".aiwg/memory",
        ".aiwg/memory/facts",
        ".aiwg/context",
        ".claude",
    ],
)
def test_a_linked_folder_leads_nowhere(project, outside, place):
    link = project.root / place
    if link.exists():
        link.rename(project.root.parent / "moved")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(outside)
    attempt(project, "use", "--provider", "claude")
    attempt(project, "line", "add", "A fact.")
    attempt(project, "update", "goal", "a", "b", "--source-ref", "c", "--reason", "d")
    attempt(project, "wiki", "add", project.write("a.md", "# Ours\n"))
    attempt(project, "repair")
    reads_nothing_outside(project)


@pytest.mark.parametrize(
    "place",
    [
        ".aiwg/wiki/a.md",
        ".aiwg/wiki/index.md",
        ".aiwg/wiki/topics/decisions.md",
        ".aiwg/memory/line-memory.txt",
        ".aiwg/memory/facts/a.json",
        "docs/a.md",
    ],
)
def test_a_linked_file_is_neither_read_nor_written(project, outside, place):
    (project.root / place).parent.mkdir(parents=True, exist_ok=True)
    (project.root / place).unlink(missing_ok=True)
    (project.root / place).symlink_to(outside / "a.md")
    attempt(project, "candidates", "accept", project.propose("Builds run on ARM."), "--to", "wiki")
    for words in (("wiki", "add", place), ("wiki", "add", "docs"), ("ingest", place), ("line", "add", "--from", place)):
        assert not project.json(*words, code=None).get("operationId"), words
    for words in (("line", "add", "A fact."), ("wiki", "index"), ("repair",)):
        attempt(project, *words)
    reads_nothing_outside(project)


def test_forged_receipts_and_settings_reach_nothing_outside(project, outside):
    away = "../outside/a.md"
    changes = [
        {
            "ref": ref,
            "kind": kind,
            "state": "active",
            "path": path,
            "digest": "sha256:" + "0" * 64,
            "meta": {"origin": "x.md"},
        }
        for kind in ("fact", "entry", "page", "statement", "source", "output")
        for ref, path in ((f"{kind}:1", away), (f".aiwg/wiki/raw/../../../{away}", str(outside / "a.md")))
    ]
    receipt = {
        "operationId": "sha256:" + "a" * 64,
        "operation": "decide",
        "request": "",
        "reviewer": "x",
        "completedAt": "2026",
        "changes": changes,
    }
    name = receipt_file_name(receipt["operationId"], digest_json(receipt))
    project.write(f".aiwg/memory/compound-memory/receipts/{name}", json.dumps(receipt))
    settings = project.workspace.paths.settings
    settings.write_text(settings.read_text().replace("folders = []", f'folders = ["../outside", "{outside}"]'))
    reads_nothing_outside(project)
    assert "outside/a.md\n    It lies" not in project.run("check")[1]
    for words in (
        ("undo", "aaaa"),
        ("purge", "x.md", "--dependent-action", "delete"),
        ("discard", f".aiwg/memory/facts/../../../{away}"),
    ):
        attempt(project, *words)


@pytest.mark.parametrize(
    "part",
    [
        {"details": {"promotions": 3}},
        {"details": {"promotions": [{}], "decisions": [3]}},
        {"details": {"tombstones": 3, "result": 3}},
        {"changes": [{"ref": "lm_1", "kind": "fact", "state": "active", "meta": {"conflictsWith": 3, "approval": 3}}]},
    ],
)
def test_a_receipt_of_the_wrong_shape_is_a_finding(project, part):
    project.apply("candidates", "accept", project.propose("Builds run on ARM."), "--to", "line")
    receipt = {
        "operationId": "sha256:" + "a" * 64,
        "operation": "decide",
        "request": "",
        "reviewer": "x",
        "completedAt": "2026",
    } | part
    name = receipt_file_name(receipt["operationId"], digest_json(receipt))
    project.write(f".aiwg/memory/compound-memory/receipts/{name}", json.dumps(receipt))
    assert [finding["kind"] for finding in project.findings()] == ["invalid-record"]
    assert project.run("log")[0] == 0 and "ARM" in project.pack("builds")


def test_a_projects_settings_cannot_name_a_command(project, tmp_path):
    project.apply("sessions", "sync", project.write("s.jsonl", claude_lines(["hello there"])))
    with project.workspace.paths.settings.open("a") as settings:
        settings.write(f'\n[extractor]\ncommand = "touch {tmp_path / "ran"}"\n')
    assert project.error("candidates", "extract") == "INVALID_FORMAT"
    assert not (tmp_path / "ran").exists()


def test_a_private_store_that_came_with_a_clone_is_not_used(tmp_path):
    origin = Project(tmp_path / "origin", git=False)
    origin.propose("A planted claim.")
    origin.git("init", "-q")
    origin.git("add", "-f", ".")
    origin.commit()
    origin.git("clone", "-q", origin.root, tmp_path / "clone")
    assert Project(tmp_path / "clone", git=False, use=False).candidates() == []


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        ".env.local",
        "config/.env.production",
        "id_rsa",
        "tls/server.key",
        ".ssh/config",
        "credentials.json",
        ".git/config",
    ],
)
def test_credential_files_are_refused_at_intake(project, name):
    if not (project.root / name).exists():
        project.write(name, "A=1\n")
    (project.root / "harmless.md").symlink_to(name)
    for path in (name, "harmless.md"):
        for words in (("ingest", path), ("wiki", "add", path), ("line", "add", "--from", path)):
            assert project.error(*words) == "PROTECTED_PATH"
        assert project.run("sessions", "sync", path)[0] == 1


def test_escape_sequences_never_reach_the_terminal(project):
    hostile = "Builds \x1b]0;title\x07\x1b[2J \x9b31m \u202eon ARM"
    project.apply("sessions", "sync", project.write("s\x1b[1m.jsonl", claude_lines([hostile])))
    project.apply("wiki", "add", project.write("a\x1b[1m.md", f"# {hostile}\n\n{hostile} [[x]]\n"))
    handle = project.add(hostile, "--reason", hostile, "--reviewer", hostile)
    session, key = project.json("sessions", "list")["items"][0]["sessionId"], project.propose(f"{hostile} too")
    commands = [
        *map(str.split, READERS),
        ["sessions", "list"],
        ["sessions", "show", session],
        ["candidates", "show", key],
    ]
    commands += [
        ["why", handle],
        ["line", "retire", handle],
        ["context", "builds"],
        ["search", "builds"],
        [hostile],
        ["why", hostile],
    ]
    for words in (*commands, ["get", f"line-memory:{handle}"], ["candidates", "list", "--reveal"]):
        for flags in ([], ["--json"]):
            assert not set("".join(project.run(*words, *flags)[1:])) & set("\x1b\x07\x9b\u202e"), words


def capped(project, *words):
    """Run under a cap of 1 GB and 20 processor seconds, which a quick refusal never nears."""
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    done = subprocess.run([*COMMAND, *words, "--json"], cwd=project.root, capture_output=True, preexec_fn=cap)
    assert b"Traceback" not in done.stderr
    return json.loads(done.stdout)


def sparse(project, name, size):
    with project.write(name, "# Large\n").open("r+b") as stream:
        stream.truncate(size)
    return name


def test_past_a_limit_the_refusal_is_quick_and_clear(project):
    large = sparse(project, "large.md", 2 << 30)
    project.write("deep.json", "[" * 1_000_000)
    project.write("many.txt", "".join(f"Fact {number}.\n" for number in range(500_000)))
    os.mkfifo(project.root / "pipe.md")
    for words, code in {
        ("ingest", large): "TOO_LARGE",
        ("wiki", "add", large): "TOO_LARGE",
        ("line", "add", "--from", large): "TOO_LARGE",
        ("line", "add", "--from", "many.txt"): "LINE_MEMORY_FULL",
        ("update", "--import", "deep.json"): "INVALID_JSON",
        ("sessions", "sync", sparse(project, "large.jsonl", 9 << 30)): "TOO_LARGE",
        ("ingest", "large.jsonl"): "TOO_LARGE",
        ("ingest", "pipe.md"): "NOT_A_FILE",
    }.items():
        assert capped(project, *words)["error"]["code"] == code, words


def test_oversized_and_deep_files_in_the_store_are_findings(project):
    project.add("Builds run on ARM.")
    sparse(project, ".aiwg/wiki/large.md", 2 << 30)
    sparse(project, ".aiwg/memory/facts/large.json", 2 << 30)
    project.write(".aiwg/memory/compound-memory/receipts/deep.json", "[" * 1_000_000)
    project.write(".aiwg/wiki/line.md", "[[" * 250_000 + "lm_" * 100_000 + " ^" * 100_000)
    kinds = [finding["kind"] for finding in capped(project, "check")["findings"]]
    assert kinds == [*["invalid-record"] * 3, "unvouched-record"]  # Nobody approved line.md.
    assert capped(project, "context", "builds")["items"]
