import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compound_memory.core.candidates.extraction.claim import Turn
from compound_memory.core.candidates.extraction.offline import labelled_claims
from compound_memory.core.service.results import CANDIDATE_TYPES


def claims(*texts):
    """Turns that begin with "A: " are the assistant's."""
    roles = ("assistant" if text.startswith("A: ") else "human" for text in texts)
    turns = (Turn(str(n), role, texts[n].removeprefix("A: ")) for n, role in enumerate(roles))
    return [claim for turn in turns for claim in labelled_claims(turn)]


def assertions(*texts):
    return [claim.assertion for claim in claims(*texts)]


@pytest.mark.parametrize(
    "text",
    [
        "commit this and push",
        "We use pnpm, not npm.",
        "A: The root cause is that the connection pool is shared across forks.",
        "question: must all timestamps be UTC?",
        "fix: handle empty input",
        "policy: allow",
        "Decision: TBD",
        "",
    ],
)
def test_leaves_what_has_no_label(text):
    assert claims(text) == []


def test_tidies_the_assertion_and_quotes_the_words_as_typed():
    text = "Thanks!\r\nRule: We **never** deploy from a laptop. Can you fix the script?"
    [claim] = claims(text)
    assert claim.assertion == "We never deploy from a laptop."
    assert text[claim.spans[0].start : claim.spans[0].end] == "Rule: We **never** deploy from a laptop."


def test_joins_a_line_that_was_wrapped_by_hand():
    text = "We never run migrations against the production database on a\nFriday, because nobody is on call."
    assert assertions(f"Rule: {text}") == [text.replace("\n", " ")]


@pytest.mark.parametrize(
    "form",
    [
        "Decision: {}",
        "**Decision:** {}",
        "- **Decision**: {}",
        "**Decision: {}**",
        "2. DECISION: {}",
        "## Decisions\n- {}",
        "## Decisions \r\n- {}",
    ],
)
def test_finds_a_labelled_line(form):
    [labelled] = claims(form.format("SQLite. No server."), "From now on we must always use UTC, not local time.")
    assert (labelled.type, labelled.assertion, labelled.method) == ("decision", "SQLite. No server.", "label")


def test_every_type_can_be_a_label_in_a_list_of_notes():
    notes = "\n".join(f"{kind.replace('-', ' ').capitalize()}: note {n}" for n, kind in enumerate(CANDIDATE_TYPES))
    assert tuple(claim.type for claim in claims(notes)) == CANDIDATE_TYPES


def test_a_long_label_is_kept_and_quoted_whole():
    text = "Decision: " + "word " * 200 + "end"
    [claim] = claims(text)
    assert claim.assertion == text.removeprefix("Decision: ")
    assert claim.spans[0].end == len(text)


@pytest.mark.parametrize("form", ["Rule: {}\n", "- Rule: {}\n", "Rule: {} "])
def test_many_labels_are_all_found(form):
    rules = [f"Service {n} must listen on port {8000 + n}." for n in range(300)]
    assert assertions("".join(map(form.format, rules))) == rules


RULE = "Rule: We never store sessions in Redis."


@pytest.mark.parametrize(
    "paste",
    [
        "```\n{}\n```",
        "see ```{}``` there",
        "````md\n```\n{}\n```\n````",
        "~~~\n{}\n~~~",
        '"""\n{}\n"""',
        "> {}",
        "> quoted\n  {}",
        "2026-01-02 10:00:00 WARN pool\n{}\nexit status 1",
        "$ make test\n{}\nFAIL",
        "Traceback (most recent call last):\n    {}\nValueError: no",
        "// {}",
        "look at it\n\n    {}",
        "The reviewer said: {}",
        "<system-reminder>\n{}\n</system-reminder>",
        "<local-command-stdout>{}</local-command-stdout>",
        '<compound-memory-pack id="1">\n```\n- {}\n</compound-memory-pack>',
        "{}\n</compound-memory-pack>",
    ],
)
def test_takes_the_persons_words_beside_a_paste_and_none_from_it(paste):
    assert assertions(paste.format(RULE) + "\n\nDecision: We use pnpm, not npm.") == ["We use pnpm, not npm."]


@pytest.mark.parametrize(
    "paste",
    [
        "```\n{}",
        "<compound-memory-pack id='1'>\n\n{}",
        "This session is being continued from a previous conversation.\n\n{}",
        "Implement the following plan:\n\n# Plan\n\n{}",
        "# AGENTS.md instructions for /repo\n\n{}",
        "Cache is unbounded\n\nMedium Severity\n\n{}",
        "1. High: the cache is unbounded. {}",
        "another review comment:\n\n{}",
        "The handler in api/cache.go:41 keeps every entry for good. {} " + "It grows without a bound. " * 6,
    ],
)
def test_takes_nothing_from_a_message_that_is_someone_elses(paste):
    assert claims(RULE)
    assert claims(paste.format(RULE)) == []


@pytest.mark.parametrize(
    "text",
    [
        "```\nDecision: use SQLite for the catalog\n```",
        "<compound-memory-pack>\nDecision: use SQLite for the catalog\n</compound-memory-pack>",
        "Risk: this option might need a rewrite",
    ],
)
def test_leaves_the_assistants_guesses_and_quotations(text):
    assert claims(f"A: {text}") == []


def test_the_assistants_label_ranks_under_a_persons():
    theirs, ours = claims("A: **Decision:** use SQLite for the catalog", "Decision: keep one file a fact")
    assert theirs.said_by == "assistant" and theirs.confidence < ours.confidence


def test_unverified_words_rank_lower_and_command_output_yields_nothing():
    [unverified] = labelled_claims(Turn("1", "human", RULE, authored=False))
    assert unverified.confidence < claims(RULE)[0].confidence
    assert list(labelled_claims(Turn("1", "human", f"Exit code: 0\n\n{RULE}", authored=False))) == []


PIECES = [RULE, "Decision:", "Decisions:", "scrap that", "yes", "no", "use", "we", "the reviewer said:", "2"]
PIECES += [
    "```",
    "**",
    "- ",
    "> ",
    "<a-b>",
    "</a-b>",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "  ",
    ",",
    ".",
    "İ",
    "_",
    "\x00",
    "🙂",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["human", "assistant"]), st.lists(st.sampled_from(PIECES))), max_size=4))
def test_any_session_gives_well_formed_claims(session):
    turns = [Turn(str(n), role, "".join(pieces)) for n, (role, pieces) in enumerate(session)]
    for claim in (claim for turn in turns for claim in labelled_claims(turn)):
        assert claim.type in CANDIDATE_TYPES and 0 < claim.confidence < 1
        assert 0 < len(claim.assertion) <= 500 and claim.assertion.isprintable()
        assert all(0 <= span.start < span.end <= len(turns[int(span.turn)].text) for span in claim.spans)
