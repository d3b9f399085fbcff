"""The findings and maintenance panes."""

import pytest
from console import sample as said
from console.driver import NARROW, running
from publishing.rules_file import publish_four


def shared_findings(project):
    return [finding["kind"] for finding in project.findings() if finding["severity"] != "note"]


@pytest.mark.parametrize(("keys", "kept"), [([], said.PORTS[1]), (["j"], said.PORTS[0])])
async def test_rivals_stand_side_by_side_and_one_is_kept(sample, keys, kept):
    async with running(sample, NARROW) as console:
        await console.press("2", "enter")
        assert any(all(port in line for port in said.PORTS) for line in console.screen.splitlines())
        assert "” seems to contradict the fact “" in " ".join(console.screen.split())
        assert "note:design-review" in console.screen
        assert "tester, 2026-03-02" in console.screen
        await console.press(*keys, "enter")
        await console.confirm()
        assert console.place == "findings"
    assert [port for port in said.PORTS if port in sample.facts()] == [kept]
    assert shared_findings(sample) == []


async def test_a_rival_is_edited_from_its_finding(sample):
    async with running(sample) as console:
        await console.press("2", "enter", "j", "j", "enter", "ctrl+a", *"Invoices go out monthly.", "enter")
        await console.confirm()
        await console.press("g", "enter", "j", "j", "enter", "ctrl+a", *"Refunds take a week.", "enter")
    assert "Invoices go out monthly." in sample.facts() and shared_findings(sample) == []
    assert "Refunds take a week." in [item["assertion"] for item in sample.candidates()]


async def test_the_longest_fact_is_edited_whole_on_a_small_screen(project):
    words = [f"word{number:02}" for number in range(71)]
    project.add(" ".join(words))
    async with running(project, NARROW) as console:
        await console.press("b", "e")
        form = "".join(line for line in console.screen.splitlines() if line.startswith("┃"))
        assert all(word in form for word in words)


async def test_the_status_line_counts_the_pages_that_the_browser_lists(project):
    project.write("docs/a.md", "# A\n\nWords.\n")
    project.write("docs/b.md", "# B\n\nMore words.\n")
    project.apply("wiki", "add", "docs", "--in-place")
    project.write(".aiwg/wiki/old.md", "# Old\n")
    project.apply("retire", ".aiwg/wiki/old.md")
    async with running(project) as console:
        await console.press("b")
        assert "2 pages" in console.screen and "Pages 2" in console.screen


async def test_dismissing_keeps_both(sample):
    async with running(sample) as console:
        assert "Settle the findings" in console.screen
        await console.press("2", "x")
        await console.confirm()
        assert "warning" not in console.screen.splitlines()[0]
    assert set(said.PORTS) <= set(sample.facts())
    assert shared_findings(sample) == []


async def test_a_waiting_rival_is_shown_with_its_quote_and_rejected(sample):
    async with running(sample) as console:
        await console.press("2", "j", "enter")
        assert f"┃ {said.NEW_TIMEOUT}" in console.screen
        await console.press("enter")
        await console.confirm()
    assert [item["assertion"] for item in sample.candidates("--state", "rejected")] == [said.NEW_TIMEOUT]


@pytest.mark.parametrize(("keys", "served"), [([], True), (["j"], False)], ids=["confirm again", "retire"])
async def test_a_due_entry(project, keys, served):
    project.set("cache.engine", "Redis", "--review-at", "2020-01-01")
    async with running(project) as console:
        await console.press("2", "enter", *keys, "enter")
        await console.confirm()
        assert "Nothing to settle" in console.screen
    assert ("Redis" in project.pack("cache engine")) == served


async def test_a_finding_about_a_page_shows_the_line_and_one_about_a_stray_file_opens(project):
    project.write(".aiwg/wiki/a.md", "# A\n\nSee [[nowhere]].\n")
    stray = project.write(".aiwg/memory/facts/stray.json", "{")
    async with running(project) as console:
        await console.press("2", "G", "enter")
        assert "3 See [[nowhere]]." in console.screen
        await console.press("escape", "g", "enter", "enter")
        await console.confirm()
    assert not stray.exists()


async def test_a_delegated_action_opens_its_owners_preview(sample):
    async with running(sample) as console:
        assert "When you confirm" in console.screen
        assert "+ - [[tides|Tides]]" in console.screen
        await console.press("3", "enter")
        assert console.phrase == sample.json("wiki", "index")["phrase"]
        await console.confirm()
        assert "When you confirm" not in console.screen
        await console.press("enter")
        assert console.place == "queue"
    assert not sample.json("status")["wiki"]["stale"]


async def test_the_automatic_action_is_applied_by_maintain(sample):
    pack = sample.json("context", "upload timeout")["id"]
    sample.write("plan.md", "# Plan\n")
    sample.apply("capture-output", "plan.md", "--context-pack-id", pack)
    (sample.private / "catalog.sqlite").unlink()  # As in a fresh clone, the output is not indexed here.
    assert sample.json("status")["outputs"]["pending"] == 1
    async with running(sample) as console:
        await console.press("3", "+")
        assert console.screen.index("Automatic") < console.screen.index("When you confirm")
        await console.press("enter")
        await console.confirm()
    assert sample.json("status")["outputs"]["pending"] == 0


async def test_a_published_files_finding_shows_the_rules_that_would_go_out(project):
    publish_four(project)
    project.git("mv", "src", "lib")
    async with running(project) as console:
        kinds = [finding["kind"] for finding in console.app.upkeep.findings]
        await console.press("2", *"j" * kinds.index("published-behind"), "enter")
        assert "out: Wrap errors with their cause." in console.screen
        assert "no file matches its paths" in console.screen and "not in memory" not in console.screen


async def test_a_waiting_rival_is_accepted_in_place_of_the_fact(sample):
    async with running(sample, NARROW) as console:
        await console.press("2", "j", "enter", "j", "enter")
        assert f"replaces {said.OLD_TIMEOUT}" in console.screen
        await console.confirm()
        await console.press("h")
        assert "add facts" in console.screen and "line-add" not in console.screen
    assert said.NEW_TIMEOUT in sample.facts() and said.OLD_TIMEOUT not in sample.facts()
