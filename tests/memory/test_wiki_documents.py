"""What teams' own documents are like, through `wiki add`: as copies, and in place."""

import pytest
from pdf_files import GREY_PIXEL, pdf, text_at

WIKI = ".aiwg/wiki"
DECISION = "\n\n## Context\n\nJobs pile up.\n\n## Decision\n\nThe queue is RabbitMQ.\n"


@pytest.fixture(params=[(), ("--in-place",)], ids=["copied", "in place"])
def add(request, project):
    """Adds the paths, and returns the preview's notes."""

    def run(*paths):
        words = ("wiki", "add", *request.param, *paths)
        preview = project.json(*words)
        project.json(*words, "--confirm", "--operation-id", preview["operationId"])
        return "\n".join(preview["notes"])

    return run


def titles(project):
    return sorted(page["title"] for page in project.json("wiki", "list")["items"])


RETIRED = {
    "a.rst": "Queue\n#####\n\nStatus\n******\n\nSuperseded by 0002\n\nDecision\n********\n\nThe queue is RabbitMQ.\n",
    "b.rst": "Queue\n=====\n\n:Status: Rejected\n\nThe queue is RabbitMQ.\n",
    "c.md": f"# Queue\n\n| Date | Status |\n|---|---|\n| 2020-01-02 | Superseded |{DECISION}",
    "d.md": f"# Queue\n\n| Status | Superseded |\n|---|---|\n| Date | 2020-01-02 |{DECISION}",
    "e.md": f"# Queue\n\n| Status | Date |\n|---|---|\n| Superseded | 2020-01-02 |{DECISION}",
    "f.adoc": "= Queue\n\n|===\n|Date |2020\n|Status |Superseded\n|===\n\nThe queue is RabbitMQ.\n",
    "g.html": "<h1>Queue</h1><h2>Status</h2><p><s>Accepted</s> Deprecated</p><p>The queue is RabbitMQ.</p>",
    "h.md": f"# Queue\n\n## Status\n\nErsetzt durch ADR 2{DECISION}",
    "i.md": f"# Queue\n\n## Estado\n\nReemplazado por [2](2.md){DECISION}",
    "j.md": f"---\nstatus: withdrawn\n---\n# Queue{DECISION}",
    "k.md": f"# Queue\n\n* Status: accepted, deprecated in 2022{DECISION}",
    "l.md": f"# Queue\n\n## Status\n\n❌{DECISION}",
    "m.md": f"---\nstatus: accepted\nsuperseded_by: 7\n---\n# Queue{DECISION}",
    "n.md": f"# [SUPERSEDED] Queue{DECISION}",
    "o.md": f"# Queue\n\n> **Superseded by ADR-7.**{DECISION}",
    "p.md": f"# Queue\n\nDate: 2020-01-01 | Status: Rejected{DECISION}",
    "q.md": f"# Queue\n\n![](https://badges.example/status-superseded-red){DECISION}",
}


def test_a_retired_decision_is_not_served_however_that_is_written(project, add):
    for name, text in RETIRED.items():
        project.write(f"adr/{name}", text)
    project.write(
        "adr/z.md", f"# Queue now\n\n## Status\n\nAccepted\n\nSupersedes 1{DECISION}".replace("RabbitMQ", "SQS")
    )
    assert 'adr/h.md has the status "Ersetzt durch ADR 2"' in add("adr")
    assert titles(project) == ["Queue now"] and "RabbitMQ" not in project.pack("queue")
    assert project.json("check", "--strict")["status"] == "passed"


def test_a_person_says_once_what_a_status_means(project, add):
    for number, status in enumerate(["Angenommen am 1.2.2020", "Angenommen am 3.4.2021", "Ersetzt durch ADR 1"], 1):
        project.write(f"docs/000{number}-a.md", f"# Queue {number}\n\n## Status\n\n{status}{DECISION}")
    add("docs")
    assert "RabbitMQ" not in project.pack("queue")
    vouching = project.apply("vouch", "docs/0001-a.md")
    assert titles(project) == ["Queue 1", "Queue 2"] and project.json("search", "queue")["count"] == 2
    project.apply("undo", vouching["operationId"])
    assert titles(project) == []


def test_the_status_of_other_pages_hides_nothing(project, add):
    project.write("docs/README.md", "# Tool\n\n## Status\n\nExperimental\n")
    project.write("docs/post.md", "---\nstatus: published\n---\n# Post\n")
    project.write("docs/orders.md", "# Orders\n\n| Status | Means |\n|---|---|\n| Rejected | no |\n| Paid | yes |\n")
    project.write("docs/adr/index.md", "# All\n\n| ADR | Status |\n|---|---|\n| 1 | Superseded |\n| 2 | Accepted |\n")
    project.write("docs/adr/0002-plain.md", f"# Plain{DECISION}")
    add("docs")
    assert titles(project) == ["All", "Orders", "Plain", "Post", "Tool"]


def test_titles(project, add):
    project.write("docs/0007-job-queue.md", DECISION)
    project.write("docs/sharp.md", "# Using C#\n\nBuilds need dotnet.\n")
    add("docs")
    assert titles(project) == ["0007-job-queue", "Using C#"]
    assert project.json("search", "dotnet")["results"][0]["title"] == "Using C#"


def test_each_format_is_served_and_one_that_cannot_be_read_stops_nothing(project, add):
    project.write("docs/a.adoc", "= A\n\nFerrets eat at noon.\n")
    project.write("docs/a.html", "<h1>B</h1><p>Ferrets sleep in <b>hammocks</b>.</p>")
    project.write("docs/a.pdf", pdf(text_at("A cover."), text_at("Ferrets dig tunnels.")))
    project.write("docs/scan.pdf", pdf(GREY_PIXEL))
    assert "docs/scan.pdf has no text: it seems to be scanned" in add("docs")
    assert "at noon" in project.pack("when do ferrets eat") and "**hammocks**" in project.pack("hammocks")
    (item,) = project.json("context", "tunnels")["items"]
    assert item["citation"] == f"{item['locator']}#page=2" and "a.pdf" in item["locator"]
    assert project.findings() == []


def test_what_no_reader_sees_is_not_served(project, add):
    project.write("docs/a.mdx", "import Ferret from './ferret'\n\n# A\n\n{/* ferret draft */}\n\nOtters swim.\n")
    project.write("docs/b.md", "<!--\n# Old\nFerret words.\n-->\n# B\n\nOtters float.\n\n---\n\nOtters dive.\n")
    add("docs")
    assert project.json("search", "ferret")["count"] == 0 and titles(project) == ["A", "B"]
    assert "---" not in project.pack("otters")


def test_what_git_ignores_is_skipped_and_named(project, add):
    project.write(".gitignore", "docs/private/\n*.local.md\n")
    for name in ("docs/private/pay.md", "docs/my.local.md"):
        project.write(name, "# Ferrets\n")
    project.write("docs/open.md", "# Open\n")
    notes = add("docs")
    assert "docs/private/pay.md" in notes and "docs/my.local.md" in notes and project.holding("ferrets") == []
    assert project.error("wiki", "add", "docs/private/pay.md") == "IGNORED_BY_GIT"


def test_a_link_to_a_file_of_the_project_is_not_broken(project, add):
    project.write("SECURITY.md", "# Security\n")
    add(project.write("CONTRIBUTING.md", "# Help\n\nSee [this](SECURITY.md#report).\n"))
    assert project.findings() == []
    (project.root / "SECURITY.md").unlink()
    assert [finding["kind"] for finding in project.findings()] == ["orphan-locator"]


def test_logseqs_names_and_aliases(project, add):
    project.write("pages/Ops___Backups.md", "- Taken nightly.\n")
    project.write("pages/Why nightly%3F.md", "- It is quiet then.\n")
    project.write("pages/Recovery.md", "alias:: DR, [[Plan B]]\n\n- Restore first.\n")
    project.write("pages/Home.md", "- [[Ops/Backups]], [[Why nightly?]], [[DR]] and [[Plan B]]\n")
    add("pages")
    links = {page["title"]: len(page["backlinks"]) for page in project.json("wiki", "list")["items"]}
    assert links == {"Ops/Backups": 1, "Why nightly?": 1, "Recovery": 1, "Home": 0} and project.findings() == []


def test_an_unfinished_merge_is_a_finding_and_is_not_served(project, add):
    sides = "<<<<<<< HEAD\nTimeout is 30 s.\n=======\nTimeout is 60 s.\n>>>>>>> other\n"
    project.write("docs/limits.md", f"# Limits\n\n{sides}")
    project.write("docs/git.md", f"# Git\n\n```\n{sides.replace('Timeout', 'Example')}```\n")
    assert "conflict markers" in add("docs")
    assert titles(project) == ["Git"] and "30 s" not in project.pack("timeout")
    (finding,) = project.json("check", "--strict", code=3)["findings"]
    assert finding["refs"][0].endswith("docs/limits.md") and finding["line"]


def test_names_that_differ_only_in_case_are_a_finding(project):
    project.write(f"{WIKI}/Notes.md", "# One\n")
    if project.write(f"{WIKI}/notes.md", "# Two\n").samefile(project.root / WIKI / "Notes.md"):
        pytest.skip("this file system ignores case")
    (finding,) = [
        one for one in project.json("check", "--strict", code=3)["findings"] if one["kind"] == "invalid-record"
    ]
    assert finding["refs"] == [f"{WIKI}/Notes.md", f"{WIKI}/notes.md"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("- Суммы хранятся в копейках.", "cp1251"), ("- 金额以分存储。", "gbk")]
)
def test_the_preview_says_how_an_old_code_page_was_read(project, add, text, encoding):
    notes = add(project.write("list.md", text.encode(encoding)))
    assert "read as Windows-1252" in notes and "save it as UTF-8" in notes


def test_a_copy_that_fell_behind_is_marked_and_maintain_offers_the_refresh(project):
    project.apply("wiki", "add", project.write("docs/usage.md", "# Usage\n\nPass --old to skip the cache.\n").parent)
    assert "stale" not in project.pack("skip the cache")
    project.write("docs/usage.md", "# Usage\n\nPass --new to skip the cache.\n")
    assert "stale]" in project.pack("skip the cache") and len(project.findings()) == 1
    (action,) = project.json("maintain")["actions"]
    assert "--new" in action["diff"][0]["after"]
    refreshing = project.apply(*action["command"].split()[1:])
    pack = project.pack("skip the cache")
    assert "--new" in pack and "stale" not in pack and project.json("maintain")["actions"] == []
    project.apply("undo", refreshing["operationId"])
    assert "stale]" in project.pack("skip the cache")


@pytest.mark.parametrize(
    ("above", "indent"),
    [("Never do any of these:\n", ""), ("**Never do any of these**\n", ""), ("- Never do any of these", "  ")],
)
def test_an_item_is_served_with_what_leads_it(project, add, above, indent):
    project.write("docs/ops.md", f"# Ops\n\n{above}\n{indent}- Rotate keys on a Friday\n{indent}- Restart the broker\n")
    add("docs")
    pack = project.pack("restart the broker")
    assert "Restart the broker" in pack and "(Ops › Never do any of these" in pack and "Friday" not in pack
