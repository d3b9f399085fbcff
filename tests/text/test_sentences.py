import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compound_memory.core.text.sentences import sentence_spans, sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["We use pnpm.", "npm is slow!", "Why?", "nobody knows"],
        ["The timeout is 30 s.", "Version 1.2.3 reads config.toml."],
        ["Use a queue, e.g. Redis, i.e. nothing heavy.", "Fine."],
        ["Logs, traces etc. go to stderr.", "So do warnings etc.", "Really."],
        ["Run `go test ./... && echo ok. done` first.", "Then push."],
        ["well... maybe not"],
        ['He said "stop."', "We stopped."],
        ["Compare them (are they equal?) and keep the result."],
        ["1. Install it.", "Then run it."],
    ],
)
def test_splits_only_where_a_sentence_ends(parts):
    assert sentences(" ".join(parts)) == parts


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\u2028"])
def test_a_line_break_ends_a_sentence(line_end):
    assert sentences(f"one, e.g.{line_end}  two{line_end}{line_end}three") == ["one, e.g.", "two", "three"]


def test_wide_stops_need_no_space():
    assert sentences("使用pnpm。不要用npm！") == ["使用pnpm。", "不要用npm！"]


def test_offsets_within_a_part_count_from_the_start_of_the_text():
    assert list(sentence_spans("skip. One. Two. skip", 5, 15)) == [(6, 10), (11, 15)]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(alphabet='ab1 .?!`")\n\r。'))
def test_sentences_are_trimmed_and_lose_only_white_space(text):
    found = sentences(text)
    assert all(sentence and sentence == sentence.strip() for sentence in found)
    assert "".join("".join(found).split()) == "".join(text.split())
