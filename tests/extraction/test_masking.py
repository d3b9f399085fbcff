"""Personal values reach neither git nor a model, and quotes verify all the same."""

import pytest
from stand_ins import StandIn
from support import claude_lines

from compound_memory.core.guards.personal_data import mask

VALUES = ("4111 1111 1111 1111", "jane.doe@acme.example", "/home/janedoe")
SAID = "refunds such as {} for {} go through the ledger, see {}/notes.txt".format(*VALUES)
SHARED = "refunds such as [MASKED:card] for [MASKED:email] go through the ledger, see ~/notes.txt"
CLAIM = "Refunds go through the ledger."


def extract(project, *turns):
    path = project.root.parent / "a.jsonl"
    path.write_text(claude_lines(turns))
    project.apply("sessions", "sync", path)
    project.json("candidates", "extract", "--with", "claude")


def leaked(text):
    return [value for value in VALUES if value in text]


def in_git(project):
    return "".join(content.decode() for path, content in project.stored().items() if ".aiwg" in path.parts)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("pay 4111111111111111 or 3782-822463-10005.", "pay [MASKED:card] or [MASKED:card]."),
        ("to DE89 3704 0044 0532 0130 00, 123-45-6789", "to [MASKED:iban], [MASKED:ssn]"),
        ("call +49 30 12345678 or (415) 555-0134", "call [MASKED:phone] or [MASKED:phone]"),
        ("邮箱是li@acme.cn请用", "邮箱是[MASKED:email]请用"),
        (r"C:\Users\Jane Doe\x and /Users/bob.", r"~\x and ~."),
        ('see\nid,name,city\n1,Jane Doe,"Ulm, DE"\n2,Bob,\nso a, b, c', "see\n[MASKED:rows]\nso a, b, c"),
        ("name, mail\nJane Doe, jane@acme.example", "[MASKED:rows]"),
        ("rows:\nBob Kane, Leeds, 4 Mill Lane, 1980\nEve Moss, York, 9 Oak St, 1975", "rows:\n[MASKED:rows]"),
        ("name; city; street\nBob Kane; Leeds; 4 Mill Lane\nEve Moss; York; 9 Oak St", "[MASKED:rows]"),
        ("Jane\tUlm\t1980\r\nBob\tRom\t1990", "[MASKED:rows]"),
        ("| name | mail |\n|---|---|\n| Jane | j@acme.example |", "[MASKED:rows]"),
    ],
)
def test_values_and_rows_are_masked(text, masked):
    assert mask(text) == masked == mask(masked)


@pytest.mark.parametrize(
    "text",
    [
        "git@github.com:acme/shop icon@2x.png react@18.2.0 src/home/index.ts ./home/x 2026-03-02",
        "ids 4111111111111112 and 1700000000000000, at +0100",
        "we use pnpm, not npm, here\nand ruff, not black, there",
        "We lint, format, test, build.\nThen we tag, push, wait, announce.",
        "We support Go, Rust, Java,\nPython, Ruby, Perl,\nand Lua, Zig, Nim, C",
        "| r | queue, list, page, form | rejects |\n| d | queue, list, page, form | defers |",
        "- build with --features a,b,c\n- test with --features a,b,d",
        "| tool | use |\n|---|---|\n| ruff | lint |",
    ],
)
def test_what_only_looks_like_them_stays(text):
    assert mask(text) == text


@pytest.mark.parametrize("to", ["line", "wiki", "canonical"])
def test_the_preview_shows_the_quote_as_git_gets_it(project, to):
    key = project.propose(CLAIM, "--quote", SAID)
    assert SHARED in project.run("candidates", "accept", key, "--to", to)[1]
    project.apply("candidates", "accept", key)
    assert SHARED in [step["after"] for step in project.json("candidates", "promote", key, "--to", to)["steps"]]
    project.apply("candidates", "promote", key, "--to", to)
    assert SHARED in in_git(project) and not leaked(in_git(project))


def test_a_model_quotes_what_it_was_shown_and_the_quote_verifies(project):
    model = StandIn()
    seen = "refunds such as [MASKED:card-1] for [MASKED:email-2] go through the ledger"
    model.answer(seen, {"claims": [{"assertion": "Refunds to [MASKED:email-2] use the ledger.", "quote": seen}]})
    extract(project, f"hm\n{SAID}")
    key = project.key_of("use the ledger")
    (quote,) = project.json("candidates", "show", key)["evidence"]
    assert quote["verified"] and SAID.startswith(quote["quote"])
    model.answer("rough note", {"claims": [{"assertion": "The ledger pays [MASKED:email-1] back."}]})
    project.json("candidates", "edit", key, "--with", "claude")
    project.apply("candidates", "accept", project.key_of("pays"), "--to", "line")
    assert list(project.facts()) == ["The ledger pays [MASKED:email] back."] and not leaked(in_git(project))
    assert len(model.calls) == 2 and not leaked(str([call["prompt"] for call in model.calls]))


def test_a_claim_that_nobody_typed_for_memory_is_masked_too(project):
    StandIn()
    extract(project, f"Decision: {SAID}")
    project.apply("candidates", "accept", project.key_of("ledger"), "--to", "line")
    assert list(project.facts()) == [SHARED] and not leaked(in_git(project))


def test_an_audit_and_a_draft_get_no_value_of_a_typed_fact(project):
    model = StandIn()
    project.add(SAID)
    project.add(CLAIM)
    project.run("audit", "--with", "claude")
    project.run("wiki", "draft", "refunds", "--with", "claude")
    assert len(model.calls) == 2 and not leaked(str([call["prompt"] for call in model.calls]))
    assert SAID in project.facts()


@pytest.mark.parametrize("role", ["user", "assistant"])
def test_unfenced_rows_of_customers_are_not_sent(project, role):
    model = StandIn()
    rows = "id,name,city\n1,Jane Okafor,Ulm\n2,Bob Lindqvist,Rome"
    extract(project, "go on", (role, f"the import breaks on these\n{rows}\nwe keep names as they are"))
    (call,) = model.calls
    assert "the import breaks" in call["prompt"] and "we keep names" in call["prompt"]
    assert "Okafor" not in call["prompt"] and "Lindqvist" not in call["prompt"]
