"""Faults that users of other memory tools reported, each named by its thread.

Four more need processes or a screen: parallel writers (faults/test_processes.py), the hanging hook
(agent/test_hook_process.py), and bracketed text and the invalid candidate in the console (console/).
"""

import json
import sqlite3
import subprocess
from contextlib import closing

import pytest
from support import COMMAND, FAKE_TOKEN, Project, claude_lines

from compound_memory.core.candidates.queue import review_queue
from compound_memory.core.store.snapshot import snapshot_of


def sync(project, lines, name="s.jsonl"):
    (project.root.parent / name).write_text(lines)
    return project.apply("sessions", "sync", project.root.parent / name)


def test_mem0_4573_recalled_text_is_not_extracted_again(project):
    fact = "Decision: Invoices are numbered per calendar year."
    project.add(fact.removeprefix("Decision: "))
    sync(project, claude_lines(["Rule: We never deploy on Fridays."], session="earlier"), "earlier.jsonl")
    before, pack = project.candidates(), project.pack("invoices")
    status = "\n".join(f"[12:00:{second:02}] INFO worker {second} is healthy, heartbeat ok" for second in range(50))
    echoes = [("assistant", fact), ("assistant", "Decision: We never deploy on Fridays.")]
    assert sync(project, claude_lines([status, f"{pack}\ngo on", *echoes]))["candidates"] == 0
    assert [item["confidence"] for item in project.candidates()] == [item["confidence"] for item in before]


def test_copilot_cli_2278_repeats_group_and_the_opposite_is_flagged(project):
    wordings = [
        f"{opening}use pnpm{ending}"
        for opening in ("", "Always ", "Please ", "We ", "We always ", "You should ")
        for ending in (".", "!", " here.", " in this repo.", " for this project.")
    ]
    for wording in wordings:
        project.propose(wording)
    opposite = project.json("candidates", "show", project.propose("Do not use pnpm."))
    assert len(review_queue(snapshot_of(project.workspace))) == 2
    assert opposite["relation"] == "conflicts" and opposite["groupId"] == opposite["candidateId"]


def test_graphiti_1728_a_new_fact_retires_no_unrelated_one(project):
    for claim in ("API listens on 8080", "Metrics listens on 9090"):
        project.apply("candidates", "accept", project.propose(claim), "--to", "line")
    assert list(project.facts("--all").values()) == ["active", "active"] and project.findings() == []


def test_graphiti_1666_a_plain_contradiction_is_flagged_offline(project):
    handle = project.add("Upload timeout is 30 s")
    shown = [
        project.json("candidates", "show", project.propose(f"Upload timeout is {n}")) for n in ("60 s", "30000 ms")
    ]
    assert [handle in item["conflictsWith"] for item in shown] == [True, False]


def test_mem0_3245_a_purge_leaves_nothing_behind(project):
    sync(
        project,
        claude_lines([f"Decision: Axolotl {rest}." for rest in ("builds on ARM", "logs to disk", "owns billing")]),
    )
    for words, destination in (("ARM", "line"), ("disk", "line"), ("billing", "wiki")):
        project.apply("candidates", "accept", project.key_of(words), "--to", destination)
    pack = project.json("context", "axolotl")
    project.apply("capture-output", project.write("out.md", "Axolotl plan."), "--context-pack-id", pack["id"])
    assert project.json("search", "axolotl")["results"]
    purge = ("purge", project.json("sessions", "list")["items"][0]["sessionId"], "--dependent-action", "delete")
    assert sorted(item["kind"] for item in project.json(*purge)["dependents"]) == ["fact", "fact", "output", "page"]
    project.apply(*purge)
    assert project.json("search", "axolotl")["results"] == [] and project.holding("axolotl") == []


def test_codex_30299_one_fact_of_many_can_be_removed(project):
    project.write("facts.txt", "".join(f"Service {number} is owned by team {number % 7}.\n" for number in range(300)))
    handle = project.apply("line", "add", "--from", "facts.txt")["handles"][150]
    before = project.json("line", "list")["items"]
    project.apply("line", "retire", handle, "--reason", "the service was shut down")
    assert project.json("line", "list")["items"] == [item for item in before if item["handle"] != handle]
    last = project.json("log")["items"][0]
    assert (last["reason"], last["changes"][0]["ref"]) == ("the service was shut down", handle)


def test_gemini_cli_26659_a_malformed_candidate_is_counted_and_can_be_dismissed(project):
    keys = [project.propose(f"Service {name} is written in Go.") for name in ("alpha", "beta", "gamma", "delta")]
    with closing(sqlite3.connect(project.workspace.paths.catalog)) as catalog, catalog:
        catalog.execute("UPDATE candidates SET assertion = 'Service del' WHERE assertion LIKE '%delta%'")
    queue = project.json("status")["review"]
    assert (queue["pending"], queue["invalid"]) == (4, 1)
    assert project.error("candidates", "accept", keys[3]) == "INVALID_CANDIDATE"
    project.apply(*project.findings("invalid-record")[0]["remedy"].split()[1:])
    assert project.json("review")["total"] == 3


def test_claude_code_40210_the_newest_entry_is_not_the_one_cut(project):
    facts = [f"Service {number} is owned by team {number % 7}." for number in range(499)] + [
        "Zeppelins moor at gate nine."
    ]
    project.apply("line", "add", "--from", project.write("facts.txt", "\n".join(facts)))
    pack = project.pack("where do zeppelins moor")
    assert "gate nine" in pack and len(pack) <= 8000
    assert sum(project.json("context", "where do zeppelins moor")["omitted"].values()) == 499


def test_claude_code_48782_evidence_outlives_its_transcript(project):
    lines = claude_lines(["Decision: Builds run on ARM."])
    sync(project, lines)
    project.apply("candidates", "accept", key := project.key_of("ARM"), "--to", "line")
    (project.root.parent / "s.jsonl").unlink()
    context = project.json("candidates", "show", key)["context"][0]
    assert project.json("sessions", "show", context["source"])["events"][0]["text"] == "Decision: Builds run on ARM."
    assert [path.read_text() for path in (project.private / "raw").iterdir()] == [lines]


def test_claude_code_76868_broken_front_matter_is_named_and_left_alone(project):
    text = '---\ntags: [x]\ntitle: "a "b" c"\n---\nBody.\n'
    page = project.write(".aiwg/wiki/note.md", text)
    assert "line 3" in json.dumps(project.json("maintain")["actions"])
    for words in (("maintain",), ("wiki", "index"), ("wiki", "add", page)):
        project.apply(*words)
    assert page.read_text() == text


def test_basic_memory_1171_front_matter_is_never_stacked(project):
    saved = "\ufeff---\r\ntitle: 2026-01-02\r\nunknown: kept\r\n---\r\nBody.\r\n".encode()
    page = project.write(".aiwg/wiki/note.md", saved)
    project.apply("wiki", "add", project.write("doc.md", saved))
    project.write(".aiwg/wiki/other.md", "# Other\n")
    for _ in range(2):
        project.apply("maintain")
    made = (project.root / ".aiwg/wiki/pages/doc.md").read_text()
    assert page.read_bytes() == saved and made.count("---\n") == 2 and "title: 2026-01-02\nunknown: kept" in made


def test_basic_memory_721_only_a_real_link_is_a_link(project):
    project.write("v/Auth.md", "# Auth\n")
    project.write(
        "v/n.md", f"{'word ' * 80}[[Auth#Tokens]]\n\n> [!note]\n> Decision: none.\n\n```sh\n[[ -f x ]]\n```\n"
    )
    project.apply("wiki", "add", "v")
    assert [page["links"] for page in project.json("wiki", "list")["items"]] == [[], [".aiwg/wiki/v/Auth.md"]]
    assert project.json("candidates", "extract")["candidates"] == 0 and project.findings() == []


@pytest.mark.parametrize("query", ["迁移", "迁移 回滚"])
def test_qmd_617_chinese_substrings_are_found(project, query):
    project.add(fact := "部署前必须运行数据库迁移")
    assert fact in project.pack(query) and project.json("search", query)["results"]


@pytest.mark.parametrize("query", ["pre-commit AND", "don't", "a/b.py:12", '"', ""])
def test_basic_memory_180_query_syntax_is_text(project, query):
    project.add("Don't skip pre-commit on a/b.py.")
    for command in ("context", "search"):
        code, _, errors = project.run(command, query)
        assert code == 0 or (not query and errors.startswith("error: "))


def test_claude_mem_734_nothing_is_written_outside_the_store(project):
    def outside():
        return {
            path
            for path in project.root.rglob("*")
            if "compound-memory" not in path.parts and ".aiwg" not in path.parts
        }

    before = outside()
    folders = " ".join(f"src/part{number}/" for number in range(40))
    sync(project, claude_lines([f"Decision: Never edit .git/refs or {folders}"], cwd=project.root / ".git/refs"))
    project.pack(".git/refs")
    assert outside() == before


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
def test_beads_865_a_merge_loses_no_newer_status(project, order):
    handle = project.add("Fact X holds.")
    project.commit()
    for branch, words in (("a", ("line", "retire", handle)), ("b", ("line", "add", "Another rule applies."))):
        project.git("checkout", "-qb", branch, "main")
        project.apply(*words)
        project.commit()
    project.git("checkout", "-q", "main")
    for branch in order:
        project.git("merge", "--no-edit", branch)
    assert project.facts("--all") == {"Fact X holds.": "archived", "Another rule applies.": "active"}


def test_session_search_112_a_token_in_tool_output_is_kept_nowhere_but_the_raw_copy(project):
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": f"token={FAKE_TOKEN}"}]}
    record = {"type": "user", "uuid": "u", "sessionId": "s1", "message": {"role": "user", "content": [result]}}
    sync(
        project,
        claude_lines(["Decision: The token is rotated weekly."])
        + json.dumps(record | {"toolUseResult": result})
        + "\n",
    )
    project.apply("candidates", "accept", project.key_of("rotated"), "--to", "canonical")
    assert FAKE_TOKEN not in project.pack("token") + json.dumps(
        [project.json("search", "token"), project.json("update", "--export")]
    )
    assert [path.parent for path in project.holding(FAKE_TOKEN)] == [project.private / "raw"]


def test_claude_supermemory_15_a_path_with_spaces_and_accents(tmp_path):
    project = Project(tmp_path / "Zoë Smith" / "my repo")
    project.apply("use", "--provider", "claude")
    project.apply("wiki", "add", project.write("my docs/a b.md", "# Builds\n\nBuilds run on ARM.\n"))
    project.add("Builds are cached.", "--source-ref", "my docs\\a b.md")
    hooks = json.loads((project.root / ".claude/settings.json").read_text())["hooks"]
    words = hooks["UserPromptSubmit"][0]["hooks"][0]["command"].split()
    prompt = json.dumps({"cwd": str(project.root), "prompt": "builds"})
    done = subprocess.run([*COMMAND, *words[1:]], input=prompt, capture_output=True, text=True, cwd=project.root)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert project.json("line", "list")["items"][0]["sources"] == ["my docs/a b.md"]
    assert not [path for path in project.holding("Zoë Smith") if not path.is_relative_to(project.private)]
