"""What holds for every format."""

import io
import json
import unicodedata
import zipfile
from pathlib import Path

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from transcripts.transcript_samples import (
    ASKED,
    EXCHANGE,
    LOGS,
    SAMPLES,
    chatgpt,
    claude,
    document,
    jsonl,
    read,
    said,
    text,
    write,
)

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.transcripts import transcript
from compound_memory.core.evidence.transcripts.reading import FORMATS, Reading, appends, detect

SAVED_AS = {
    "bom": lambda content: content.encode("utf-8-sig"),
    "utf-16": lambda content: content.replace("\n", "\r\n").encode("utf-16"),
    "unmarked utf-16": lambda content: content.encode("utf-16-be"),
    "cp1252": lambda content: content.encode("cp1252"),
    "crlf": lambda content: content.replace("\n", "\r\n"),
    "cr": lambda content: content.replace("\n", "\r"),
    "separate accents": lambda content: unicodedata.normalize("NFD", content),
    "no last newline": lambda content: content.removesuffix("\n"),
    "zstd": lambda content: zstandard.compress(content[:50].encode()) + zstandard.compress(content[50:].encode()),
}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def refusal(path, format):
    with pytest.raises(CompoundMemoryError) as caught:
        list(Reading(path, format))
    return caught.value.code


def test_every_format_has_a_sample():
    history = {"git-history", "github-comments"}  # These have no assistant; see importing/test_history.py.
    assert {name.partition("/")[0] for name in SAMPLES} == set(FORMATS) - history


@pytest.mark.parametrize("name", SAMPLES)
def test_only_the_conversation_is_read_however_the_file_was_saved(tmp_path, name):
    clean = write(tmp_path / "clean", SAMPLES[name])
    assert detect(clean) == name.partition("/")[0]
    assert said(read(clean)) == EXCHANGE
    assert appends(clean, detect(clean)) == (name in LOGS or name.startswith("aider"))
    for way, save in SAVED_AS.items():
        assert read(write(tmp_path / way, save(SAMPLES[name]))) == read(clean), way
    assert not appends(tmp_path / "zstd", detect(clean))


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_log_cut_anywhere_and_resumed_reads_like_the_whole(tmp_path, name, encoding):
    data, format = SAMPLES[name].encode(encoding), name.partition("/")[0]
    whole = read(write(tmp_path / "log", data))
    replayed = name in ("gemini/log.jsonl", "copilot/patches.jsonl")
    for cut in range(0, len(data), 37):
        first = Reading(write(tmp_path / "log", data[:cut]), format)
        if not detect(tmp_path / "log"):
            continue
        early = list(first)
        second = Reading(write(tmp_path / "log", data), format, resume=first.resume)
        assert (list(second) if replayed else early + list(second)) == whole
        assert first.bad_lines == second.bad_lines == 0
        assert "pnpm" not in first.resume


@pytest.mark.parametrize("name", LOGS)
def test_bad_lines_are_counted_and_skipped(tmp_path, name):
    first, rest = SAMPLES[name].split("\n", 1)
    path = write(tmp_path / "log", f'{{"cut": "of\n{first}\n\n{"[" * 100_000}\n{rest}')
    reading = Reading(path, detect(path))
    assert said(reading) == EXCHANGE
    assert reading.bad_lines == 2


@pytest.mark.parametrize("name", [name for name in SAMPLES if name.endswith(".md")])
def test_markdown_may_gain_or_lose_trailing_spaces(tmp_path, name):
    for content in (SAMPLES[name].replace("\n", " \n"), SAMPLES[name].replace("  \n", "\n")):
        assert said(read(write(tmp_path / "file", content))) == EXCHANGE


def test_resuming_reads_only_the_new_bytes(tmp_path):
    old = jsonl(claude("user", "first"))
    first = Reading(write(tmp_path / "log", old), "claude-code")
    list(first)
    write(tmp_path / "log", "x\n" * (len(old) // 2) + "\n" * (len(old) % 2) + jsonl(claude("user", "second", 2)))
    second = Reading(tmp_path / "log", "claude-code", resume=first.resume)
    assert said(second) == [("human", "second")]
    assert (second.bad_lines, second.sessions) == (0, ["s1"])


@pytest.mark.parametrize(
    "content",
    [
        "",
        "# Notes\n\n#### A heading\n\n> A quotation\n",
        "# Formats\n```json\n" + SAMPLES["claude-code/log.jsonl"] + "```\n",
        "Its history opens with:\n\n# aider chat started at 2026-03-01 10:00:00\n",
        document({"name": "package", "messages": ["hello"], "requests": [], "mapping": {"a": "b"}}),
        document([{"role": "user", "name": "Tester"}]),
        jsonl({"type": "user", "message": "logged in", "timestamp": 1}, {"id": 1, "timestamp": 2}),
        b"\x89PNG\r\n\x1a\n\0\0",
        b"SQLite format 3\0" + bytes(200),
        zipped({"word/document.xml": "<a/>"}),
    ],
    ids=range(10),
)
def test_ordinary_files_are_not_transcripts(tmp_path, content):
    assert detect(write(tmp_path / "file", content)) is None


def test_a_first_line_longer_than_the_head_is_still_detected(tmp_path):
    image = {"type": "image", "source": {"data": "A" * 2 * transcript.HEAD_BYTES}}
    assert said(read(write(tmp_path / "log", jsonl(claude("user", [text(ASKED), image]))))) == [("human", ASKED)]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ('Before <compound-memory-pack id="1">fact</compound-memory-pack>after', ["Before after"]),
        ("<compound-memory-pack>a</compound-memory-pack>\n<compound-memory-pack>b</compound-memory-pack>", []),
        ("Mine <compound-memory-pack id=1>cut short", ["Mine"]),
        ("a\0b \ud800 c\u2028d", ["ab \ufffd c\u2028d"]),
        ("<system-reminder " * 50_000, [("<system-reminder " * 50_000).strip()]),
    ],
    ids=range(5),
)
def test_text_is_cleaned(tmp_path, typed, kept):
    path = write(tmp_path / "log", json.dumps(claude("user", typed)))
    assert [message.text for message in read(path)] == kept


def test_an_export_zip_is_read_across_its_numbered_files(tmp_path):
    members = {f"export/conversations-00{n}.json": document([chatgpt(f"c{n}")]) for n in (1, 0)}
    reading = Reading(write(tmp_path / "export", zipped(members | {"user.json": "{}"})), "chatgpt")
    assert detect(tmp_path / "export") == "chatgpt"
    assert len({message.key for message in reading}) == 4
    assert reading.sessions == ["c0", "c1"]


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(transcript, "MAX_LINE_BYTES", 1000)
    monkeypatch.setattr(transcript, "MAX_DOCUMENT_BYTES", 5000)
    monkeypatch.setattr(transcript, "FREE_EXPANSION_BYTES", 5000)
    path = tmp_path / "file"
    reading = Reading(write(path, jsonl(claude("user", "x" * 3000), claude("user", ASKED))), "claude-code")
    assert (said(reading), reading.bad_lines) == ([("human", ASKED)], 1)
    assert len(read(write(path, document([chatgpt(str(n)) for n in range(50)])))) == 100
    assert refusal(write(path, document(chatgpt("x" * 6000))), "chatgpt") == "TRANSCRIPT_TOO_LARGE"
    assert refusal(write(path, SAMPLES["aider/history.md"] * 50), "aider") == "TRANSCRIPT_TOO_LARGE"
    assert refusal(write(path, zipped({"conversations.json": " " * 10**6})), "chatgpt") == "TRANSCRIPT_TOO_LARGE"
    undeclared = zstandard.ZstdCompressor(write_content_size=False).compress(b" " * 10**6)
    assert refusal(write(path, undeclared), "codex") == "TRANSCRIPT_TOO_LARGE"
    assert refusal(write(path, "\n" * (transcript.MAX_UNREADABLE_RUN + 1)), "codex") == "TRANSCRIPT_UNREADABLE"


def test_nesting_up_to_the_limit_is_read(tmp_path):
    nested = json.loads("[" * (transcript.MAX_NESTING - 1) + "]" * (transcript.MAX_NESTING - 1))
    assert said(read(write(tmp_path / "log", jsonl(claude("user", ASKED, extra=nested))))) == [("human", ASKED)]


def test_clear_refusals(tmp_path):
    assert refusal(tmp_path / "missing", "codex") == "TRANSCRIPT_UNREADABLE"
    assert refusal(write(tmp_path / "cut", document([chatgpt()])[:-2]), "chatgpt") == "TRANSCRIPT_UNREADABLE"
    assert refusal(write(tmp_path / "deep", '{"a":' * 10**5), "chatgpt") == "TRANSCRIPT_UNREADABLE"
    assert refusal(tmp_path / "cut", "fax") == "TRANSCRIPT_FORMAT_UNKNOWN"
    newer = SAMPLES["aiwg/events.jsonl"].replace("1.2.0", "2.0.0")
    assert refusal(write(tmp_path / "newer", newer), "aiwg") == "TRANSCRIPT_VERSION_UNSUPPORTED"


def read_or_refuse(path, format):
    try:
        reading = Reading(path, detect(path) or format, within=[Path("/repo")])
        for message in reading:
            assert message.text.strip()
            assert b"\0" not in f"{message.text}{message.session}{message.cwd}{message.at}".encode()
        list(Reading(path, format, resume=reading.resume))
    except CompoundMemoryError as error:
        assert error.code.startswith("TRANSCRIPT_")


@settings(max_examples=300)
@given(
    st.sampled_from(list(SAMPLES)),
    st.sampled_from(
        [str.encode, SAVED_AS["zstd"], SAVED_AS["utf-16"], lambda content: zipped({"conversations.json": content})]
    ),
    st.data(),
)
def test_mangled_bytes_raise_only_our_errors(tmp_path_factory, name, save, data):
    content = bytearray(save(SAMPLES[name]))
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        noise = data.draw(st.binary(max_size=4))
        content[start : start + data.draw(st.sampled_from([len(noise), 40]))] = noise
    read_or_refuse(write(tmp_path_factory.getbasetemp() / "mangled", bytes(content)), name.partition("/")[0])


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.endswith(".md")])
def test_any_field_may_hold_the_wrong_type(tmp_path, name):
    values = [json.loads(part) for part in (SAMPLES[name].splitlines() if name in LOGS else [SAMPLES[name]])]
    for parent, key in list(places(values)):
        original = parent[key]
        for parent[key] in (None, 1e300, "/\ud800\0", [[]], {"": {}}):
            path = write(tmp_path / "file", "".join(json.dumps(value) + "\n" for value in values))
            read_or_refuse(path, name.partition("/")[0])
        parent[key] = original
