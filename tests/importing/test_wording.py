"""An item keeps what it stands under."""

import pytest

from compound_memory.core.candidates.extraction.documents import document_claims
from compound_memory.core.claims import compare
from compound_memory.core.documents.fact_lists import fact_lines

ITEM = "Run migrations against the production database"


def rules(text, name="CLAUDE.md"):
    return [claim.assertion for claim in document_claims(name, text)]


def facts(text):
    return [fact for _, fact in fact_lines(text)]


@pytest.mark.parametrize("read", [rules, facts])
@pytest.mark.parametrize(
    ("above", "opening"),
    [
        ("## Forbidden", "Forbidden:"),
        ("# Forbidden\n", "Forbidden:"),
        ("Forbidden\n---------", "Forbidden:"),
        ("## Things you must never do", "Things you must never do:"),
        ("## ❌ Don't", "❌ Don't:"),
        ("**Never do any of these:**", "Never do any of these:"),
        ("**Never**\n", "Never:"),
        ("NEVER", "NEVER:"),
        ("<forbidden>", "forbidden:"),
        ("## Don'ts\n### Tests", "Don'ts › Tests:"),
        ("**Never:**\n\nIn production:", "Never: In production:"),
        ("## 禁止事項", "禁止事項:"),
        ("禁止事項：", "禁止事項："),
        ("## Запрещено", "Запрещено:"),
        ("- Never do these:", "Never do these:"),
    ],
)
def test_a_prohibition_stays_one(read, above, opening):
    assert read(f"{above}\n- {ITEM}\n- Push to main\n") == [f"{opening} {ITEM}", f"{opening} Push to main"]


@pytest.mark.parametrize("read", [rules, facts])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Never do these:\n  - Push to main\n- Use pnpm", ["Never do these: Push to main", "Use pnpm"]),
        ("- Keep every\n  migration small.\n- Use\npnpm.", ["Keep every migration small.", "Use pnpm."]),
        ("| Command | Use |\n|---|---|\n| make | builds |", ["Command: make; Use: builds"]),
        ("Do:\n- Rebase\nDon't:\n- Merge", ["Do: Rebase", "Don't: Merge"]),
        ("**Don't:**\n- Merge\n\nAlways rebase.", ["Don't: Merge", "Always rebase."]),
        ("**Never:**\n\nIn CI:\n- Skip\n\nAt home:\n- Push", ["Never: In CI: Skip", "Never: At home: Push"]),
        (
            "## Regeln\n- Beträge werden immer in Cent gespeichert.",
            ["Regeln: Beträge werden immer in Cent gespeichert."],
        ),
        ("## Reglas\n- Las fechas se guardan siempre en UTC.", ["Reglas: Las fechas se guardan siempre en UTC."]),
        ("> **Never:**\n> - Merge", ["Never: Merge"]),
    ],
)
def test_items_are_whole(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("- [ ] Format\n- [x] Lint", "Format; Lint"),
        ("1. Format\n2. Lint", "(1) Format; (2) Lint"),
        ("- `make fmt`\n- `make lint`", "`make fmt`; `make lint`"),
        ("```sh\nmake fmt  # formats\nmake lint\n```", "`make fmt` (formats); `make lint`"),
    ],
)
def test_a_checklist_is_one_candidate(steps, words):
    assert rules(f"## Before every commit (required)\n\n{steps}\n") == [f"Before every commit (required): {words}"]


def test_plain_lines_stay_one_fact_each():
    text = "The API is on 8080\nand so is this\n\n    Indented too\n\n```\nFenced too\n```\n|---|---|\n"
    assert facts(text) == ["The API is on 8080", "and so is this", "Indented too", "Fenced too"]
    assert rules("Use pnpm.\nNever:\nMerge.\nSquash.", ".cursorrules") == [
        "Use pnpm.",
        "Never: Merge.",
        "Never: Squash.",
    ]


def test_a_long_item_goes_in_parts_that_each_keep_the_heading():
    said = [f"Touch the table number {number} by hand." for number in range(40)]
    parts = rules(f"## Forbidden\n- {' '.join(said)}\n")
    assert all(part.startswith("Forbidden: ") and len(part) <= 500 for part in parts)
    assert all(any(sentence in part for part in parts) for sentence in said)


def test_a_title_that_only_names_the_file_is_left_out():
    assert rules("# CLAUDE.md\n\n## Style\n- Use tabs.\n\n@docs/more.md\n") == ["Style: Use tabs."]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Python backend: Indent with 4 spaces.", "TypeScript frontend: Indent with 2 spaces."),
        ("Style › Python: Indent with 4 spaces.", "Style › Go: Indent with 4 spaces."),
        ("推奨: Run migrations", "禁止事項: Run migrations"),
        ("Staging › Allowed: Run migrations", "Production › Forbidden: Run migrations"),
        ("Stack: Language: Go", "Stack: Build tool: mise"),
    ],
)
def test_items_under_different_headings_are_neither_repeats_nor_rivals(one, other):
    assert compare(one, other) == "unrelated"


@pytest.mark.parametrize("read", [rules, facts])
def test_no_break_spaces_after_the_marks_are_spaces(read):
    assert read("##\xa0Forbidden\n-\xa0Push to main\n-\xa0Skip the tests\n") == [
        "Forbidden: Push to main",
        "Forbidden: Skip the tests",
    ]


def test_a_quote_after_a_list_and_a_folded_section_lead_their_own_items():
    text = "NEVER\n- Log emails\n\n> **Do:**\n> - Hash emails\n\n"
    text += "<details><summary>Avoid</summary>\n\n- Globals\n\n</details>\n"
    assert rules(text) == ["NEVER: Log emails", "Do: Hash emails", "Avoid: Globals"]
