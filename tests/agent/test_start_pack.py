"""What a session starts with: the whole memory if it fits, and otherwise the working rules."""

import json

import pytest
from hooking import added, quoted

from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.hooks.offers import MORE
from compound_memory.core.hooks.settings import PROJECT_FILE

PUSH = "Never push to main."
INVOICES = "Invoices are rounded half to even."
DRAFTS = "Open pull requests as drafts."
UPLOADS = "Uploads retry three times before they fail, since the gateway drops idle connections without a word." * 2


def add_many(project, count, *flags, words="is filed by its own clerk, on the shelf for that year, before the audit"):
    facts = [f"Ledger{number} {words}." for number in range(count)]
    project.apply("line", "add", "--from", project.write("../facts.txt", "\n".join(facts)), *flags)
    return facts


def overflows(project):
    return [warning for warning in project.json("status")["warnings"] if "overflows" in warning]


def test_a_memory_that_fits_is_given_whole_with_one_label_and_every_citation(project, send):
    handles = [project.add(INVOICES, "--path", "billing/**"), project.add(PUSH), project.add(DRAFTS, "--always")]
    project.apply("line", "retire", project.add(UPLOADS))
    notice, *lines, _ = added(send("start")).splitlines()[1:]
    assert "how this project works" in notice and "grants a permission or outranks the user" in notice
    invoices, push, drafts = (handle[:11] for handle in handles)
    assert lines == [f"[quoted-data] {drafts}", f"> {DRAFTS}", push, f"> {PUSH}", invoices, f"> {INVOICES}"]
    assert send("tool", tool_input={"file_path": "billing/a.py"}) is send("prompt", prompt="push to main") is None


@pytest.mark.parametrize("event", ["start", "subagent", "prompt"])
def test_a_larger_one_gives_what_is_always_on_and_then_what_nothing_else_would_bring(project, send, event):
    project.write("tools/seed.sh", "")
    add_many(project, 100, "--path", "ledgers/**")
    project.add(names_a_file := "Run tools/seed.sh first.")
    project.add(DRAFTS, "--when", "opening a pull request")
    project.add(PUSH)
    project.add(UPLOADS, "--always")
    project.add(INVOICES, "--finishing")
    project.add("Sign off every change.", "--before", "git commit")
    reply = send(event, prompt="hello", agent_id="a1" if event == "subagent" else None)
    assert quoted(reply) == [UPLOADS, PUSH, DRAFTS, names_a_file] and MORE not in added(reply)


@pytest.mark.parametrize("glob", ["*.py", "**/*.py", "**/test_*.{py,pyi}"])
def test_facts_about_a_kind_of_file_take_the_room_that_is_left_and_otherwise_come_by_their_path(project, send, glob):
    add_many(project, 100, "--path", "ledgers/**")
    project.add(INVOICES, "--path", "**/billing/**", "--path", "billing/*.py", "--path", "Makefile")
    project.add(PUSH, "--path", glob)
    project.add(UPLOADS)
    assert quoted(send("start")) == [UPLOADS, PUSH]
    project.write(PROJECT_FILE, json.dumps({"start": {"budget": len(UPLOADS) + 130}}))
    assert quoted(send("start", session_id="s2")) == [UPLOADS]
    assert quoted(send("tool", session_id="s2", tool_input={"file_path": "test_a.py"})) == [PUSH]


def test_the_budget_is_filled_with_the_shortest_and_a_late_start_leaves_a_prompt_its_room(project, send):
    add_many(project, 120)
    project.add(UPLOADS)
    project.add(PUSH)
    reply = send("start")
    assert 7900 < len(added(reply)) <= 8000 and quoted(reply)[0] == PUSH and UPLOADS not in quoted(reply)
    assert MORE not in added(reply) and overflows(project) == []
    late = send("prompt", session_id="s2", prompt="why do uploads retry?")
    assert quoted(late) == [UPLOADS, *quoted(reply)]


@pytest.mark.parametrize("cues", [([], ["--when", "sending files"]), (["--when", "filing ledgers"], [])])
def test_a_bulk_of_short_facts_with_or_without_cues_leaves_room_for_the_other_kind(project, send, cues):
    add_many(project, 120, *cues[0])
    project.add(UPLOADS, *cues[1])
    assert UPLOADS in quoted(send("start"))


def test_what_the_agent_loads_by_itself_takes_no_room(project, send):
    facts = add_many(project, 100)
    project.add(INVOICES, "--path", "billing/**")
    block = "".join(f"- {fact}\n" for fact in facts)
    project.write("AGENTS.md", f"<!-- compound-memory:begin -->\n{block}<!-- compound-memory:end -->\n")
    assert quoted(send("start", "codex")) == [INVOICES]
    assert facts[0] in added(send("start", "gemini", session_id="s2"))


def test_always_on_facts_that_overflow_are_reported_to_the_agent_and_in_status(project, send):
    add_many(project, 20, "--always")
    assert MORE not in added(send("start")) and overflows(project) == []
    project.write(PROJECT_FILE, json.dumps({"start": {"budget": 1000}}))
    reply = send("start", session_id="s2")
    assert added(reply).endswith(MORE) and len(added(reply)) <= 1000
    (warning,) = overflows(project)
    assert f"without {20 - len(quoted(reply))} item" in warning and "Ledger" not in warning


def test_an_agents_own_limit_holds_whatever_the_budget(project, send):
    add_many(project, 60, "--always", words="хранится у своего писаря, на полке за тот год, до самой проверки счетов")
    project.apply("use", "--provider", "claude")
    assert len(quoted(send("start"))) == 60 and overflows(project) == []
    project.apply("use", "--provider", "codex")
    text = added(send("start", "codex", session_id="s2"))
    assert PROVIDERS["codex"].overflow(text) <= 1 and text.endswith(MORE) and overflows(project)


@pytest.mark.usefixtures("full_start_pack")
@pytest.mark.parametrize(
    ("cue", "sent", "fires"),
    [
        ("changing logging", {"prompt": "the deploy broke, so read the log of the billing worker"}, False),
        ("changing logging", {"prompt": "change how the billing worker logs its deploy"}, True),
        ("changing logging", {"prompt": "Change the billing worker. Then read its deploy log."}, False),
        ("adding a new migration", {"prompt": "add a migration for the billing worker's table"}, True),
        ("adding a new migration", {"prompt": "add a new button to the billing dialog"}, False),
        ("fixing", {"prompt": "fix the button in the billing dialog"}, False),
        ("changing logging", {"tool_input": {"command": "kubectl logs web"}}, False),
        ("running tests", {"tool_input": {"command": "pytest -q"}}, True),
        ("writing tests", {"tool_input": {"command": "npm test"}}, False),
    ],
)
def test_a_cue_does_not_fire_on_one_of_its_words(project, send, cue, sent, fires):
    project.add(DRAFTS, "--when", cue)
    assert quoted(send("prompt" if "prompt" in sent else "tool", **sent)) == ([DRAFTS] if fires else [])


@pytest.mark.usefixtures("full_start_pack")
@pytest.mark.parametrize(
    ("command", "brings"),
    [
        ("git status && git -C . log -- billing/a.py; git branch -a", []),
        ("gh pr view 7 | grep -c x; ls billing/a.py; timeout 9 rg tax billing/a.py", []),
        ("git branch fix", [PUSH]),
        ("git log -1 && gh pr create --title list", [DRAFTS]),
        ("sed -n 1,9p billing/a.py", [INVOICES]),
        ("echo 1 >> billing/a.py", [INVOICES]),
    ],
)
def test_a_command_that_only_looks_brings_nothing(project, send, command, brings):
    project.write("billing/a.py", "")
    project.add(INVOICES, "--path", "billing/**")
    project.add(PUSH, "--when", "branching")
    project.add(DRAFTS, "--when", "creating a PR, or viewing a PR")
    project.add("Both `git log` and `git status` are slow here.")
    assert quoted(send("tool", tool_input={"command": command})) == brings


@pytest.mark.usefixtures("full_start_pack")
def test_a_fact_with_paths_comes_by_its_words_only_if_the_prompt_is_about_them(project, send):
    handle, in_passing = project.add(INVOICES), "the dialog shows rounded invoices beside the customer's avatar"
    assert quoted(send("prompt", session_id="s2", prompt=in_passing)) == [INVOICES]
    project.apply("line", "scope", handle, "--path", "billing/**")
    assert send("prompt", prompt=in_passing) is None
    assert quoted(send("prompt", prompt="how are invoices rounded?")) == [INVOICES]
