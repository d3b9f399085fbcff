"""Topics, a person's own layout, and facts that contradict each other."""

import pytest
from branching import branches, join
from publishing.rules_file import edit, is_settled, kinds, listed, text_of

FACTS = {
    "Pass the race flag.": ("--when", "running tests"),
    "Start the database first.": ("--when", "running tests"),
    "Fixtures hold invented names.": ("--when", "writing a test", "--path", "spec/**"),
    "Tags are signed.": ("--when", "releasing"),
    "Never push straight to the trunk.": ("--before", "git push"),
}
TESTS = "Tests"


@pytest.fixture
def topical(project):
    for name in ("spec/a.py", "e2e/a.py"):
        project.write(name, "")
    for text, flags in FACTS.items():
        project.add(text, *flags)
    project.apply("publish")
    project.commit()
    return project


def sections(project):
    parts = (part.partition("\n") for part in text_of(project).split("### ")[1:])
    return {heading: body for heading, _, body in parts}


def scopes(project):
    return {text: (item["when"], item["paths"], item["before"]) for text, item in listed(project).items()}


def test_cues_that_share_a_word_make_a_topic_that_names_its_files(topical):
    assert list(sections(topical)) == ["Before you run a command", TESTS, "Depending on the task"]
    assert sections(topical)[TESTS] == "\n- " + "\n- ".join(list(FACTS)[:3]) + "\n\nSee `spec/`.\n\n"
    edit(topical, "`spec/`.", "`spec/`, `tox.ini`.")
    handle = topical.add("Browsers run headless.", "--when", "testing the shop", "--path", "e2e/**")
    assert "- Browsers run headless.\n" in sections(topical)[TESTS]
    assert "See `spec/`, `tox.ini`, `e2e/`.\n" in sections(topical)[TESTS]
    topical.apply("purge", handle)
    assert "See `spec/`, `tox.ini`.\n" in sections(topical)[TESTS]
    topical.apply("line", "scope", listed(topical)["Pass the race flag."]["handle"], "--always")
    assert "race" in sections(topical)["Always"]
    assert is_settled(topical)


def test_a_persons_layout_stays_and_loses_no_scope(topical):
    before = scopes(topical)
    edit(topical, TESTS, "Quality")
    edit(topical, "Before you run a command", "Git")
    edit(topical, "### Depending on the task\n\n- **When releasing:** ", "### Shipping\n\n- ")
    assert is_settled(topical)
    edit(topical, "race flag", "race flags")
    edit(topical, "are signed", "are all signed")
    edit(topical, "the trunk", "the trunks")
    edited = text_of(topical)
    topical.apply("publish")
    assert text_of(topical) == edited
    assert sorted(scopes(topical).values(), key=str) == sorted(before.values(), key=str)
    topical.add("Clear the cache afterwards.", "--when", "running tests")
    assert list(sections(topical)) == ["Git", "Quality", "Shipping"]
    assert "Clear the cache" in sections(topical)["Quality"]
    assert is_settled(topical)


def test_lines_typed_relabelled_and_moved_under_a_topic(topical):
    edit(topical, "- Pass the race flag.\n", "- **When hunting a flake:** Pass the race flag.\n- Seeds are fixed.\n")
    edit(topical, "- Fixtures hold invented names.\n", "")
    edit(topical, "### Before you run", "### Always\n\n- Fixtures hold invented names.\n\n### Before you run")
    topical.apply("publish")
    facts = listed(topical)
    assert [facts[text]["when"] for text in ("Pass the race flag.", "Seeds are fixed.")] == [
        "hunting a flake", "running tests",
    ]  # fmt: skip
    assert [facts["Fixtures hold invented names."][key] for key in ("always", "paths")] == [True, ["spec/**"]]
    assert all(words in sections(topical)[TESTS] for words in ("race", "- Seeds"))
    assert is_settled(topical)


def test_a_new_line_keeps_out_of_the_gaps_that_other_branches_took(topical):
    def adding(text):
        return lambda: topical.add(text, "--when", "running tests")

    topical.git("checkout", "-q", "-b", "other")
    adding("Job 1 reports to queue 1.")()
    topical.commit()
    topical.git("checkout", "-q", "-")
    branches(topical, adding("Shard 2 has its own port."), adding("Worker 3 logs to a file."))
    join(topical, "merge")
    topical.git("merge", "--no-edit", "other")
    assert all(word in sections(topical)[TESTS] for word in ("Job", "Shard", "Worker"))
    assert is_settled(topical)


@pytest.mark.parametrize("settling", ["retire", "purge", "dismiss"])
def test_facts_that_contradict_each_other_stay_out_until_that_is_settled(published, settling):
    published.add("Releases are cut on Mondays.", "--personal")
    assert is_settled(published)
    assert "Tuesdays" in text_of(published)
    published.apply("retire", listed(published)["Releases are cut on Mondays."]["handle"])
    notes = published.json("line", "add", "Releases are cut on Fridays.")["notes"]
    assert sum("is not published: it contradicts lm_" in note for note in notes) == 2
    handle = published.add("Releases are cut on Fridays.")
    assert "Releases" not in text_of(published)
    assert not kinds(published)
    assert f"it contradicts {handle}" in str(published.json("publish")["notes"])
    published.apply(settling, published.findings("contradiction")[0]["findingId"] if settling == "dismiss" else handle)
    assert ("Tuesdays" in text_of(published), "Fridays" in text_of(published)) == (True, settling == "dismiss")
    assert is_settled(published)


def test_a_folder_is_known_without_its_slash_and_the_preview_shows_the_scope(published):
    steps = published.json("line", "add", "Modules stay small.", "--path", "src")["steps"]
    assert next(step["after"] for step in steps if step["action"] == "publish") == "Modules stay small. (in src)"
    published.add("Modules stay small.", "--path", "src")
    assert "- Modules stay small." in sections(published)["In `src/`"]
    assert is_settled(published)


def test_small_topics_that_speak_of_each_other_share_a_section_and_later_ones_form_too(project):
    for text, cue in (
        ("Sign each one.", "committing"),
        ("Keep subjects short.", "committing"),
        ("Read every commit.", "reviewing"),
        ("Be kind.", "reviewing"),
    ):
        project.add(text, "--when", cue)
    project.apply("publish")
    for text in ("Tags are signed.", "Notes come first.", "Announce it last."):
        project.add(text, "--when", "releasing")
    assert {heading: body.count("\n- ") for heading, body in sections(project).items()} == {
        "Committing and reviewing": 4, "Releasing": 3,
    }  # fmt: skip
    assert is_settled(project)
