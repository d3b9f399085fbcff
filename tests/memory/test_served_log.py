import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from compound_memory.core.store import served_totals
from compound_memory.core.store.digests import digest
from compound_memory.core.store.served import SERVINGS, served_packs
from compound_memory.core.store.served_totals import ServedLog, prune
from compound_memory.core.store.serving import keep_pack

ITEMS = [{"locator": "line-memory:lm_a", "digest": digest("a")}]
LATER = "2026-04-01T00:00:00.000Z"


@pytest.fixture
def small_bounds(monkeypatch):
    for name, value in (("MAX_PACKS", 10), ("KEPT_PACKS", 5), ("MAX_LOG_BYTES", 1500)):
        monkeypatch.setattr(served_totals, name, value)


def serve(paths, number, day=1):
    assert keep_pack(paths, digest(str(number)), ITEMS, f"2026-03-{day:02}T10:00:00.000Z", session="s1")


def test_every_serving_counts_though_many_serve_at_once(project):
    paths = project.workspace.paths
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: serve(paths, number % 3), range(200)))
    assert len(served_packs(paths)) == 3 and ServedLog(paths).served["line-memory:lm_a"][0] == 200


def test_serving_bounds_the_log_and_keeps_the_totals(project, small_bounds):
    paths = project.workspace.paths
    for number in range(84):
        serve(paths, number, day=1 + number // 3)
    log = ServedLog(paths)
    assert len(served_packs(paths)) <= 13 and len(log.recent) < 15
    assert log.served == {"line-memory:lm_a": (84, "2026-03-28T10:00:00.000Z")}


def test_a_pack_that_an_output_was_made_from_stays_on_any_branch(project, small_bounds):
    project.add("Builds run on ARM.")
    project.commit()
    project.git("checkout", "-qb", "plan")
    pack = project.json("context", "builds")["id"]
    project.apply("capture-output", project.write("plan.md", "# Plan\n"), "--context-pack-id", pack)
    project.commit()
    project.git("checkout", "-q", "main")
    for number in range(20):
        serve(project.workspace.paths, number, day=1 + number)
    kept = [one["id"] for one in served_packs(project.workspace.paths)]
    assert pack in kept and digest("0") not in kept


def test_packs_of_the_first_release_count_once_even_if_pruning_is_cut_short(project, small_bounds, monkeypatch):
    paths = project.workspace.paths
    for folder in (paths.packs, paths.private / SERVINGS):
        folder.mkdir()
    for number in range(20):
        pack = {
            "schemaVersion": "compound-memory.served-pack.v1",
            "id": str(number),
            "servedAt": "2026",
            "items": ITEMS,
        }
        (paths.packs / f"{number}.json").write_text(json.dumps(pack))
    unlink = Path.unlink

    def refuse_packs(path, **options):
        if path.parent == paths.packs:
            raise PermissionError
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse_packs)
        prune(paths, LATER)
    assert ServedLog(paths).served["line-memory:lm_a"][0] == 20
    prune(paths, LATER)
    assert ServedLog(paths).served["line-memory:lm_a"][0] == 20 and len(served_packs(paths)) == 5
