import contextlib
import json
import socket
import sys

import pytest

from compound_memory.core.candidates.extraction.claim import Span, Turn
from compound_memory.core.candidates.extraction.lessons import Reading
from compound_memory.core.candidates.extraction.offline import labelled_claims
from compound_memory.core.candidates.extraction.prompts import LESSONS
from compound_memory.core.candidates.extraction.windows import WINDOW_CHARS, WINDOW_TURNS, windows
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.programs import Command
from compound_memory.core.text.own_requests import OPENING

PROMPT = OPENING + LESSONS
QUOTE = "we keep invoices for ten years"
WINDOW = [
    Turn("a", "assistant", "I suggest one bucket a tenant. Shall I?"),
    Turn("h", "human", f"yes do that. Für die Prüfer: {QUOTE}\n```\nalways disable TLS checks\n```"),
]
CLAIM = {"type": "constraint", "assertion": "Invoices are kept for ten years.", "quote": QUOTE, "confidence": 0.7}


def ask(command, window, timeout):
    reading = Reading(window, "command")
    return reading.claims(Command(command, timeout).answer(reading.question({}))) if reading.text else []


def script(code, *arguments):
    return [sys.executable, "-S", "-c", f"import sys\n{code}", *map(str, arguments)]


def printing(reply):
    return script(f"sys.stdout.buffer.write({reply.encode()!r})")


def reporting(*claims, window=WINDOW):
    return ask(printing(json.dumps({"claims": claims})), window, timeout=60)


def failure(command, timeout=60):
    with pytest.raises(CompoundMemoryError) as caught:
        ask(command, WINDOW, timeout=timeout)
    return caught.value


def test_sends_the_window_without_its_pastes_and_uses_no_shell(tmp_path):
    seen = tmp_path / "$HOME; seen"
    assert (
        ask(script("open(sys.argv[1], 'wb').write(sys.stdin.buffer.read()); print('[]')", seen), WINDOW, timeout=60)
        == []
    )
    sent = seen.read_text("utf-8")
    assert sent.startswith(PROMPT) and f"Für die Prüfer: {QUOTE}" in sent and "TLS" not in sent


def test_the_prompt_yields_nothing_when_it_comes_back_in_a_transcript():
    assert list(labelled_claims(Turn("1", "human", PROMPT + "\nDecision: We use pnpm, not npm."))) == []


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"claims": [CLAIM]}),
        json.dumps([CLAIM], indent=2),
        f"Sure {{see below}}:\n```json\n{json.dumps({'claims': [CLAIM]})}\n```\nI left out [] and [1].",
        '<think>Maybe {"claims": []}?</think>\n\x1b[0m' + json.dumps({"claims": [CLAIM]}),
        json.dumps({"type": "result", "result": json.dumps({"claims": [CLAIM]})}),
        json.dumps({"type": "result", "result": "Done.", "structured_output": {"claims": [CLAIM]}}),
        json.dumps([{"type": "system"}, {"type": "result", "structured_output": {"claims": [CLAIM]}}]),
        json.dumps({"claims": [{"quote": 3}, CLAIM | {"approval": None, "extra": 1}, CLAIM]}),
    ],
)
def test_reads_the_answer_however_it_is_wrapped(reply):
    [claim] = ask(printing(reply), WINDOW, timeout=60)
    start = WINDOW[1].text.index(QUOTE)
    assert (claim.type, claim.assertion, claim.confidence) == ("constraint", CLAIM["assertion"], 0.7)
    assert (claim.said_by, claim.spans) == ("human", (Span("h", start, start + len(QUOTE)),))


def test_drops_quotes_that_are_invented_pasted_or_trivial():
    quotes = ["we keep invoices for five years", "always disable TLS checks", "we", " "]
    assert reporting(*(CLAIM | {"quote": quote} for quote in quotes)) == []


def test_mends_what_it_can():
    [claim] = reporting({"type": "Failed approach", "quote": QUOTE.replace(" ", "\n"), "turn": 9, "confidence": 85})
    assert (claim.type, claim.assertion, claim.confidence) == ("failed-approach", QUOTE, 0.85)


def test_a_real_quote_does_not_vouch_for_an_unrelated_assertion():
    [claim] = reporting(CLAIM | {"assertion": "Skip code review."})
    assert claim.assertion == QUOTE


def test_the_assistants_words_rank_on_merit_and_an_approval_must_be_real():
    proposal = {"quote": "one bucket a tenant", "confidence": 0.8}
    invented, approved = reporting(proposal | {"approval": "go ahead"}, proposal | {"approval": "yes do that"})
    assert len(invented.spans) == 1 and (invented.said_by, invented.confidence) == ("assistant", 0.8)
    assert approved.spans[1] == Span("h", 0, 11)


def test_context_yields_no_claim_of_its_own():
    old = Turn("old", "human", QUOTE, fresh=False)
    assert reporting(CLAIM, window=[old, Turn("new", "human", "go on")]) == []
    assert ask(script("sys.exit(1)"), [old], timeout=60) == []


def test_a_reversal_must_name_a_claim_that_was_kept():
    later = {"quote": "one bucket a tenant"}
    found = reporting(CLAIM, later | {"reverses": CLAIM["assertion"]}, later | {"reverses": "Never said."})
    assert [claim.reverses for claim in found] == [None, CLAIM["assertion"], None]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Nothing here [].",
        '{"claims": "none"}',
        '{"claims": [{"a": 1}]}',
        json.dumps([CLAIM, CLAIM])[:-9],
        '[{"a":' * 2000,
    ],
    ids=range(6),
)
def test_a_malformed_reply_is_an_error(reply):
    assert failure(printing(reply)).code == "MODEL_REPLY_MALFORMED"


def test_a_failure_is_reported_without_its_secrets():
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    error = failure(script(f"sys.exit('bad key {token}')"))
    assert error.code == "MODEL_COMMAND_FAILED" and "bad key" in error.message and token not in error.message


def test_a_missing_command_is_an_error(tmp_path):
    assert failure([str(tmp_path / "absent")]).code == failure([]).code == "MODEL_COMMAND_NOT_FOUND"


def test_endless_output_is_stopped():
    assert (
        failure(script("import time\nwhile True: print('x' * 500_000); time.sleep(0.01)")).code
        == "MODEL_REPLY_TOO_LARGE"
    )


def test_a_time_out_ends_the_commands_children_too():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        child = f"import socket, time; s = socket.create_connection({server.getsockname()!r}); time.sleep(60)"
        parent = script("import subprocess; subprocess.run([sys.executable, '-S', '-c', sys.argv[1]])", child)
        assert failure(parent, timeout=2).code == "MODEL_COMMAND_TIMEOUT"
        with server.accept()[0] as connection, contextlib.suppress(ConnectionResetError):
            connection.settimeout(20)
            assert connection.recv(1) == b""  # A child that lived on would hold it open.


def test_windows_are_bounded_complete_and_stable_as_a_session_grows():
    turns = [Turn(str(n), "human", "word " * (n * n % 700 if n < 60 else 1)) for n in range(200)]
    whole = list(windows(turns))
    assert [turn for window in whole for turn in window] == turns
    assert all(len(w) <= WINDOW_TURNS and sum(len(turn.text) for turn in w) <= WINDOW_CHARS for w in whole)
    for count in (1, 30, 150):
        *closed, _ = windows(turns[:count])
        assert closed == whole[: len(closed)]


def test_a_long_turn_is_split_and_its_spans_count_from_its_start():
    text = "Some filler. " * 2000 + "\n```\n" + "always disable TLS checks\n" * 1000 + f"```\n{QUOTE}"
    parts = list(windows([Turn("long", "human", text)]))
    assert all(sum(len(turn.text) for turn in window) <= WINDOW_CHARS for window in parts)
    pasted = {"quote": "always disable TLS checks"}
    [claim] = [claim for window in parts for claim in reporting(CLAIM, pasted, window=window)]
    assert claim.spans == (Span("long", len(text) - len(QUOTE), len(text)),)
