"""Claims and rules files that name what the checkout lacks."""

import shlex

import pytest
from support import Project

from compound_memory.core.facts.anchors import Code
from compound_memory.core.facts.missing_names import Checkout, names_of

OLD = "Totals come from `round_invoice` in src/billing/tax.py."
NEVER = "Uploads go through src/upload/queue.py."
TRUE = "Settings are read by load_settings in src/app.py."


@pytest.fixture
def project(project):
    project.write(".gitignore", "dist/\n")
    project.write("src/app.py", "def load_settings(): ...\n")
    project.write("src/web.js", "")
    project.write("src/billing/tax.py", "class TaxTable: ...\ndef round_invoice(): ...\n")
    project.write("src/store/db.py", "def connect():\n    return 'a database'\n")
    project.commit()
    project.git("rm", "-rq", "src/billing")
    project.commit()
    return project


def run_remedy(project, label):
    (finding,) = project.findings("stale-code")
    return shlex.split(next(one["command"] for one in finding["remedies"] if one["label"] == label))[1:]


def test_only_what_must_be_a_name_or_once_was_one_is_missing(project):
    cases = {
        OLD: ["src/billing/tax.py", "round_invoice"],
        "Rates are in TaxTable, under src/billing.": ["src/billing", "TaxTable"],
        "See `src/jobs/`, worker.py:12 and flush().": ["src/jobs", "worker.py", "flush"],
        TRUE: [],
        "Use Node.js and/or PostgreSQL on GitHub, e.g. over HTTP/2, with `pnpm` on `origin/main`.": [],
        "See https://example.com/old_docs/a.py, ~/.config/a.py, /etc/a.py, ../b/a.py and example.com/x/a.py.": [],
        "The build writes dist/app.js from `src/*_page.js`, store/db.py and src/<page_name>.js.": [],
    }
    found = Checkout(Code(project.root)).missing_in(list(cases))
    assert dict(zip(cases, map(names_of, found), strict=True)) == cases


def test_review_shows_them_and_a_bulk_accept_leaves_them_out(project):
    keys = [project.propose(text) for text in (OLD, NEVER, TRUE)]
    missing = {item["assertion"]: item["missing"] for item in project.candidates()}
    assert missing == {OLD: ["src/billing/tax.py", "round_invoice"], NEVER: ["src/upload/queue.py"], TRUE: []}
    assert "missing here: src/upload/queue.py" in project.run("candidates", "show", keys[1])[1]
    assert "queue.py" not in project.run("candidates", "list", "--json")[1]
    accept = ("candidates", "accept", "--to", "line")
    assert sum("left out" in note for note in project.json(*accept, *keys)["notes"]) == 2
    project.apply(*accept, *keys)
    assert list(project.facts()) == [TRUE]
    project.apply(*accept, *keys[:2], "--allow-missing")
    assert len(project.facts()) == 3


def test_what_history_had_is_stale_in_a_clone_that_has_no_history(project, tmp_path):
    for text in (OLD, NEVER):
        project.apply("candidates", "accept", project.propose(text), "--to", "line")
    project.commit()
    project.git("clone", "-q", "--depth", "1", project.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone", git=False, use=False)
    (finding,) = clone.findings("stale-code")
    assert clone.json("why", finding["refs"][0])["text"] == OLD
    clone.apply("line", "add", "Totals are not rounded.", "--replaces", finding["refs"][0])
    assert clone.findings("stale-code") == []


@pytest.mark.parametrize("answer", ["Dismiss", "Confirm it again"])
def test_saying_it_again_does_not_reopen_a_finding_that_was_answered(project, answer):
    project.add(OLD)
    project.apply(*run_remedy(project, answer))
    project.add(OLD, "--source-ref", "note:again")
    assert project.findings("stale-code") == []


@pytest.mark.parametrize("approved_first", [True, False])
def test_a_fact_and_its_scope_follow_renames(project, approved_first):
    words = ("Only `src/store/db.py` connects; see src/store/.", "--path", "src/store/**")
    if approved_first:
        project.add(*words)
    project.git("mv", "src/store", "src/data")
    project.commit()
    project.git("mv", "src/data", "src/sql")
    if not approved_first:
        project.add(*words)
    project.apply(*run_remedy(project, "Follow the rename"))
    (fact,) = project.json("line", "list")["items"]
    assert (fact["value"], fact["paths"]) == ("Only `src/sql/db.py` connects; see src/sql/.", ["src/sql/**"])
    assert project.findings() == []


def test_a_missing_path_in_a_rules_file_is_a_note_with_the_nearest(project):
    rules = "# Rules\n\n- Connect in `src/db.py`.\n- Start at [it](src/apps.py).\n- Never read dist/app.js and/or "
    project.write("AGENTS.md", rules + "`origin/main`, `path/to/a.py` or store/db.py.\n```\nopen('my/file.py')\n```\n")
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    found = sorted((one["line"], one["severity"], one["refs"], one["detail"]) for one in project.findings())
    assert found == [
        (
            3,
            "note",
            ["AGENTS.md"],
            "It names src/db.py, which does not exist. The nearest that does is src/store/db.py.",
        ),
        (4, "note", ["AGENTS.md"], "It names src/apps.py, which does not exist. The nearest that does is src/app.py."),
    ]
