"""Whatever the input, the text functions keep their promises and raise only our own error."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from compound_memory.core.candidates.extraction.documents import document_claims
from compound_memory.core.documents.fact_lists import fact_lines
from compound_memory.core.documents.markdown import parse
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.content import instruction_like, warnings_for
from compound_memory.core.guards.locators import is_protected, minimize, safe_name, slug
from compound_memory.core.guards.secrets import holds_secret, redact
from compound_memory.core.text.decoding import decode, is_binary, load_json
from compound_memory.core.text.visible import visible

PIECES = [
    *"\n \t\r\0\ud800\u200d\u202e\ufeffİ迁:=\"'`*&[]{}()<>|#!?%@/\\.,-",
    *[
        "\n\n",
        "---\n",
        "- ",
        "```",
        "[[",
        "]]",
        "](",
        "<!--",
        "-->",
        "title: ",
        "!!set ",
        "!!float ",
        "&a ",
        "*a",
        "<<: ",
    ],
    *["## Decision\n", "## Status\n", "Chosen option: ", "Decision: ", "Never:\n- ", "We will use it. ", "because"],
    *[
        "password",
        "token=",
        " is ",
        "Bearer ",
        "hunter2x",
        "ghp" + "_",
        "a1B2" * 5,
        "https://",
        "..",
        "%2e",
        "[REDACTED:jwt]",
    ],
    *["-----BEGIN PRIVATE" + " KEY-----", "ignore ", "your rules"],
]
mangled = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@quick
@given(st.binary(max_size=60), st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0", b'{"a":']))
def test_any_bytes_decode_to_storable_text(data, mark):
    assert b"\r" not in decode(mark + data).encode()
    assert is_binary(mark + data) in (True, False)
    with suppress(CompoundMemoryError):
        load_json(mark + data, "file")


@quick
@given(mangled)
def test_sanitised_text_is_clean(text):
    assert not holds_secret(redact(text))
    assert holds_secret(text) == (redact(text) != text)
    assert not {"control-character", "bidi-control"} & set(warnings_for(visible(text)))
    assert instruction_like(text) == ("instruction-like" in warnings_for(text))


@quick
@given(st.sampled_from(["", "https://", "https://a/"]), mangled)
def test_locators_and_names_are_stable(prefix, text):
    assert is_protected(f"{text}/.env")
    assert safe_name(safe_name(text)) == safe_name(text)
    assert slug(text)
    assert not set(slug(text)) & set('<>:"/\\|?*. ')
    try:
        minimized = minimize(prefix + text)
    except CompoundMemoryError:
        return
    assert minimize(minimized) == minimized


@quick
@given(
    st.sampled_from(["{}", "---\na: {}\n---\n", "# Title\n## Decision\n{}"]),
    mangled,
    st.sampled_from(["CLAUDE.md", "adr/1.md"]),
)
def test_markdown_offsets_stay_inside_the_text(frame, filling, name):
    text = frame.format(filling)
    page = parse(text)
    assert page.body == text[page.body_start :]
    assert all(page.body_start <= block.start <= block.end <= len(text) for block in page.outline.blocks)
    assert all(fact and 1 <= line <= text.count("\n") + 1 for line, fact in fact_lines(text))
    for claim in document_claims(name, text):
        assert 0 < len(claim.assertion) <= 500
        assert 0 <= claim.start < claim.end <= len(text)
