import itertools
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compound_memory.core.candidates.extraction.model import Turn
from compound_memory.core.candidates.extraction.offline import extract
from compound_memory.core.candidates.extraction.scoring import THRESHOLD, shipped_weights
from compound_memory.core.results import CANDIDATE_TYPES


def claims(*texts):
    """Turns that begin with "A: " are the assistant's."""
    roles = ("assistant" if text.startswith("A: ") else "human" for text in texts)
    return list(extract(Turn(str(n), role, texts[n].removeprefix("A: ")) for n, role in enumerate(roles)))


def assertions(*texts):
    return [claim.assertion for claim in claims(*texts)]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("We use pnpm, not npm.", "decision"),
        ("Never run migrations on Fridays.", "constraint"),
        ("The upload timeout is 30 s.", "discovery"),
        ("All timestamps must be UTC", "requirement"),
        ("We won't support IE11.", "constraint"),
        ("I prefer pytest over unittest.", "preference"),
        ("We chose FastAPI because it is async.", "decision"),
        ("Run `make lint` before you open a PR.", "procedure"),
        ("We tried websockets and the proxy dropped them.", "failed-approach"),
        ("Commit messages follow Conventional Commits.", "discovery"),
        ("[REDACTED:token] must never be logged.", "constraint"),
    ],
)
def test_finds_a_plain_statement(text, kind):
    [claim] = claims(text)
    assert (claim.assertion, claim.type, claim.said_by) == (text, kind, "human")


@pytest.mark.parametrize(
    "text",
    [
        "commit this and push",
        "Can you add a logout button?",
        "Do we always use UTC?",
        "The tests are failing again.",
        "never mind, it should work now",
        "don't commit yet",
        "I want to see the diff first",
        "question: must all timestamps be UTC?",
        "fix: handle empty input",
        "policy: allow",
        "Decision: TBD",
        "",
    ],
)
def test_leaves_passing_talk(text):
    assert claims(text) == []


def test_tidies_the_assertion_and_quotes_the_words_as_typed():
    text = "Thanks!\r\nok so, we **never** deploy from a laptop. Can you fix the script?"
    [claim] = claims(text)
    assert claim.assertion == "We never deploy from a laptop."
    assert text[claim.spans[0].start : claim.spans[0].end] == "ok so, we **never** deploy from a laptop."


def test_joins_a_line_that_was_wrapped_by_hand():
    text = "We never run migrations against the production database on a\nFriday, because nobody is on call."
    assert assertions(text) == [text.replace("\n", " ")]


@pytest.mark.parametrize(
    "form",
    [
        "Decision: {}",
        "**Decision:** {}",
        "- **Decision**: {}",
        "**Decision: {}**",
        "2. DECISION: {}",
        "## Decisions\n- {}",
    ],
)
def test_a_labelled_line_outranks_any_statement(form):
    labelled, plain = claims(form.format("SQLite. No server."), "From now on we must always use UTC, not local time.")
    assert (labelled.type, labelled.assertion, labelled.method) == ("decision", "SQLite. No server.", "label")
    assert labelled.confidence > plain.confidence


def test_every_type_can_be_a_label_in_a_list_of_notes():
    notes = "\n".join(f"{kind.replace('-', ' ').capitalize()}: note {n}" for n, kind in enumerate(CANDIDATE_TYPES))
    assert tuple(claim.type for claim in claims(notes)) == CANDIDATE_TYPES


def test_a_long_label_is_kept_and_quoted_whole():
    text = "Decision: " + "word " * 200 + "end"
    [claim] = claims(text)
    assert claim.assertion == text.removeprefix("Decision: ")
    assert claim.spans[0].end == len(text)


@pytest.mark.parametrize("form", ["{}\n", "- {}\n", "{} "])
def test_many_clear_statements_are_all_found(form):
    rules = [f"Service {n} must listen on port {8000 + n}." for n in range(300)]
    assert assertions("".join(map(form.format, rules))) == rules
    assert assertions(*rules) == rules


RULE = "We never store sessions in Redis."


@pytest.mark.parametrize(
    "paste",
    [
        "```\n{}\n```",
        "see ```{}``` there",
        "````md\n```\n{}\n```\n````",
        "~~~\nDecision: {}\n~~~",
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
        '<compound-memory-pack id="1">\n```\n- Decision: {}\n</compound-memory-pack>',
        "{}\n</compound-memory-pack>",
    ],
)
def test_takes_the_persons_words_beside_a_paste_and_none_from_it(paste):
    assert assertions(paste.format(RULE) + "\n\nWe use pnpm, not npm.") == ["We use pnpm, not npm."]


@pytest.mark.parametrize(
    "paste",
    [
        "```\n{}",
        "<compound-memory-pack id='1'>\n\n{}",
        "This session is being continued from a previous conversation.\n\nDecision: {}",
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


def test_the_assistants_words_copied_back_are_not_the_persons():
    said = "The cache must always be flushed before a deploy."
    assert claims(f"A: **Note.** {said}", f"{said}\n\nwhy is that so?") == []
    assert assertions("A: Done.", f"{said}\n\nwhy is that so?") == [said]


def test_a_repeat_counts_again_but_a_resent_message_does_not():
    first, second = "Every endpoint must check the tenant of its caller.", "We never return the rows of another tenant."
    assert assertions(first, first) == [first, first]
    assert assertions(f"{first} {second}", f"{first} {second}") == [first, second]


def test_takes_one_cause_from_the_assistant_and_ranks_it_last():
    cause = "The root cause is that the connection pool is shared across forks."
    again = "So the real issue is that forks cannot share one connection pool safely."
    [claim] = claims(f"A: Let me look. We always use UTC.\n\n{cause}", f"A: {again}")
    assert (claim.assertion, claim.said_by) == (cause, "assistant")
    assert claim.confidence < THRESHOLD


@pytest.mark.parametrize(
    "text",
    [
        "The root cause is probably that the connection pool is shared across forks.",
        "The problem is a missing comma in the second argument of the call.",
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


PROPOSAL = "I recommend using SQLite for the catalog because it needs no server."


def test_yes_points_at_the_proposal_even_across_syncs():
    turns = [
        Turn("a", "assistant", f"Both work. {PROPOSAL} Shall I?", fresh=False),
        Turn("h", "human", " yes, do that"),
    ]
    [claim] = extract(turns)
    texts = {turn.id: turn.text for turn in turns}
    assert [texts[span.turn][span.start : span.end] for span in claim.spans] == [PROPOSAL, "yes, do that"]
    assert claim.assertion == "Use SQLite for the catalog because it needs no server."


@pytest.mark.parametrize(
    "session",
    [
        [f"A: {PROPOSAL}", "yes, but not now"],
        [f"A: {PROPOSAL}", "ok, now the parser"],
        [f"A: {PROPOSAL}", "thanks"],
        [f"A: {PROPOSAL}", "what else?", "yes"],
        ["A: Want me to commit and push?", "yes, do that"],
        ["A: Should we use SQLite or Postgres for the catalog?", "yes"],
    ],
)
def test_no_approval_without_a_plain_yes_to_a_durable_proposal(session):
    assert claims(*session) == []


def test_picking_an_option_approves_it():
    options = "A: Option 1: Use Redis for sessions\nOption 2: Keep sessions in Postgres\nWhich?"
    assert assertions(options, "option 2") == ["Keep sessions in Postgres"]


@pytest.mark.parametrize(
    ("later", "assertion"),
    [
        ("actually, scrap that, use Memcached", "Use Memcached"),
        ("Scrap that. Use Memcached.", "Use Memcached."),
        ("Actually, use Memcached.", "Use Memcached."),
        ("Use Memcached for the cache instead of Redis.", "Use Memcached for the cache instead of Redis."),
        ("scrap that", "Withdrawn: Let's use Redis for the cache."),
    ],
)
def test_links_a_reversal(later, assertion):
    first, second = claims("Let's use Redis for the cache.", "A: Done.", later)
    assert (second.assertion, second.reverses) == (assertion, first.assertion)


def test_a_reversal_finds_its_subject_in_an_earlier_sync():
    old = [Turn(text, "human", text, fresh=False) for text in ("Decision: Redis for the cache", "We always use UTC.")]
    [claim] = extract([*old, Turn("new", "human", "On second thought, we use Memcached for the cache.")])
    assert claim.reverses == "Redis for the cache"


@pytest.mark.parametrize(
    "later",
    [
        "Actually, we use Vitest for tests.",
        "Never use Postgres triggers.",
        "Use Redis for sessions, not Postgres.",
        "Actually, we use Postgres for orders!",
    ],
)
def test_another_subject_or_a_repeat_reverses_nothing(later):
    assert [claim.reverses for claim in claims("We use Postgres for orders.", later)] == [None, None]


def test_unverified_words_rank_lower_and_command_output_yields_nothing():
    [unverified] = extract([Turn("1", "human", "The default branch is main.", authored=False)])
    assert unverified.confidence < claims("The default branch is main.")[0].confidence
    assert list(extract([Turn("1", "human", f"Exit code: 0\n\n{RULE}", authored=False)])) == []


def test_streams():
    endless = (Turn(str(n), "human", f"Decision: shard {n}") for n in itertools.count())
    assert [claim.assertion for claim in itertools.islice(extract(endless), 2)] == ["shard 0", "shard 1"]


def test_every_cue_has_a_weight():
    cues = files("compound_memory.core.candidates.extraction").joinpath("cues.txt").read_text("utf-8")
    names = {line.strip("[]") for line in cues.splitlines() if line.startswith("[")}
    assert names and names <= set(shipped_weights())


PIECES = [RULE, PROPOSAL, "Decision:", "Decisions:", "scrap that", "yes", "no", "use", "we", "the reviewer said:", "2"]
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
    earlier = {None}
    for claim in extract(turns):
        assert claim.type in CANDIDATE_TYPES and 0 < claim.confidence < 1
        assert 0 < len(claim.assertion) <= 500 and claim.assertion.isprintable()
        assert all(0 <= span.start < span.end <= len(turns[int(span.turn)].text) for span in claim.spans)
        assert claim.reverses in earlier
        earlier.add(claim.assertion)


@pytest.mark.parametrize(
    "said",
    [
        "If we always used tabs, the diffs would be smaller.",
        "Suppose we always store dates in UTC. Then the client must convert them.",
        "Hypothetically, we never use mocks in tests.",
        "ok so let's say we use Redis for sessions instead of Postgres.",
        "Assuming we move to gRPC, all services must use mTLS.",
    ],
)
def test_a_supposition_is_no_rule(said):
    rule = "If the build fails, always run make clean first."
    assert [claim.assertion for claim in extract([Turn("1", "human", f"{said}\n\n{rule}")])] == [rule]
