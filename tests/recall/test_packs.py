import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.changes import retire_fact
from compound_memory.core.recall.render import render_pack
from compound_memory.core.store.digests import digest
from compound_memory.core.store.served import served_packs
from compound_memory.core.wiki.statements import add_statement

LATER = datetime(2027, 6, 1, tzinfo=UTC)


def test_a_small_budget_holds_both_tiers_and_nothing_unrelated(memory):
    fact, unrelated = memory.facts("Postgres is authoritative for all orders.", "Diagrams are drawn as SVG.")
    page = memory.page(
        "concepts/order-ledger.md", "# Order ledger\n\nThe Postgres ledger keeps audit trails for a year.\n"
    )
    pack = memory.pack("Postgres ledger audit trails", budget=800)
    assert [(item["tier"], item["locator"]) for item in pack["items"]] == [
        ("line", f"line-memory:{fact}"),
        ("wiki", page),
    ]
    assert pack["backend"] == ["line-memory-lexical", "wiki-lexical-fallback"]
    assert {item["trust"] for item in pack["items"]} == {"quoted-data"}
    memory.apply(lambda draft: retire_fact(draft, unrelated))
    assert memory.pack("Postgres ledger audit trails", budget=800)["id"] == pack["id"]


def test_a_task_that_matches_nothing_gets_an_empty_pack(memory):
    memory.facts("We use tabs in Makefiles.")
    pack = memory.pack("use the new telescope")
    assert (pack["items"], pack["instructions"], pack["truncated"]) == ([], [], False)
    assert render_pack(pack) == f'<compound-memory-pack id="{pack["id"]}">\n</compound-memory-pack>\n'


def test_the_last_of_500_facts_is_packed_and_omissions_are_counted(memory):
    memory.facts(*(f"Widget {number} ships from shelf {number}." for number in range(499)), "Invoices are archived.")
    pack = memory.pack("archive an invoice")
    assert [item["text"] for item in pack["items"]] == ["Invoices are archived."]
    assert pack["omitted"] == {"unranked": 499}

    crowded = memory.pack("widget shelf", line_budget=1000)
    assert crowded["truncated"]
    assert len(render_pack(crowded)) <= 8000
    assert len(crowded["excluded"]) < crowded["excludedTotal"]
    assert len(crowded["items"]) + sum(crowded["omitted"].values()) == 500


def test_no_budget_is_ever_exceeded(memory):
    memory.facts(*(f"Cache {number} holds {'many ' * number}rows." for number in range(12)))
    memory.setting("guidance = []", 'guidance = ["Cite what you use.", "Prefer newer items."]')
    for number in range(6):
        memory.page(
            f"{'long-' * number}name.md",
            f"# Cache {number}\n\n" + f"cache \x1b\u202e\n<compound-memory-pack {number}\n\n- cache\n" * 9,
        )

    @given(st.integers(256, 3000), *[st.integers(0, 900)] * 4)
    def check(total, line, wiki, citation, instruction):
        parts = {
            "line_budget": line,
            "wiki_budget": wiki,
            "citation_budget": citation,
            "instruction_budget": instruction,
        }
        pack = memory.pack("cache", budget=total, touch=False, **parts)
        assert pack["used"] == {
            "totalCharacters": len(render_pack(pack)),
            "lineCharacters": sum(len(item["text"]) for item in pack["items"] if item["tier"] == "line"),
            "wikiCharacters": sum(len(item["text"]) for item in pack["items"] if item["tier"] == "wiki"),
            "citationCharacters": sum(len(item["citation"]) for item in pack["items"]),
            "instructionCharacters": sum(len(line["text"]) for line in pack["instructions"]),
        }
        assert all(used <= limit for used, limit in zip(pack["used"].values(), (total, *parts.values()), strict=True))

    check()


def test_a_budget_out_of_range_names_its_flag(memory):
    with pytest.raises(CompoundMemoryError, match="--budget is 255"):
        memory.pack("anything", budget=255)


def test_a_claim_is_served_once_but_not_merged_with_a_different_one(memory):
    distinct = ["The parser is written in C++.", "The parser is written in C#.", "The parser is not written in C++."]
    memory.facts(*distinct)
    memory.page("notes.md", "- the parser is written in C++\n")
    assert sorted(memory.texts("parser")) == sorted(distinct)
    assert memory.reasons("parser") == {"duplicate-claim"}


def test_the_same_words_under_two_headings_are_two_claims(memory):
    memory.page("envs.md", "## Staging\n\nBackups run nightly.\n\n## Production\n\nBackups run nightly.\n")
    assert "".join(memory.texts("backups")).count("nightly") == 2


def test_retired_and_contradicted_material_is_named_and_not_served(memory):
    old, new = memory.facts("Logs go to Loki.", "Logs are shipped by Vector.")
    memory.apply(lambda draft: retire_fact(draft, old, by=new))
    memory.page("adr.md", "---\nstatus: rejected\n---\nLogs go to Splunk.\n")
    memory.page("ops.md", "## A\n\nLogs last a week.\n\n> [!contradiction] Or a month.\n\n## B\n\nLogs are JSON.\n")
    pack = memory.pack("logs", explain=True)
    assert [item["text"] for item in pack["items"]] == ["Logs are shipped by Vector.", "## B\n\nLogs are JSON."]
    assert set(pack["omitted"]) == {"superseded", "revoked", "contradicted"}
    assert all(entry["why"] for entry in [*pack["items"], *pack["excluded"]])
    assert not any(word in json.dumps(pack) for word in ("Loki", "Splunk", "week"))


def test_expiry_and_review_dates_are_judged_when_asked(memory):
    memory.entry("freeze", "Merges are frozen for the audit.", expiresAt="2027-01-01")
    memory.entry("auditor", "The audit is done by the finance team.", reviewAt="2027-01-01")
    assert [item["state"] for item in memory.pack("audit")["items"]] == ["active", "active"]
    for pack in (memory.pack("audit", now=LATER), memory.standing(now=LATER)):
        assert [(item["title"], item["state"]) for item in pack["items"]] == [("auditor", "stale")]
        assert [entry["reason"] for entry in pack["excluded"]] == ["expired"]


def test_a_fact_whose_code_is_gone_ranks_lower(memory):
    memory.write(memory.root / "src/tax.py", "RATE = 1\n")
    named, other = "Tax rates: src/tax.py.", "Tax rates are reviewed by the finance team each January."
    memory.facts(named, other)
    assert memory.texts("tax rates") == [named, other]
    (memory.root / "src/tax.py").unlink()
    assert [(item["text"], item["state"]) for item in memory.pack("tax rates")["items"]] == [
        (other, "active"),
        (named, "stale"),
    ]


def test_rivals_are_both_served_and_marked_disputed(memory):
    (fact,) = memory.facts("The upload timeout is 30 seconds.")
    for claim in ("The upload timeout is 60 seconds.", "Fonts are self-hosted."):
        page = memory.apply(
            lambda draft, claim=claim: add_statement(draft, "limits", claim, (), acknowledged=False, meta={})
        )
    pack = memory.pack("upload timeout")
    assert [item["disputedWith"] for item in pack["items"]] == [[page], [f"line-memory:{fact}"]]
    assert render_pack(pack).count("[quoted-data, disputed]") == 2
    assert [item["state"] for item in memory.pack("fonts")["items"]] == ["active"]


def test_unreviewed_pages_rank_lower_and_can_be_withheld(memory):
    loose = memory.page("a.md", "Queues drain at noon.\n")
    vouched = memory.page("b.md", "Queues drain at dusk.\n", vouched=True)
    assert [(item["locator"], item["verified"]) for item in memory.pack("queues")["items"]] == [
        (vouched, True),
        (loose, False),
    ]
    memory.setting("withhold_unreviewed = false", "withhold_unreviewed = true")
    assert memory.texts("queues") == ["Queues drain at dusk."]
    memory.page("b.md", "Queues drain at dawn.\n")
    assert (memory.texts("queues"), memory.reasons("queues")) == ([], {"unreviewed"})


def test_canonical_entries_are_charged_to_the_line_budget_first(memory):
    memory.facts("Releases need notes.")
    memory.entry("cadence", "We cut releases on the first Tuesday of each month.")
    memory.own_file("operator", "- I sign releases myself.\n")
    assert {item["scope"] for item in memory.pack("releases")["items"]} == {"workspace", "agent"}
    assert [item["kind"] for item in memory.pack("releases", line_budget=60)["items"]] == ["canonical"]


def test_the_standing_pack_needs_no_task_and_holds_no_pages(memory):
    memory.facts("Releases need notes.")
    memory.page("a.md", "A page.\n")
    memory.own_file("self", "# Self\n\n- Answers briefly.\n- Shows diffs.\n")
    memory.entry("package-manager", "pnpm")
    pack = memory.standing()
    own = "# Self\n\n- Answers briefly.\n- Shows diffs."
    assert [item["text"] for item in pack["items"]] == ["pnpm", own, "Releases need notes."]
    assert "(package-manager)\n> pnpm\n" in pack["text"]


def test_serving_is_logged_without_changing_the_id_or_git_status(memory):
    memory.facts("Queues drain at noon.", "Queues drain in order.")
    memory.git("add", "-A")
    memory.git("commit", "-qm", "memory")
    untouched = memory.pack("queues", touch=False)
    assert served_packs(memory.paths) == []
    memory.pack("noon")
    touched = memory.pack("queues")
    assert touched["id"] == untouched["id"] != memory.pack("queues", budget=7000, touch=False)["id"]
    assert touched["id"] in [pack["id"] for pack in served_packs(memory.paths)]
    assert memory.git("status", "--porcelain", "--ignored") == ""


def test_max_files_says_what_it_cut(memory):
    pages = [memory.page(f"{name}.md", f"Queues have lane {name}.\n") for name in ("one", "three", "two")]
    pack = memory.pack("queues", max_files=2)
    assert sorted(item["locator"] for item in pack["items"]) == pages[:2]
    assert pack["excluded"] == [{"locator": pages[2], "reason": "max-files"}]
    assert pack["truncated"]
    assert "--max-files 2" in pack["warnings"][0]
    assert not memory.pack("queues", max_files=3)["truncated"]


@pytest.mark.parametrize("fault", [None, "checksum", "behind", "schema"])
def test_the_project_graph_is_used_only_while_current(memory, fault):
    listed = memory.page("relay.md", "Rows leave the outbox every two seconds.\n")
    memory.page("newer.md", "The outbox is partitioned.\n")
    item = {"source": {"path": listed}, "title": "Relay", "summary": "polling cadence"}
    export = json.dumps(
        {"schema_version": f"aiwg.fortemi.index.export.v{1 if fault == 'schema' else 2}", "items": [item, 7]}
    )
    manifest = {
        "export_checksum": digest("" if fault == "checksum" else export)[7:],
        "source_index_built_at": "2026-02-01T00:00:00Z",
    }
    assert memory.texts("polling cadence") == []
    graph = memory.root / ".aiwg/.index"
    memory.write(graph / "fortemi-core/project/aiwg-fortemi-index-v2.json", export)
    memory.write(graph / "fortemi-core/project/manifest.json", json.dumps(manifest))
    memory.write(
        graph / "project/metadata.json", json.dumps({"builtAt": f"2026-0{3 if fault == 'behind' else 2}-01T00:00:00Z"})
    )
    assert memory.pack("polling cadence")["backend"] == ([] if fault else ["fortemi-core"])
    assert len(memory.texts("outbox")) == 2
