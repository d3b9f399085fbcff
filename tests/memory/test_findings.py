import json
import shlex

import pytest
from support import FAKE_TOKEN, Project, claude_lines

from compound_memory.core.checks.scan import scan
from compound_memory.core.store.snapshot import snapshot_of

FACTS = ".aiwg/memory/facts"
MISSING = "lm_00000000-0000-4000-a000-000000000000"


def register(project, name="plan.md"):
    pack = project.json("context", "builds")["id"]
    project.apply("capture-output", project.write(name, "A plan.\n"), "--context-pack-id", pack)


def only_record(project):
    project.add("Builds run on ARM.")
    return next((project.root / FACTS).iterdir())


def forged(project, value="Builds are forged."):
    record = {"schemaVersion": "compound-memory.fact.v1", "handle": MISSING, "value": value}
    project.write(f"{FACTS}/a b.json", json.dumps(record))


def edit(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def page(text):
    return lambda p: p.write(".aiwg/wiki/a page.md", text)


def after_code(fact, name, before, after):
    def arrange(project):
        path = project.write(name, before)
        project.add(fact)
        path.unlink() if after is None else path.write_text(after)

    return arrange


def output_folder(project):
    edit(project.root / ".aiwg/compound-memory.toml", "folders = []", 'folders = ["reports/"]')
    project.write("reports/r.md", "A report.\n")


CASES = {
    "facts contradict": ("contradiction", "warning", lambda p: [p.add(f"Upload timeout is {n} s.") for n in (30, 60)]),
    "a fact contradicts an entry": (
        "contradiction",
        "warning",
        lambda p: [p.add("The upload timeout is 30 s."), p.set("upload.timeout", "60 s")],
    ),
    "a marker": ("contradiction", "warning", page("# A\n\n> [!contradiction]\n> Two values.\n")),
    "a declared conflict": (
        "contradiction",
        "warning",
        lambda p: p.apply(
            "candidates",
            "accept",
            p.propose("We ship weekly."),
            "--to",
            "line",
            "--conflicts-with",
            p.add("Freeze is on."),
        ),
    ),
    "a candidate": (
        "contradiction",
        "note",
        lambda p: [p.add("Upload timeout is 30 s."), p.propose("Upload timeout is 60 s.")],
    ),
    "a repeat": ("duplicate", "note", lambda p: [p.add(f"Upload timeout is {n}.") for n in ("30 s", "30000 ms")]),
    "a page names a missing fact": ("stale-handle", "warning", page(f"See {MISSING}.\n")),
    "an entry names a missing fact": (
        "stale-handle",
        "warning",
        lambda p: p.set("a", "b", "--source-ref", f"line-memory:{MISSING}"),
    ),
    "an output carried a retired fact": (
        "stale-handle",
        "warning",
        lambda p: [handle := p.add("Builds run on ARM."), register(p), p.apply("line", "retire", handle)],
    ),
    "a record is missing": ("stale-handle", "warning", lambda p: only_record(p).unlink()),
    "an origin is gone": (
        "stale-handle",
        "warning",
        lambda p: p.add("Builds run on ARM.", "--source-ref", "docs/gone.md"),
    ),
    "a path is gone": ("stale-code", "warning", after_code("Rates are in src/rates.py.", "src/rates.py", "x", None)),
    "a symbol is gone": (
        "stale-code",
        "warning",
        after_code("Call `flat_rate()` first.", "a.py", "def flat_rate(): ...", "x = 1"),
    ),
    "a broken link": ("orphan-locator", "warning", page("See [[Nowhere]].\n")),
    "a missing source": ("orphan-locator", "warning", page("---\nsource: .aiwg/wiki/raw/gone.md\n---\nText.\n")),
    "a cited output": ("unregistered-output", "warning", page("---\nsource: output/report.md\n---\nText.\n")),
    "a changed output": ("unregistered-output", "warning", lambda p: [register(p), p.write("plan.md", "changed")]),
    "an output folder": ("unregistered-output", "warning", output_folder),
    "a due entry": ("canonical-due", "warning", lambda p: p.set("db", "Postgres", "--review-at", "2020-01-01")),
    "an expired entry": ("canonical-due", "warning", lambda p: p.set("db", "Postgres", "--expires-at", "2020-01-01")),
    "no receipt": ("unvouched-record", "error", forged),
    "a wrong digest": ("unvouched-record", "error", lambda p: edit(only_record(p), "ARM", "x86")),
    "an unreadable record": ("invalid-record", "error", lambda p: only_record(p).write_text('{"value": ')),
    "an edited receipt": (
        "invalid-record",
        "error",
        lambda p: edit(next(p.workspace.paths.receipts.iterdir()), "tester", "lead"),
    ),
    "a secret in a page": ("secret", "error", page(f"Use {FAKE_TOKEN}.\n")),
    "a secret in a raw copy": ("secret", "error", lambda p: p.write(".aiwg/wiki/raw/a.md", FAKE_TOKEN)),
}


@pytest.mark.parametrize("case", CASES)
def test_each_finding_is_stable_shared_and_cured_by_each_remedy_as_printed(project, tmp_path, case):
    kind, severity, arrange = CASES[case]
    arrange(project)
    (finding,) = project.findings()
    assert (finding["kind"], finding["severity"]) == (kind, severity)
    assert [item["findingId"] for item in project.json("review")["findings"]] == [finding["findingId"]]
    assert FAKE_TOKEN not in json.dumps(finding)
    assert project.run("check")[0] == (3 if severity == "error" else 0)
    assert project.run("check", "--strict")[0] == (0 if severity == "note" else 3)
    for number, remedy in enumerate(finding["remedies"]):
        copy = project.copy(tmp_path / f"copy {number}")
        copy.apply(*shlex.split(remedy["command"])[1:])
        # To redact a page is not to approve it.
        left = ["unvouched-record"] if "wiki redact" in remedy["command"] else []
        assert [one["kind"] for one in copy.findings()] == left, remedy


def test_a_healthy_project_has_no_findings(project):
    project.write("src/rates.py", "def flat_rate(): ...\n")
    project.add("Builds call `flat_rate` in src/rates.py, and never `missing_thing` in src/none.py.")
    project.apply("wiki", "add", project.write("docs/a.md", "---\nsource: a talk, 2026.pdf\n---\n# A\n"))
    register(project)
    assert project.findings() == []


def test_moved_code_is_not_stale_and_gone_code_ranks_lower(project):
    project.write("a.py", "def flat_rate(): ...\n")
    project.add("Shipping prices come from `flat_rate`.")
    project.add("Shipping prices are shown with tax, rounded to whole cents, on every page.")
    (project.root / "a.py").unlink()
    moved = project.write("lib/b.py", "\n\ndef flat_rate(): ...\n")
    assert project.findings() == []
    moved.unlink()
    project.write("CHANGES.md", "Removed flat_rate.\n")
    assert len(project.findings("stale-code")) == 1
    assert "flat_rate" in project.json("context", "shipping prices")["items"][-1]["text"]


def test_a_record_without_a_true_receipt_is_never_served_and_the_rest_works(project):
    edit(only_record(project), "ARM", "x86")
    forged(project, f"Builds use {FAKE_TOKEN}")
    project.write(f"{FACTS}/torn.json", "{")
    project.add("Builds are cached.")
    assert [item["text"] for item in project.json("context", "builds")["items"]] == ["Builds are cached."]
    assert sorted(f["kind"] for f in project.findings()) == [
        "invalid-record",
        "secret",
        "unvouched-record",
        "unvouched-record",
    ]


def test_a_dismissal_lasts_until_the_inputs_change_and_ends_a_dispute(project):
    path = page("See [[Nowhere]].\n")(project)
    for number in (30, 60):
        project.add(f"Upload timeout is {number} s.")
    assert "disputed" in project.pack("upload timeout")
    project.apply("dismiss", *(finding["findingId"] for finding in project.findings()))
    path.write_text("A new first line.\nSee [[Nowhere]].\n")
    assert project.findings() == [] and "disputed" not in project.pack("upload timeout")
    path.write_text("See [[Nowhere]] and [[Elsewhere]].\n")
    assert len(project.findings()) == 1


def test_check_since_and_github_annotations_in_a_clone_with_no_private_store(project, tmp_path):
    page("See [[Nowhere]].\n")(project)
    project.add("Upload timeout is 30 s.")
    project.commit()
    project.git("checkout", "-qb", "work")
    project.add("Upload timeout is 60 s.")
    project.write(f"{FACTS}/a,b.json", "{")
    project.commit()
    project.git("clone", "-q", project.root, tmp_path / "ci")
    ci = Project(tmp_path / "ci", git=False, use=False)
    brought = ci.json("check", "--since", "origin/main", code=3)["findings"]
    assert [finding["kind"] for finding in brought] == ["invalid-record", "contradiction"]
    assert ci.json("check", "--since", "HEAD")["total"] == 0
    assert ci.error("check", "--since=--output=x") == "UNKNOWN_REF"
    lines = ci.run("check", "--format", "github")[1].splitlines()
    assert lines[0].startswith(f"::error file={FACTS}/a%2Cb.json,") and "a page.md,line=1," in lines[-1]
    assert not ci.private.exists()


def test_why_tells_the_whole_story_and_retiring_previews_the_same_reach(project, tmp_path):
    old = project.add("Builds run on x86.")
    (tmp_path / "s.jsonl").write_text(claude_lines(["Decision: Builds run on ARM."]))
    project.apply("sessions", "sync", tmp_path / "s.jsonl")
    accept = ("candidates", "accept", project.key_of("ARM"), "--to", "line", "--replaces", old, "--reviewer", "lead")
    handle = project.apply(*accept)["receipt"]["changes"][0]["ref"]
    register(project)
    project.json("context", "builds ARM", "--no-touch")
    answer = project.json("why", handle)
    assert (answer["approvedBy"], answer["replaced"], len(answer["packs"])) == ("lead", [old], 1)
    assert "Builds run on ARM." in answer["evidence"][0]["quote"] and answer["evidence"][0]["available"]
    assert [output["locator"] for output in answer["outputs"]] == ["plan.md"]
    assert project.json("line", "retire", handle)["reach"] == {name: answer[name] for name in ("packs", "outputs")}
    assert project.json("why", old)["replacedBy"] == handle
    assert project.json("why", "plan.md")["sources"] == [f"line-memory:{handle}"]
    project.commit()
    project.git("clone", "-q", project.root, tmp_path / "clone")
    told = Project(tmp_path / "clone", git=False, use=False).run("why", handle)[1]
    assert "the full evidence is elsewhere" in told and "plan.md" in told


def test_a_fact_added_during_the_scan_is_no_finding(project):
    forged(project)
    snapshot = snapshot_of(project.workspace)
    assert snapshot.ledger.receipts
    project.add("Builds run on ARM.")
    assert [finding.refs for finding in scan(snapshot)] == [(f"{FACTS}/a b.json",)]
