import pytest
from hypothesis import given
from hypothesis import strategies as st

from compound_memory.core.documents.markdown_outline import outline
from compound_memory.core.index.passages import CODE_CHARACTERS, split_passages

FOUND = {
    "部署前必须运行数据库迁移": ["迁移", "迁移 回滚", "库", "如何运行迁移？"],
    "Zoë owns the café résumé parser.": ["zoe", "CAFE", "re\u0301sume\u0301"],
    "Миграции запускаются перед релизом.": ["миграция", "РЕЛИЗ"],
    "デプロイは金曜日に行わない": ["金曜日", "デプロイ"],
    "배포는 화요일에만 합니다": ["배포"],
    "Call fetch_user_profile before rendering.": ["fetchUserProfile", "user profile", "fetch_user_profile"],
    "The HTTPRetryPolicy is shared.": ["retry policies", "http_retry_policy"],
    "Routes live in src/web/router.py now.": ["router.py", "src\\web\\router.py:12"],
    "The engine is C++ throughout.": ["c++"],
    "Tools are C# scripts.": ["C#"],
    "Run pre-commit before pushing.": ["pre-commit AND", '"pre-commit', "NEAR(pre commit)", "terms:push*", "^pushed"],
    "She bought the licence.": ["buy"],
}


def test_every_script_and_spelling_finds_its_fact_alone(memory):
    memory.facts(*FOUND)
    for fact, queries in FOUND.items():
        for query in queries:
            assert memory.texts(query) == [fact], query
            assert memory.search(query)["results"][0]["snippet"] == fact, query


def test_query_syntax_is_only_text(memory):
    memory.facts("Run pre-commit before pushing.")
    for query in [
        "don't",
        "a/b.py:12",
        '"',
        "'",
        "",
        " ",
        "*",
        "AND OR NOT",
        "(",
        "-",
        "\0",
        "\udcff",
        "+#",
        "x" * 10**6,
    ]:
        assert memory.texts(query) == []
        assert memory.search(query)["results"] == []


def test_a_passage_is_found_at_the_end_of_a_long_page_among_many(memory):
    for number in range(60):
        memory.page(f"a{number}.md", f"# Service {number}\n\nThe service has an owner and a dashboard.\n")
    memory.page("z.md", "The service has a log.\n\n" * 4000 + "## Keys\n\nThe service rotates its keys each quarter.\n")
    assert memory.texts("when does the service rotate keys") == [
        "## Keys\n\nThe service rotates its keys each quarter."
    ]


def test_a_reply_is_found_by_the_words_of_its_question(memory):
    talk = ["Ana: Morning.", "Ben: Hello.", "Ana: Which broker did you pick for telemetry?", "Ben: NATS, in the end."]
    memory.page("call.md", "\n".join(["# Call", "", *talk]))
    assert any("NATS" in text for text in memory.texts("What is Ben's telemetry broker?"))


def test_one_bullet_does_not_bring_its_neighbours(memory):
    memory.page("rules.md", "# Rules\n\n- Squash on merge.\n- Fonts are self-hosted.\n- Tabs, not spaces.\n")
    assert memory.texts("add a font") == ["- Fonts are self-hosted."]


def test_code_stays_as_written_and_neighbours_merge(memory):
    section = "## Seeding\n\nSeed the *sandbox* first:\n\n```sh\n# not a heading\n\nmake seed ARGS=--all_rows\n```"
    page = memory.page("dev.md", f"---\ntags: [dev]\n---\n# Dev\n\nWelcome.\n\n{section}\n\n## Fonts\n\nSerif.\n")
    (item,) = memory.pack("seed the sandbox")["items"]
    assert (item["text"], item["citation"]) == (section, f"{page}:8-16")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_page_is_read_however_it_was_saved(memory, encoding):
    memory.page("menu.MD", "---\r\ntitle: x\r\n---\r\nThe café opens\r\nat nine.\r\n".encode(encoding))
    assert memory.texts("cafe") == ["The café opens\nat nine."]


PIECES = ["# ", "## a", "```", "~~~", "---", "===", "\n", "\n", "\n\n", "- ", "Ana: ", "word ", "x" * 700, "y. " * 250]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_passages_cover_the_text_in_order_and_know_their_lines(text):
    page, position = outline(text, 0), 0
    assert page.shown.count("\n") == text.count("\n")
    text = page.shown
    for passage in split_passages(page):
        assert position <= passage.start <= passage.body < passage.end
        assert passage.end - passage.body <= CODE_CHARACTERS + 700
        assert not text[position : passage.start].strip()
        assert passage.line == text.count("\n", 0, passage.start) + 1
        position = passage.end
    assert not text[position:].strip()
