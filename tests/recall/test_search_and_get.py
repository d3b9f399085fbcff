import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.sync import plan_sync
from compound_memory.core.facts.changes import retire_fact
from compound_memory.core.outputs.capture import Capture, plan_capture

SESSIONS = Path(__file__).parent / "three_sessions"


def sync(memory, *files):
    memory.apply(lambda draft: plan_sync(draft, files, lambda *_: {}))


def refusal(call, *arguments, **options):
    with pytest.raises(CompoundMemoryError) as raised:
        call(*arguments, **options)
    return raised.value.code


def test_curated_memory_ranks_above_evidence_and_every_result_opens(memory):
    sync(memory, SESSIONS / "3-jobs.jsonl")
    memory.facts("The sessions cache, and nothing else that matters, lives in Redis.")
    memory.entry("cache", "Redis 7")
    memory.own_file("operator", "I know Redis well.\n")
    memory.page("cache.md", "Redis runs without persistence.\n")
    memory.write(memory.root / "package.json", json.dumps({"name": "shop", "dependencies": {"redis": "^4"}}))
    results = memory.search("redis")["results"]
    assert {result["kind"] for result in results[:4]} == {"fact", "canonical", "agent-memory", "page"}
    assert {(result["kind"], result["trustClass"]) for result in results[4:]} == {
        ("episode", "evidence"),
        ("profile", "projection"),
    }
    assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)
    for result in results:
        fetched = memory.get(result["sourceRef"], line=result["line"])
        assert result["snippet"] in fetched["content"]
        assert all(fetched[key] == result[key] for key in ("trustClass", "scope", "provenance", "state"))

    cut = memory.search("redis", limit=2)
    assert (cut["results"], cut["total"]) == (results[:2], len(results))
    assert [result["kind"] for result in memory.search("redis", trust_class="projection")["results"]] == ["profile"]


def test_evidence_is_never_packed_and_a_pack_does_not_index_it(memory):
    sync(memory, SESSIONS / "2-payments.jsonl")
    assert memory.texts("WeasyPrint") == []
    assert not any(b"weasyprint" in file.read_bytes().lower() for file in memory.paths.private.glob("index-*"))
    assert [result["kind"] for result in memory.search("WeasyPrint")["results"]] == ["episode"]


def test_a_task_stated_in_a_later_session_becomes_a_work_item(memory, tmp_path):
    assert memory.search("wishlist")["results"] == []
    said = "The wishlist is popular. Please add paging to the wishlist page.\n```\nadd wishlist --in-code-block\n```"
    record = {"type": "user", "uuid": "1", "sessionId": "s", "message": {"role": "user", "content": said}}
    memory.write(tmp_path / "later.jsonl", json.dumps(record) + "\n")
    sync(memory, tmp_path / "later.jsonl")
    (item,) = [result for result in memory.search("wishlist")["results"] if result["kind"] == "work-item"]
    assert memory.get(item["sourceRef"])["content"] == "Please add paging to the wishlist page."


def test_a_brief_is_found_only_while_it_is_what_was_registered(memory):
    memory.facts("Gears are indexed.")
    report = memory.root / "out/report.md"
    memory.write(report, "Derailleurs are back in stock.\n")
    capture = Capture(path=report, pack_id=memory.pack("gears")["id"])
    memory.apply(lambda draft: plan_capture(draft, capture))
    (brief,) = memory.search("derailleur")["results"]
    assert (brief["trustClass"], memory.get(brief["sourceRef"])["content"]) == ("evidence", report.read_text())
    assert memory.texts("derailleur") == []
    memory.write(report, "Derailleurs are sold out.\n")
    assert memory.search("derailleur")["results"] == []
    assert refusal(memory.get, brief["sourceRef"]) == "NOT_FOUND"


def test_get_reads_the_owner_and_pages_through_exact_text(memory):
    memory.page("long.md", "Spokes.\n")
    ref = memory.search("spokes")["results"][0]["sourceRef"]
    text = "# Spokes\n\n" + "Tension them  evenly.\n" * 50
    memory.page("long.md", text)
    first = memory.get(ref, max_characters=700)
    rest = memory.get(ref, offset=first["nextOffset"])
    assert (first["truncated"], rest["truncated"], len(first["content"])) == (True, False, 700)
    assert first["content"] + rest["content"] == text


def test_get_takes_a_short_citation_and_refuses_what_is_retired_or_expired(memory):
    (handle,) = memory.facts("Chains are waxed.")
    memory.entry("lube", "Chains get wax.", expiresAt="2027-01-01")
    entry, fact = memory.pack("chains")["items"]
    assert [memory.get(item["citation"])["content"] for item in (entry, fact)] == [entry["text"], fact["text"]]
    memory.apply(lambda draft: retire_fact(draft, handle))
    assert refusal(memory.get, fact["sourceRef"]) == "WITHHELD"
    assert refusal(memory.get, entry["sourceRef"], now=datetime(2028, 1, 1, tzinfo=UTC)) == "WITHHELD"
    assert [result["kind"] for result in memory.search("chains")["results"]] == ["canonical"]


def test_get_takes_nothing_but_a_handle(memory):
    page = memory.page("a.md", "Spokes.\n")
    ref = memory.search("spokes")["results"][0]["sourceRef"]
    paths = [page, str(memory.root / page), "../a.md", "wiki:a.md", "wiki:../a", "C:\\a.md", "agent-memory:../self"]
    for wrong in [*paths, "https://example.com/a", f"{ref}?all=1", f"{ref}\n", "candidate:abc", "wiki:", ""]:
        assert refusal(memory.get, wrong) == "INVALID_REF", wrong
    for missing in (
        "wiki:zz",
        "line-memory:lm_0",
        "canonical:0",
        "agent-memory:self",
        "brief:0",
        "episode:0-0",
        "profile:x",
    ):
        assert refusal(memory.get, missing) == "NOT_FOUND", missing


def test_comments_and_rules_are_not_served(memory):
    memory.page(
        "tools.md", "# Using C#\n\nTools are scripts.\n\n<!-- a private\n\naside -->\n\n---\n\nTools are signed.\n"
    )
    (item,) = memory.pack("tools")["items"]
    assert (item["title"], item["lines"]) == ("Using C#", [1, 11])
    assert item["text"].split() == ["#", "Using", "C#", "Tools", "are", "scripts.", "Tools", "are", "signed."]
    assert memory.get(memory.search("tools")["results"][0]["sourceRef"])["content"].strip() == item["text"]
    assert not memory.search("aside")["results"]
