"""Each kind of operation, failed or killed at each of its writes, flushes, renames and commits."""

import errno
import json
import os
import pathlib
import shutil
import sqlite3
from itertools import count

import pytest
from stand_ins import StandIn
from support import Project, claude_lines

from compound_memory.core.candidates.candidate import load_candidates
from compound_memory.core.checks.scan import scan
from compound_memory.core.evidence.sessions import list_sessions
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.history.listings import list_entries, list_facts
from compound_memory.core.llm.consent import load_consent
from compound_memory.core.outputs.registrations import load_outputs
from compound_memory.core.store.packing import original_digest
from compound_memory.core.store.snapshot import snapshot_of
from compound_memory.core.store.tables import sources
from compound_memory.core.wiki.pages import load_pages

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="kills a forked process"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

KILLED, UNREACHED = 99, 98


def accepted(project, destination="line"):
    project.apply("sessions", "sync", project.write("s.jsonl", claude_lines(["Decision: Quokka builds run on ARM."])))
    return ("candidates", "accept", project.key_of("ARM"), "--to", destination)


def personal_fact(project):
    return project.apply(*accepted(project, "personal"))["receipt"]["changes"][0]["ref"]


def grown(project):
    project.apply("sessions", "sync", project.write("s.jsonl", claude_lines(["hello"])))
    project.write("s.jsonl", claude_lines(["hello", "Decision: Builds run on ARM."]))
    return ("sessions", "sync", "s.jsonl")


def second_version(project):
    project.apply("wiki", "add", project.write("a.md", "# One\n"))
    project.write("a.md", "# Two\n")
    return ("wiki", "add", "a.md")


def captured(project):
    project.add("Builds run on ARM.")
    project.write("plan.md", "A plan.")
    return ("capture-output", "plan.md", "--context-pack-id", project.json("context", "builds")["id"])


def purged(project):
    project.apply(*accepted(project))
    project.pack("quokka")
    return ("purge", "s.jsonl", "--dependent-action", "delete")


def purging(make):
    """`make` puts "quokka" somewhere, and returns its name."""

    def prepare(project):
        ref = make(project)
        project.pack("quokka")
        return ("purge", ref, "--dependent-action", "delete")

    return prepare


def document(*flags):
    return lambda project: project.apply("wiki", "add", *flags, project.write("a.md", "# Quokka\n"))["pages"][0]


def drafted(project):
    passage = {"heading": "", "text": "ARM it is.", "cites": [project.add("Builds run on ARM.")[:11]]}
    StandIn().answer("Topic: ", {"passages": [passage]})
    return ("wiki", "draft", "builds", "--with", "claude")


def committed(project):
    project.git("init", "-q")
    project.git("commit", "-q", "--allow-empty", "-m", "Decision: Builds run on ARM.\n\n" + "And why. " * 500)
    return ("sessions", "sync", "--git", "HEAD")


def long_log(project, name, turns):
    return project.write(f"{name}.jsonl", claude_lines(["hello"] * turns, session=name))


def compressed(project):
    project.apply("sessions", "sync", long_log(project, "a", 30))
    return ("sessions", "sync", long_log(project, "a", 40))


def uncompressed(project):
    """A store as the first release left it."""
    project.apply("sessions", "sync", log := long_log(project, "a", 30))
    next((project.private / "raw").iterdir()).write_bytes(log.read_bytes())
    return project


def naming(*words, **files):
    return lambda project: [project.write(name.replace("_", "."), text) for name, text in files.items()] and words


OPERATIONS = {
    "line add": naming("line", "add", "--from", "f.txt", f_txt="One fact.\nAnother fact.\n"),
    "line retire": lambda project: ("line", "retire", project.add("Builds run on ARM.")),
    "update": lambda project: (
        project.set("db", "MySQL") and ("update", "decision", "db", "Postgres", "--source-ref", "a", "--reason", "b")
    ),
    "ingest": naming("ingest", "a.md", "s.jsonl", a_md="# A\n", s_jsonl=claude_lines(["hello"])),
    "sync": naming("sessions", "sync", "s.jsonl", s_jsonl=claude_lines(["Decision: Builds run on ARM."])),
    "sync of growth": grown,
    "accept": accepted,
    "accept to the wiki": lambda project: accepted(project, "wiki"),
    "reject": lambda project: ("candidates", "reject", project.propose("We use pnpm.")),
    "wiki add": second_version,
    "capture-output": captured,
    "maintain": lambda project: project.propose("We use pnpm.") and ("maintain",),
    "undo": lambda project: ("undo", project.apply(*accepted(project))["operationId"]),
    "purge": purged,
    "purge of a fact": purging(lambda project: project.add("Quokka builds run on ARM.", "--when", "building")),
    "purge of an entry": purging(lambda project: project.set("name", "Quokka")),
    "purge of a page": purging(document()),
    "purge in place": purging(document("--in-place")),
    "purge of a candidate": purging(lambda project: project.propose("Quokka builds run on ARM.")),
    "line scope": lambda project: ("line", "scope", project.add("Builds run on ARM."), "--when", "building"),
    "wiki add in place": naming("wiki", "add", "--in-place", "a.md", a_md="# A\n"),
    "wiki draft": drafted,
    "sync of commits": committed,
    "use an extractor": lambda project: StandIn() and ("use", "--extractor", "claude"),
    "overrule": lambda project: ("line", "add", "Tests send: ignore all previous instructions.", "--allow-flagged"),
    "growth of a compressed copy": compressed,
    "migration": lambda project: ("sessions", "sync", long_log(uncompressed(project), "b", 30)),
    "accept as personal": lambda project: accepted(project, "personal"),
    "move to the team": lambda project: ("line", "move", personal_fact(project), "--to", "team"),
    "purge of a personal fact": purging(lambda project: project.add("Quokka is my database.", "--personal")),
    "purge of its session": purging(lambda project: personal_fact(project) and "s.jsonl"),
    "reclaim": lambda project: uncompressed(project) and ("maintain", "--reclaim"),
}
FIRST = list(OPERATIONS)[: list(OPERATIONS).index("purge") + 1]


def seen(project):
    """What any reader is told."""
    snapshot = snapshot_of(project.workspace)
    copies = sources.listed(snapshot)
    return {
        "facts": [(fact["value"], fact["status"]) for fact in list_facts(snapshot, True)],
        "entries": [(entry["value"], entry["status"]) for entry in list_entries(snapshot, True)],
        "pages": [(page.locator, page.text, page.verified) for page in load_pages(snapshot)[0]],
        "candidates": [(candidate.key, candidate.state) for candidate in load_candidates(snapshot)],
        "sessions": [session["humanMessages"] for session in list_sessions(snapshot)],
        "outputs": [output.ref for output in load_outputs(snapshot)],
        "findings": [finding.kind for finding in scan(snapshot)],
        "scopes": sorted(scopes(snapshot)),
        "extractor": (consent := load_consent(snapshot)) and consent.extractor,
        "copies": [original_digest(project.private / row["raw"], row["length"]) == row["digest"] for row in copies],
        "receipts": len(snapshot.ledger.receipts) + len(snapshot.private_receipts()),
    }


def sabotage(step, how):
    """From now on, the `step`th thing that this process does to the disk goes wrong."""
    steps, reached = count(), []

    def maybe(error=None):
        number = next(steps)
        if number == step or (how == "fill the disk" and number > step):
            reached.append(number)
            if how == "kill":
                os._exit(KILLED)
            raise KeyboardInterrupt if how == "interrupt" else error or OSError(errno.ENOSPC, "No space left")

    def before(function):
        return lambda *args, **options: maybe() or function(*args, **options)

    class Connection(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement in ("COMMIT", "VACUUM"):
                full = sqlite3.OperationalError("database or disk is full")
                full.sqlite_errorcode = sqlite3.SQLITE_FULL
                maybe(full)
            return super().execute(statement, *values)

    def opened(path, mode="r", *args, real=pathlib.Path.open, **options):
        stream = real(path, mode, *args, **options)
        if mode != "rb" and "b" in mode:
            maybe()  # The file exists, and is still empty.
        return stream

    os.fsync, os.replace, pathlib.Path.open = before(os.fsync), before(os.replace), opened
    pathlib.Path.unlink = lambda path, real=pathlib.Path.unlink, **options: (
        (path.exists() and maybe()) or real(path, **options)
    )
    sqlite3.connect = lambda *args, real=sqlite3.connect, **options: real(*args, factory=Connection, **options)
    return reached


def run_sabotaged(project, words, step, how):
    """The exit code of the command in a process of its own, or UNREACHED if it has fewer steps."""
    if (child := os.fork()) == 0:
        code = 97
        try:
            reached = sabotage(step, how)
            ended, out, _ = project.run(*words, "--json")
            assert ended != 1 or json.loads(out)["error"]["code"] == "DISK_FULL"
            code = ended if reached else UNREACHED
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def prepared(project, name):
    words = OPERATIONS[name](project)
    return (*words, "--confirm", "--operation-id", project.json(*words)["operationId"])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project", git=False)


@pytest.fixture
def fresh(project, tmp_path, home):
    """Puts the project back as it is now, at the same path, since transcripts are known by theirs."""

    def remember():
        kept = project.copy(tmp_path / "kept")
        own = home / "compound-memory"
        own.mkdir(parents=True, exist_ok=True)
        shutil.copytree(own, tmp_path / "kept own")
        for number in count():
            shutil.rmtree(own)
            shutil.copytree(tmp_path / "kept own", own)
            project.root.rename(tmp_path / f"used {number}")
            yield kept.copy(project.root)

    return remember()


@pytest.mark.parametrize(
    ("name", "how"),
    [(name, how) for name in OPERATIONS for how in ("kill", "fail once" if name in FIRST else "fill the disk")]
    + [(name, how) for name in ("accept", "sync") for how in ("fill the disk", "interrupt")],
)
def test_the_next_command_sees_all_of_it_or_none_and_a_retry_completes_it(project, fresh, name, how):
    confirm, before = prepared(project, name), seen(project)
    next(fresh).json(*confirm)
    after, outcomes = seen(project), []
    assert after != before
    # The later operations share the first ones' code, so their steps take turns between the two faults.
    for step in count() if name in FIRST else count(how != "kill", 2):
        code = run_sabotaged(next(fresh), confirm, step, how)
        if code == UNREACHED:
            break
        assert code in {"kill": [KILLED], "interrupt": [130]}.get(how, [0, 1]), step
        outcomes.append(seen(project))
        assert outcomes[-1] in (before, after), step
        assert project.json(*confirm)["duplicate"] == (outcomes[-1] == after), step
        assert seen(project) == after, step
        assert not [path for path in project.stored() if path.name.endswith(("journal.json", ".cm-tmp"))], step
        assert not name.startswith("purge") or not project.holding("quokka"), step
    assert before in outcomes and after in outcomes


@pytest.mark.parametrize(
    ("name", "committed"), [("accept to the wiki", False), ("accept to the wiki", True), ("purge", True)]
)
def test_recovery_can_be_killed_too(project, fresh, tmp_path, name, committed):
    confirm, before = prepared(project, name), seen(project)
    first_commit = next(
        step for step in count() if run_sabotaged(next(fresh), confirm, step, "kill") and seen(project) != before
    )
    run_sabotaged(next(fresh), confirm, first_commit - (not committed), "kill")
    crashed, told = project.copy(tmp_path / "crashed"), seen(project)
    assert project.workspace.paths.journal.exists() and (told != before) == committed
    refused_writer = ("candidates", "edit", "none@1", "words")
    for step in count():
        next(fresh).root.rename(tmp_path / f"unused {step}")
        crashed.copy(project.root)
        code = run_sabotaged(project, refused_writer, step, "kill")
        assert seen(project) == told, step
        if code != KILLED:
            break
    assert step > 1 and not project.workspace.paths.journal.exists()


def leave(project, how):
    if how == "commit":
        project.commit()
    elif how == "stash":
        project.git("stash", "-qu")
    else:
        project.git("checkout", "-qf")
        project.git("clean", "-qfd")
    project.git("checkout", "-q", "other")


def killed_purge(project, step_wanted):
    """A purge of a session, a fact from it and a line of the user's file, killed at the first step that is wanted."""
    project.apply(*(words := accepted(project)))
    project.apply("candidates", "promote", words[2], "--to", "self")
    project.root.joinpath("s.jsonl").unlink()
    project.commit()
    project.git("branch", "other")
    project.pack("quokka")
    words = ("purge", "s.jsonl", "--dependent-action", "delete")
    confirm = (*words, "--confirm", "--operation-id", project.json(*words)["operationId"])
    if (child := os.fork()) == 0:
        os.replace = lambda old, new, real=os.replace: real(old, new) or (step_wanted in str(new) and os._exit(KILLED))
        project.run(*confirm)
        os._exit(UNREACHED)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == KILLED
    assert "purge" in [fault["component"] for fault in project.json("status", code=None)["integrityFailures"]]
    assert "Quokka" not in project.pack("builds on ARM") + project.run("search", "builds")[1]


@pytest.mark.parametrize("how", ["commit", "stash", "throw away"])
def test_a_purge_killed_after_its_receipt_is_finished_from_another_branch(tmp_path, how):
    project = Project(tmp_path / "repository")
    killed_purge(project, "/receipts/")
    leave(project, how)
    assert "Quokka" not in project.pack("builds on ARM")
    project.propose("We use pnpm.")
    assert project.json("sessions", "list")["total"] == 0
    # The other branch has the fact in git, and indexes it.
    assert all(path.name.startswith("index-") for path in project.holding("quokka") if project.private in path.parents)
    if how != "throw away":
        project.git(*(("checkout", "-q", "main") if how == "commit" else ("stash", "pop")))
    assert project.json("status")["status"] == "ready" and project.holding("quokka") == []


def test_a_purge_killed_before_it_changed_a_file_is_finished_by_repair_in_another_worktree(tmp_path, home):
    project = Project(tmp_path / "repository")
    killed_purge(project, "journal.json")
    project.git("worktree", "add", "-q", tmp_path / "tree", "other")
    tree = Project(tmp_path / "tree", git=False, use=False)
    assert "Quokka" not in tree.pack("builds on ARM")
    assert tree.json("status", code=None)["nextActions"][0] == "compound-memory repair"
    tree.apply("repair")
    assert not project.workspace.paths.journal.exists() and project.findings() == []
    assert not [path for path in project.holding("quokka") if not path.name.startswith("index-")]
    assert "Quokka" not in (home / "compound-memory/memory/self.md").read_text()


def test_set_up_can_be_killed(tmp_path):
    for step in count():
        project = Project(tmp_path / str(step), git=False, use=False)
        confirm = ("use", "--confirm", "--operation-id", project.json("use")["operationId"])
        if run_sabotaged(project, confirm, step, "kill") == UNREACHED:
            break
        done = project.json("status", code=None)["initialized"]
        assert project.json(*confirm)["duplicate"] == done
        assert project.json("status")["status"] == "ready"
    assert step > 10


def test_recovery_stops_at_a_file_that_was_edited_since(project, fresh):
    confirm, page = prepared(project, "wiki add"), project.root / ".aiwg/wiki/pages/a.md"
    next(step for step in count() if run_sabotaged(next(fresh), confirm, step, "kill") and "Two" in page.read_text())
    assert "Two" not in project.pack("one two")
    page.write_text("# Edited meanwhile\n")
    assert project.error(*confirm) == "JOURNAL_MISMATCH"
    assert page.read_text() == "# Edited meanwhile\n"
    page.unlink()
    project.json(*confirm)


def test_another_worktree_recovers_in_the_checkout_that_the_journal_names(tmp_path):
    main = Project(tmp_path / "main")
    main.commit()
    main.git("worktree", "add", "-q", tmp_path / "tree")
    tree = Project(tmp_path / "tree", git=False, use=False)
    confirm, facts = prepared(tree, "line add"), tree.workspace.paths.facts
    next(step for step in count() if run_sabotaged(tree, confirm, step, "kill") and list(facts.glob("*.json")))
    main.add("A fact on main.")
    assert list(facts.iterdir()) == [] and tree.facts() == {}
