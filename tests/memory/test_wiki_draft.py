"""`wiki draft`, with a program that stands in for the model."""

import pytest
from stand_ins import StandIn
from support import FAKE_TOKEN

PAGE = ".aiwg/wiki/topics/deploys.md"
DRAFT = ("wiki", "draft", "deploys", "--with", "claude")


@pytest.fixture
def model():
    return StandIn()


@pytest.fixture
def facts(project):
    """The ids of two facts."""
    return [project.add(text)[:11] for text in ("Deploys run from main.", "A rollback needs the pager's holder.")]


def reply(model, *passages):
    keys = ("heading", "text", "cites")
    model.answer("Topic: ", {"passages": [dict(zip(keys, passage, strict=True)) for passage in passages]})


def statement(project, text):
    accepted = project.apply("candidates", "accept", project.propose(text), "--to", "wiki", "--topic", "Deploys")
    return accepted["receipt"]["changes"][0]["ref"]


def served(project):
    (page,) = [result for result in project.json("search", "deploys")["results"] if result["locator"] == PAGE]
    return project.json("get", page["sourceRef"])["content"]


def actions(project):
    return {action["id"]: action for action in project.json("maintain")["actions"]}


def test_a_draft_is_previewed_asked_for_once_and_confirmed_as_it_was_shown(project, model, facts):
    project.apply("wiki", "add", "--in-place", project.write("docs/ship.md", "# How we deploy\n\nSlowly.\n"))
    reply(
        model,
        ("Shipping", "Main is what ships; see [[docs/ship|the guide]] and [[Nowhere|more]].", facts[:1]),
        ("Undoing", f"- Only the pager's holder undoes it. [{facts[1]}]", []),
    )
    preview = project.json(*DRAFT)
    assert not (project.root / PAGE).exists()
    confirmation = (*DRAFT, "--confirm", "--operation-id", project.json(*DRAFT)["operationId"])
    project.json(*confirmation)
    text = (project.root / PAGE).read_text()
    assert text == preview["steps"][0]["after"] and text.endswith(
        f"# Deploys\n\n## Shipping\n\nMain is what ships; see [[docs/ship|the guide]] and more. [{facts[0]}]\n"
        f"\n## Undoing\n\n- Only the pager's holder undoes it. [{facts[1]}]\n"
    )
    assert project.json(*confirmation)["duplicate"] and len(model.calls) == 1
    listed = {page["locator"]: page for page in project.json("wiki", "list")["items"]}
    assert listed[PAGE]["verified"] and listed[PAGE]["links"] == ["docs/ship.md"] and project.findings() == []


def test_only_approved_claims_are_sent_and_only_with_consent(project, model, facts):
    project.apply("line", "retire", project.add("Deploys run on Fridays."))
    project.propose("Deploys wait for quokkas.")
    project.write(PAGE, f"# Deploys\n\nThe key is {FAKE_TOKEN}\n")
    assert project.error("wiki", "draft", "deploys") == "NO_MODEL"
    assert project.json(*DRAFT, "--dry-run")["operationId"] is None
    assert project.error(*DRAFT, "--confirm", "--operation-id", "0" * 64, code=None) == "STALE_PREVIEW"
    assert model.calls == []
    reply(model)
    assert project.json(*DRAFT)["operationId"] is None
    prompt = model.calls[0]["prompt"]
    assert f"{facts[0]}: Deploys run from main." in prompt
    assert not any(words in prompt for words in ("Fridays", "quokkas", FAKE_TOKEN))


def test_an_invented_citation_is_left_out_and_a_missing_one_is_flagged(project, model, facts):
    reply(
        model,
        ("", "Main ships.", facts[:1]),
        ("", "Ferrets approve it.", [facts[0], "lm_00000000"]),
        ("", "# It is <!-- quite --> safe.", []),
    )
    preview = project.json(*DRAFT)
    left_out, flagged = preview["notes"]
    assert "Ferrets" in left_out and "No citation" in flagged
    project.apply(*DRAFT)
    assert "Ferrets" not in served(project) and "quite --> safe. [no citation]" in served(project)


def test_a_reply_of_another_shape_is_an_error_and_is_not_kept(project, model, facts):
    model.answer("Topic: ", {"passages": [{"text": 5}]})
    assert project.error(*DRAFT) == "MODEL_REPLY_MALFORMED"
    reply(model, ("", "Main ships.", facts[:1]))
    assert project.json(*DRAFT)["operationId"]


def test_a_passage_ends_with_a_fact_that_it_cites_and_maintain_offers_a_redraft(project, model, facts):
    reply(model, ("Trunk", "Main is what ships.", facts[:1]), ("Undoing", "Ask who has the pager.", facts[1:]))
    project.apply(*DRAFT)
    assert "is what ships" in project.pack("what ships") and "wiki-redraft" not in actions(project)
    newer = project.add("Releases come from tags.")
    retiring = project.apply("line", "retire", facts[0], "--by", newer)
    assert "is what ships" not in project.pack("what ships")
    assert "Trunk" not in served(project) and "has the pager" in served(project)
    assert project.json("check", "--strict")["status"] == "passed"
    assert actions(project)["wiki-redraft"]["command"] == "compound-memory wiki draft deploys"

    project.apply("undo", retiring["operationId"])
    assert "is what ships" in project.pack("what ships")
    project.apply("line", "retire", facts[0], "--by", newer)
    reply(model, ("Tags", "Tags are what ships.", [newer]))
    project.apply(*DRAFT)
    assert "Main is what ships" not in model.calls[-1]["prompt"] and "has the pager" in model.calls[-1]["prompt"]
    assert "wiki-redraft" not in actions(project) and project.findings() == []


def test_no_statement_is_lost_to_a_draft_and_undo_brings_the_page_back(project, model, facts):
    cited, _ = statement(project, "Deploys pause at noon."), statement(project, "Deploys are logged.")
    before = served(project)
    reply(model, ("", "Main ships, except at midday.", [facts[0], cited]))
    drafting = project.apply(*DRAFT)
    assert "midday" in served(project) and "at noon" not in served(project) and "are logged" in served(project)
    project.apply("undo", drafting["operationId"])
    assert served(project) == before and project.findings() == []
    project.apply(*DRAFT)
    project.apply("line", "retire", facts[0])
    assert "midday" not in served(project) and "at noon" in served(project)


def test_bullets_and_front_matter_in_the_pages_own_file_outlast_a_draft(project, model, facts):
    statement(project, "Deploys are logged.")
    (bullet,) = (project.root / PAGE).with_suffix("").iterdir()
    project.write(PAGE, f"---\naliases: [Shipping]\n---\n{bullet.read_text()}")
    bullet.write_text("")
    reply(model, ("", "Main ships.", facts[:1]))
    project.apply(*DRAFT)
    (page,) = project.json("wiki", "list")["items"]
    assert "are logged" in served(project) and page["aliases"] == ["Shipping"] and page["verified"]
