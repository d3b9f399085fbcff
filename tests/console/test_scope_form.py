from console.driver import NARROW, running
from support import claude_lines, claude_use

RULE = "Changes reach main through pull requests."


def with_a_push(project):
    log = claude_lines(["Ship it."]) + claude_use("Bash", command="git push origin main")
    project.apply("sessions", "sync", project.write("t.jsonl", log))


async def test_checks_are_set_tried_on_the_past_and_cleared_on_a_small_screen(project):
    with_a_push(project)
    async with running(project, NARROW) as console:
        await console.press("b", "a", *"Rules.", *["tab"] * 5, "space", "tab")
        await console.paste("git push main ;; rm -rf")
        await console.press("tab")
        await console.paste("f(a, b);")
        await console.until(lambda: "f(a, b);`: would never" in console.screen)
        assert "paused once in 1 of 1 session" in console.screen and "Require run" in console.screen
        await console.press("enter")
        assert "git push origin main" in console.screen
        await console.confirm()
        (fact,) = project.json("line", "list")["items"]
        assert (fact["forbidCommand"], fact["forbidText"]) == (["git push main", "rm -rf"], ["f(a, b);"])
        await console.press("w", *["tab"] * 4, "space", "tab", "ctrl+a", "|", "enter")
        assert "a pattern is one simple command" in console.screen
        await console.press("ctrl+a", "backspace", "enter")
        await console.confirm()
    (fact,) = project.json("line", "list")["items"]
    assert (fact["forbidCommand"], fact["forbidText"], fact["finishing"]) == ([], ["f(a, b);"], False)


async def test_an_opened_candidate_and_its_confirmation_show_the_past(project):
    with_a_push(project)
    project.propose(RULE, "--forbid-command", "git push main")
    async with running(project, NARROW) as console:
        await console.press("l")
        assert "forbids running" in console.screen
        await console.press("escape")
        await console.open("pull requests")
        assert "would have paused once" in console.screen
        await console.press("a", "c")
        assert "would have paused once" in console.screen
