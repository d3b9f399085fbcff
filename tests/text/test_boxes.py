"""The title of an admonition or a tab governs what is in it, as a heading does."""

import pytest

from compound_memory.core.candidates.extraction.documents import document_claims
from compound_memory.core.documents.converters import to_markdown
from compound_memory.core.documents.fact_lists import fact_lines
from compound_memory.core.documents.markdown import parse
from compound_memory.core.index.passages import split_passages

STEPS = "Stop the workers.\n\nFlush the cache."
INDENTED = "    Stop the workers.\n\n    Flush the cache."
BOXES = [
    ("a.md", f":::danger Not in production\n{STEPS}\n:::", "danger: Not in production"),
    ("a.md", f":::danger[Not in production]\n\n{STEPS}\n\n:::", "danger: Not in production"),
    ("a.md", f"::::{{tab-set}}\n:::{{tab-item}} Staging\n{STEPS}\n:::\n::::", "Staging"),
    ("a.md", f'::: {{.callout-warning title="Staging"}}\n{STEPS}\n:::', "callout-warning: Staging"),
    ("a.md", f"!!! danger\n\n{INDENTED}", "danger"),
    ("a.md", f'???+ danger "Not in production"\n{INDENTED}', "danger: Not in production"),
    ("a.md", f'=== "Production"\n\n    Wait.\n\n=== "Staging"\n\n{INDENTED}', "Staging"),
    ("a.md", f"/// tab | Staging\n{STEPS}\n///", "Staging"),
    ("a.md", f'{{% tab title="Staging" %}}\n{STEPS}\n{{% endtab %}}', "Staging"),
    ("a.md", f"<details>\n<summary><b>Staging</b></summary>\n\n{STEPS}\n\n</details>", "Staging"),
    ("a.md", "> [!WARNING] Staging\n> Flush the cache.", "WARNING: Staging"),
    ("a.mdx", f'<Tabs>\n  <TabItem value="s" label="Staging">\n{STEPS}\n  </TabItem>\n</Tabs>', "Staging"),
    ("a.mdx", f"<Warning>\n{STEPS}\n</Warning>", "Warning"),
    ("a.rst", f".. tabs::\n\n  .. tab:: Production\n\n    Wait.\n\n  .. tab:: Staging\n\n{INDENTED}", "Staging"),
    ("a.rst", f".. danger::\n\n{INDENTED}", "Danger"),
    ("a.adoc", f"[WARNING]\n.Not in production\n====\n{STEPS}\n====", "WARNING: Not in production"),
    ("a.html", "<details><summary>Staging</summary><p>Stop.</p><p>Flush the cache.</p></details>", "Staging"),
]


def headings_of(words, text):
    page = parse(text).outline
    (passage,) = [one for one in split_passages(page) if words in page.shown[one.start : one.end]]
    return passage.headings


@pytest.mark.parametrize(("name", "box", "title"), BOXES)
def test_the_title_is_over_the_box_and_nothing_else(name, box, title):
    text = to_markdown(name, f"Before it.\n\n{box}\n\nAfter it.\n".encode())
    assert headings_of("Flush the cache.", text) == (title,)
    assert headings_of("Before it.", text) == headings_of("After it.", text) == ()


def test_headings_go_on_in_and_after_a_box():
    text = "# Runbook\n## Cache\n:::danger\n## Steps\nFlush it.\n:::\nWarm it.\n\n:::tip\nWait.\n## Queue\nDrain it.\n"
    assert headings_of("Flush it.", text) == ("Runbook", "Cache", "danger", "Steps")
    assert headings_of("Warm it.", text) == ("Runbook", "Cache")
    assert headings_of("Drain it.", text) == ("Runbook", "Queue")


def test_an_example_and_an_exclamation_are_no_boxes():
    assert headings_of("Deploy.", "```\n:::danger\n```\n\n!!! Careful !!!\nDeploy.\n") == ()


def test_a_rule_and_a_listed_fact_keep_the_title():
    text = 'Flush it:\n\n=== "Staging"\n    - Any time.\n\n:::danger Production\n- At night.\n:::\n'
    wanted = ["Staging: Flush it: Any time.", "danger: Production: Flush it: At night."]
    assert [claim.assertion for claim in document_claims("CLAUDE.md", text)] == wanted
    assert [fact for _, fact in fact_lines(text)] == wanted


def test_a_pack_shows_the_title(project):
    filler = "\n\n".join(f"Paragraph {number} tells of other things. " * 12 for number in range(40))
    project.write("docs/ops.md", f"# Ops\n\n:::danger Not in production\n{filler}\n\nFlush the cache.\n:::\n")
    project.apply("wiki", "add", "--in-place", "docs")
    pack = project.pack("flush the cache")
    assert "Flush the cache." in pack and "(Ops › danger: Not in production)" in pack


def test_a_contradiction_reaches_into_the_boxes_of_its_section(project):
    text = "## Cache\n\n> [!contradiction] Not so\n\n:::tip\nFlush the cache.\n:::\n\n## Queue\n\nDrain the cache.\n"
    project.write("docs/ops.md", text)
    project.apply("wiki", "add", "--in-place", "docs")
    pack = project.pack("flush or drain the cache")
    assert "Drain the cache." in pack and "Flush the cache." not in pack
