import pytest

from compound_memory.core.documents.decision_status import status_of
from compound_memory.core.documents.fact_lists import fact_lines
from compound_memory.core.documents.markdown import Link, parse, plain

PAGE = """\
---
title: 2026-01-02
aliases: [Login, no, 1.10]
source: docs/auth.md
provenance:
  - locator: session:abc
    digest: sha256:00
reviewed: true
---
# Auth

See [[Tokens#Refresh|refresh]], ![[flow.png]] and [keys](../My%20Keys.md#top "Keys").
Not [a site](https://example.com), [[#Local]], `[[code]]`, \\[[escaped]] or <!-- [[comment]] -->.

> [!contradiction] Two ports
> - 8080 or 9090

````sh
```
[[ -f x ]]
> [!contradiction]
- in code
````

    [[indented]]

- First item that
  wraps
    - [x] Nested, see [[Deep]]

[ref]: other.md
"""


@pytest.mark.parametrize("text", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n")], ids=["clean", "BOM and CRLF"])
def test_a_page(text):
    page = parse(text)
    assert (page.title, page.aliases) == ("2026-01-02", ("Login", "no", "1.10"))
    assert page.sources == ("docs/auth.md", "session:abc")
    assert page.front_matter["reviewed"] is True
    assert page.problem is None
    assert page.body == text[page.body_start :]
    assert page.body.startswith("# Auth")
    assert page.contradiction_lines == (15,)
    assert page.links == (
        Link("Tokens", 12, wikilink=True, embed=False),
        Link("flow.png", 12, wikilink=True, embed=True),
        Link("../My Keys.md", 12, wikilink=False, embed=False),
        Link("Deep", 29, wikilink=True, embed=False),
        Link("other.md", 31, wikilink=False, embed=False),
    )


def test_bullets_point_at_their_words():
    items = [block for block in parse(PAGE).outline.blocks if block.kind == "item"]
    assert [PAGE[item.start : item.end] for item in items] == ["First item that\n  wraps", "Nested, see [[Deep]]"]


def test_an_item_knows_its_headings_lead_in_and_parent():
    text = "# Rules\n\n## Forbidden\n\n<rules>\n\nOn Fridays:\n• Deploy\n  1. to production\n• Migrate\n\n</rules>\n"
    deploy, production, migrate = (block for block in parse(text).outline.blocks if block.kind == "item")
    assert [text[item.start : item.end] for item in (deploy, production)] == ["Deploy", "to production"]
    assert production.headings == ("Rules", "Forbidden")
    assert (production.parent, production.lead_in, migrate.parent) == (deploy, None, None)
    assert migrate.lead_in == deploy.lead_in
    assert text[deploy.lead_in.start : deploy.lead_in.end] == "On Fridays:"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a <!-- b --> c\n\n---\nd", "a  c\n\n\nd"),
        ("<!-- a\n\n# b\n```\n--> c\n# d", "\n\n\n\n c\n# d"),
        ("> a <!-- b -->\n\n| c <!-- d --> |\n|---|", "> a \n\n| c  |\n|---|"),
        ("Title\n---\na", "Title\n\na"),
        ("`<!-- a -->`\n```\n<!-- b -->\n---\n```", None),
        ("A comment opens with <!--\n\nand closes with -->", None),
        ("<!-- never closed\n\n# a", None),
    ],
)
def test_comments_and_rules_are_not_shown_outside_code(text, shown):
    assert parse(text).outline.shown == (shown or text)


def test_fact_lines_leave_out_whole_comments_only():
    text = "<!--\nan old fact\n-->\nPut <!-- prettier-ignore --> above tables\n"
    assert fact_lines(text) == [(4, "Put <!-- prettier-ignore --> above tables")]


def test_long_prose_before_a_link():
    assert [link.target for link in parse("word " * 400 + "[[Auth#Tokens]]").links] == ["Auth"]


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ('a: 1\ntitle: "private "b" c"\nz: 2\n---', 3),
        ('a: 1\ntitle: "private\nz: 2\n---', 3),
        ("a: !!python/object/apply:os.getcwd [private]\n---", 2),
        ("a: &a [*a]\n---", 2),
        ("a: " + "[" * 5000 + "\n---", 2),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)) + "---", 2),
        ("a: private", 1),
    ],
    ids=["quotes", "open quote", "Python tag", "cycle", "deep", "alias bomb", "never closed"],
)
def test_broken_front_matter_names_its_line_and_the_body_is_still_read(block, line):
    page = parse(f"---\n{block}\n\n[[Other]]\n")
    assert page.front_matter == {}
    assert page.problem.line == line
    assert "private" not in page.problem.message
    assert [link.target for link in page.links] == ["Other"]


def test_prose_between_rules_is_not_front_matter():
    page = parse("---\nJust a sentence.\n\n---\n")
    assert (page.problem, page.body_start) == (None, 0)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("```\n# no\n```\n## **Using** C# ##", "Using C#"),
        ("# Using C#", "Using C#"),
        ('# Limits<a name="limits"></a> <!-- draft -->', "Limits"),
        ("Setext\n===\n", "Setext"),
        ("---\ntitle: 7\n---\n", "7"),
        ("#tag", None),
    ],
)
def test_title(text, title):
    assert parse(text).title == title


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("---\nStatus: Rejected\n---\n", "rejected"),
        ('---\ntitle: "a "b" c"\nstatus: superseded\n---\n', "superseded"),
        ("## Status\n\n**Superseded** by [2](2.md)", "superseded"),
        ("## Status\n\n~~Accepted~~ Deprecated", "deprecated"),
        ("* **Status:** ✅ Accepted", "accepted"),
        ("| Status | Proposed |", "proposed"),
        ("## Status\n\n## Context\nText", None),
        ("```\nstatus: rejected\n```\n## Status codes\nMany", None),
    ],
)
def test_status(text, status):
    assert status_of(parse(text)) == status


def test_fact_lines():
    text = "\n\n- Use  pnpm\n2) Port is 8080\n* [ ] Ship\tweekly\n•Tabs\n---\n-5 is the floor\n#12 is fixed\n-\n"
    facts = [
        (3, "Use pnpm"),
        (4, "Port is 8080"),
        (5, "Ship weekly"),
        (6, "Tabs"),
        (8, "-5 is the floor"),
        (9, "#12 is fixed"),
    ]
    assert fact_lines(text) == facts


def test_fact_lines_copied_from_a_terminal():
    assert fact_lines("\x1b[32m- Use pnpm\x1b[0m\0") == [(1, "Use pnpm")]


def test_a_rule_at_the_top_of_a_fact_list_hides_no_fact():
    assert fact_lines("---\nAPI port: 8080\nUse pnpm\n---\n") == [(2, "API port: 8080"), (3, "Use pnpm")]


def test_plain_keeps_code_and_globs():
    assert (
        plain("**Use** [`a`](b.md) for `**x**`, src/**/*.py and __init__.py")
        == "Use `a` for `**x**`, src/**/*.py and __init__.py"
    )
