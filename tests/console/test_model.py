"""The user's model in the console, with stand-in programs."""

from console import sample as said
from console.driver import NARROW, running
from stand_ins import StandIn
from support import claude_lines

LESSON = "Run the linter before every commit, since CI rejects unformatted code."


def with_sessions(project, number=1):
    for at in range(number):
        turns = [f"From now on, always run the linter before you commit. Ticket {at}."]
        project.apply("sessions", "sync", str(project.write(f"t{at}.jsonl", claude_lines(turns, session=f"s{at}"))))


async def test_declining_consent_or_the_cost_sends_nothing(project):
    model = StandIn()
    with_sessions(project)
    async with running(project) as console:
        assert "1 session for claude" in console.screen
        await console.press("M", "escape", "M")
        await console.confirm()
        await console.press("n")
    assert model.calls == []


async def test_x_stops_a_model_that_hangs_and_a_failure_stays_in_view(project):
    model = StandIn()
    model.answer("linter", "hang")
    with_sessions(project)
    project.apply("use", "--extractor", "claude")
    async with running(project) as console:
        await console.press("M")
        console.send("y")
        await console.until(lambda: model.calls and "0% Sessions read" in console.screen)
        assert "Your model is reading" in console.screen
        await console.press("x")
        await console.model_done()
        assert "1 session still to read" in console.screen and "is reading" not in console.screen
        model.answer("linter", {"fail": "rate limit reached"})
        await console.press("escape", "M", "y")
        await console.model_done()
        assert "model failed" in console.screen.splitlines()[0]
        assert project.json("status")["extractor"]["lastFailure"]["message"][:30] in console.screen


async def test_leads_come_last_and_the_model_rewords_one(project):
    model = StandIn()
    project.apply("sessions", "sync", project.write("t.jsonl", claude_lines(["Rule: always run the linter"])))
    project.make_lead("linter")
    project.apply("use", "--extractor", "claude")
    project.propose(said.INVOICES)
    model.answer("linter", {"claims": [{"assertion": LESSON}]})
    async with running(project) as console:
        assert [row.is_lead for row in console.queue.rows] == [False, True]
        await console.press("l", "/", *"linter", "enter", "M")
        assert LESSON[:50] in console.screen
        await console.press("a", "c")
        await console.confirm()
    assert list(project.facts()) == [LESSON]


async def test_one_key_rejects_the_leads_that_have_no_mark(project):
    for words in ("The pool is shared.", "Ports are scarce.", "Tabs look odd."):
        project.propose(words)
        project.make_lead(words)
    project.propose(said.INVOICES)
    async with running(project) as console:
        await console.press("j", "d")
        assert "L rejects 2 leads" in console.screen
        await console.press("L")
        await console.confirm()
        assert "L rejects" not in console.screen
    states = sorted((item["state"], item["assertion"] == said.INVOICES) for item in project.candidates())
    assert states == [("pending", False), ("pending", True), ("rejected", False), ("rejected", False)]


async def test_with_no_model_the_empty_queue_says_what_one_would_add(project):
    with_sessions(project)
    async with running(project) as console:
        assert "No model is on" in console.screen


async def test_the_audit_is_offered_in_maintain_and_its_finding_is_the_models(project):
    model = StandIn()
    project.add("We ship from the trunk.")
    project.add("Each release has a long-lived branch.")
    project.apply("use", "--extractor", "claude")
    model.answer("trunk", {"pairs": [{"a": 1, "b": 2, "kind": "contradiction"}]})
    async with running(project) as console:
        await console.press("3", "G", "enter", "y")
        await console.press("2", "enter")
        assert "Your model says that the fact “" in console.screen


async def test_a_draft_is_previewed_as_a_diff(project):
    model = StandIn()
    handle = project.add("Deploys happen on Friday.")
    project.apply("use", "--extractor", "claude")
    model.answer(
        "Topic: ",
        {"passages": [{"heading": "When", "text": "We deploy at the end of the week.", "cites": [handle[:11]]}]},
    )
    async with running(project) as console:
        await console.press("b", "D", *"deploys", "enter")
        assert "+ We deploy at the end of the week." in console.screen
        assert project.json("wiki", "list")["items"] == []
        await console.confirm()
    assert "end of the week" in project.pack("when do we deploy, end of week")


async def test_suggestions_are_chosen_one_by_one_and_then_previewed(project):
    model = StandIn()
    project.add("Never push to [main].")
    project.add("Test before you finish.")
    project.apply("use", "--extractor", "claude")
    push = {"fact": 1, "always": True, "forbidCommand": ["git push main"]}
    model.answer("Facts:", {"facts": [push, {"fact": 2, "requireRun": ["make test"]}]})
    async with running(project) as console:
        await console.press("b", "M", "a", "y")
        assert all(words in console.screen for words in ("to [main].", "[x] always", "git push main", "make test"))
        await console.press("space")
        assert "[ ] always" in console.screen
        await console.press("enter")
        await console.confirm()
        assert console.place == "browser"
        await console.press("M", "a")
        assert len(model.calls) == 1
        model.answer("Facts:", {"facts": [{"fact": 1, "finishing": True}]})
        await console.press("M", "f")
        assert console.place == "suggestions" and model.calls[1]["prompt"].count('"text"') == 1
    facts = project.json("line", "list")["items"]
    scopes = {(fact["always"], *fact["forbidCommand"], *fact["requireRun"]) for fact in facts}
    assert scopes == {(False, "git push main"), (False, "make test")}


async def test_a_confirmed_rule_is_offered_a_check_before_publishing(project):
    model = StandIn()
    model.answer("Facts:", {"facts": [{"fact": 1, "forbidCommand": ["git push main"]}]})
    project.apply("use", "--extractor", "claude")
    project.propose("Never push to main; open a pull request.")
    async with running(project) as console:
        await console.press("l", "a", "c")
        await console.confirm()
        assert "Suggest timing and checks" in console.screen and not model.calls
        await console.press("s")
        await console.press("enter")
        await console.confirm()
        assert "Publish in AGENTS.md" in console.screen
    assert project.json("line", "list")["items"][0]["forbidCommand"] == ["git push main"]


async def test_with_no_model_the_first_facts_come_with_the_way_to_a_check(project):
    project.propose("Never push to main; open a pull request.")
    async with running(project, NARROW) as console:
        await console.press("l", "a", "c")
        await console.confirm()
        assert "To pause an agent" in console.screen and "Not now" in console.screen
