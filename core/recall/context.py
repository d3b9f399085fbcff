"""Context packs: the memory that bears on a task, cited, quoted and within a budget."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.index.indexes import ask_curated
from compound_memory.core.index.tables import GUIDANCE, Tables
from compound_memory.core.recall.budget import budget_of, in_range
from compound_memory.core.recall.exclusions import exclusions
from compound_memory.core.recall.packing import Packer
from compound_memory.core.recall.query import Query
from compound_memory.core.recall.relevance import Selection
from compound_memory.core.recall.render import render_pack
from compound_memory.core.store.digests import digest, digest_json, timestamp
from compound_memory.core.store.paths import WIKI, Paths
from compound_memory.core.store.serving import keep_pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.recall.results import Budget, Pack

SCHEMA = "aiwg.compound-memory.context-pack.v1"
MAX_FILES = 1_000_000
WITHHELD_SECTIONS = 500


class Found:
    """All that a pack needs from the index."""

    def __init__(self, indexes: Mapping[str, Tables], selection: Selection) -> None:
        self.selection = selection
        guidance = json.loads(indexes["line"].note(GUIDANCE))
        self.guidance: list[tuple[str, str]] = [(locator, text) for locator, text, reason in guidance if not reason]
        self.refused: list[tuple[str, str]] = [(locator, reason) for locator, _, reason in guidance if reason]
        self.warnings = [problem for index in indexes.values() for problem in index.problems()]
        self.documents = sum(index.count("documents", [tier]) for tier, index in indexes.items())
        self.pages_cut: list[str] = []


def build_pack(
    paths: Paths,
    home: Path,
    task: str,
    *,
    now: datetime,
    budget: int | None = None,
    line_budget: int | None = None,
    wiki_budget: int | None = None,
    citation_budget: int | None = None,
    instruction_budget: int | None = None,
    max_files: int | None = None,
    files: Sequence[str] = (),
    touch: bool = True,
    explain: bool = False,
) -> Pack:
    """The pack for `task`. It writes nothing but the index and, with `touch`, the private log of served packs."""
    started = time.perf_counter()
    limits = budget_of(budget, line_budget, wiki_budget, citation_budget, instruction_budget)
    if max_files is not None:
        in_range("--max-files", max_files, 1, MAX_FILES)
    query, files = Query(task), [_in_project(paths.root, file) for file in files]
    # Several times as many sections as could fit, so that the budget and not this limit ends a pack.
    depth = {"line": max(60, limits["lineCharacters"] // 25), "wiki": max(32, limits["wikiCharacters"] // 125)}

    def find(indexes: Mapping[str, Tables]) -> Found:
        found = Found(indexes, Selection(paths.root, now))
        pages = indexes["wiki"].locators(f"{WIKI}/") if max_files else []
        found.pages_cut = pages[max_files:]
        found.selection.use_encoder(paths, home, indexes["line"], task)
        found.selection.gather(indexes, query, depth, pages[-len(found.pages_cut) - 1] if found.pages_cut else None)
        if files:
            from compound_memory.core.recall.scoped import by_files

            found.selection.put_first(indexes["line"], by_files(indexes["line"], files))
        for index in indexes.values():
            found.selection.gather_withheld(index, query, WITHHELD_SECTIONS)
        return found

    found = ask_curated(paths, home, now, find)
    if found.pages_cut:
        found.warnings.append(f"--max-files {max_files} left out {len(found.pages_cut)} pages. Raise it or drop it.")
    pack = _assemble(task, limits, found, explain=explain)
    pack["metrics"]["maxFiles"] = max_files
    return _serve(paths, pack, now, touch, started)


def _in_project(root: Path, file: str) -> str:
    """A file's path in the project. A relative one is from the current folder, unless only the top has it."""
    from compound_memory.core.recall.scoped import project_paths

    folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
    if not os.path.exists(folder / file) and os.path.exists(root / file):
        folder = root
    if not (found := project_paths(str(root), str(folder), [file])):
        raise CompoundMemoryError("OUTSIDE_PROJECT", f"{file[:200]} is not in the project. Give a file below {root}.")
    return found[0]


def _assemble(task: str, limits: Budget, found: Found, *, explain: bool) -> Pack:
    selection, packer = found.selection, Packer(limits)
    line, wiki = selection.hits.get("line", []), selection.hits.get("wiki", [])
    if line or wiki:
        packer.instruct(found.guidance)
    packer.fill(line, wiki)
    items = packer.items(explain=explain)

    unplaced = [
        *found.refused,
        *packer.instructions_left_out,
        *((locator, "max-files") for locator in found.pages_cut),
    ]
    left_out = [*selection.withheld, *packer.left_out, *((hit, "low-relevance") for hit in selection.weak)]
    report = exclusions(left_out, unplaced, explain=explain)
    task_digest = digest(task)
    served = [[i["locator"], i["digest"], i["text"], i["citation"], i["title"], i["marks"]] for i in items]
    pack: Pack = {
        "schemaVersion": SCHEMA,
        "id": digest_json([task_digest, limits, served, packer.instructions]),
        "taskDigest": task_digest,
        "backend": sorted({item["backend"] for item in items}),
        "budget": limits,
        "used": packer.used,
        "items": items,
        "instructions": packer.instructions,
        **report,
        "truncated": any(reason.endswith(("-budget", "max-files")) for reason in report["omitted"]),
        "warnings": found.warnings,
        "metrics": {
            "candidates": len(line) + len(wiki) + len(selection.weak),
            "selected": len(items),
            "documents": found.documents,
            "maxFiles": None,
            "elapsedMs": 0.0,
        },
        "inspection": "Read an item in full with `compound-memory get SOURCE_REF`; add --explain to see each reason.",
        "recency": {"touched": False, "entries": 0, "operationId": None},
    }
    if (unranked := found.documents - len(selection.ranked) - len(found.pages_cut)) > 0:
        pack["omitted"]["unranked"] = unranked
    pack["used"]["totalCharacters"] = len(render_pack(pack))
    return pack


def _serve(paths: Paths, pack: Pack, now: datetime, touch: bool, started: float) -> Pack:
    items = list({item["locator"]: item for item in pack["items"]}.values())
    if touch and paths.settings.exists() and keep_pack(paths, pack["id"], items, timestamp(now)):
        pack["recency"] = {"touched": True, "entries": len(items), "operationId": pack["id"]}
    pack["metrics"]["elapsedMs"] = round((time.perf_counter() - started) * 1000, 3)
    return pack
