import random
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime

import pytest

from compound_memory.core.index import database, indexing
from compound_memory.core.recall.context import build_pack
from compound_memory.core.store.paths import locate

ASK = """
import sys
from datetime import UTC, datetime
from pathlib import Path
from compound_memory.core.recall.context import build_pack
from compound_memory.core.recall.search import search
from compound_memory.core.store.paths import locate
place = locate(Path(sys.argv[1])), Path(sys.argv[2])
print(build_pack(*place, "lane 7", now=datetime.now(UTC))["id"], search(*place, "lane", now=datetime.now(UTC))["total"])
print(*sorted({"pydantic", "chardet", "markdown_it", "yaml", "rapidfuzz", "rich", "dataclasses"} & set(sys.modules)))
"""


def ask_in_a_process(memory):
    command = [sys.executable, "-c", ASK, memory.root, memory.home]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def fill(memory, count=20):
    for number in range(count):
        memory.page(f"lanes/{number}.md", f"# Lane {number}\n\nLane {number} is swept on day {number}.\n")


@pytest.fixture
def indexed(monkeypatch):
    """The locators of the documents indexed so far."""
    locators, rows_of = [], indexing.rows_of

    def recording(document, analyzer):
        locators.append(document.locator)
        return rows_of(document, analyzer)

    monkeypatch.setattr(indexing, "rows_of", recording)
    return locators


def test_only_what_changed_is_indexed_again(memory, indexed):
    fill(memory)
    memory.facts("Lanes are numbered.")
    memory.pack("lane")
    indexed.clear()
    edited = memory.page("lanes/3.md", "# Lane 3\n\nLane 3 is mopped on day 3.\n")
    (memory.paths.wiki / "lanes/4.md").unlink()
    (added,) = memory.facts("Brooms are shared.")
    assert memory.texts("mopped") == ["# Lane 3\n\nLane 3 is mopped on day 3."]
    assert memory.texts("4") == []
    assert indexed == [f"line-memory:{added}", edited]


def test_the_index_history_does_not_change_a_pack(memory, monkeypatch):
    monkeypatch.setattr(indexing, "BATCH_CHARACTERS", 500)
    fill(memory, 50)
    first = memory.pack("swept")["id"]
    fill(memory, 25)
    assert memory.pack("swept")["id"] == first


@pytest.mark.parametrize("damage", ["garbage", "cut", "middle", "format", "table", "row"])
def test_a_corrupt_index_rebuilds_itself(memory, indexed, damage):
    fill(memory)
    expected, file = memory.pack("lane 7")["id"], memory.paths.index
    whole = file.read_bytes()
    statements = {
        "format": "PRAGMA user_version = 99",
        "table": "DROP TABLE notes",
        "row": "UPDATE documents SET about = 1",
    }
    if damage in statements:
        with closing(sqlite3.connect(file)) as db, db:
            db.execute(statements[damage])
    else:
        noise = random.Random(1).randbytes(len(whole))
        file.write_bytes({"garbage": noise, "cut": whole[:9000], "middle": whole[:8192] + noise[8192:]}[damage])
    assert memory.pack("lane 7")["id"] == expected
    indexed.clear()
    memory.pack("lane 7")
    assert indexed == []


def test_an_index_that_cannot_be_created_lives_in_memory(bare):
    fill(bare)
    bare.write(bare.paths.private.parent, "a file where the private folder should be")
    pack = bare.pack("7")
    assert [item["locator"] for item in pack["items"]] == [".aiwg/wiki/lanes/7.md"]
    assert not pack["recency"]["touched"]


@pytest.mark.parametrize(("lock", "reindexed"), [("IMMEDIATE", 1), ("EXCLUSIVE", 20)])
def test_an_index_that_cannot_be_written_is_brought_up_to_date_in_memory(memory, monkeypatch, indexed, lock, reindexed):
    fill(memory)
    memory.pack("lane")
    indexed.clear()
    memory.page("lanes/3.md", "Lane 3 is mopped.\n")
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with closing(sqlite3.connect(memory.paths.index, isolation_level=None)) as holder:
        holder.execute(f"BEGIN {lock}")
        assert memory.texts("mopped") == ["Lane 3 is mopped."]
    assert len(indexed) == reindexed


def test_eight_cold_processes_agree_and_the_next_loads_no_owner(bare):
    fill(bare, 50)
    answers = [process.communicate()[0] for process in [ask_in_a_process(bare) for _ in range(8)]]
    expected = f"{bare.pack('lane 7')['id']} 50"
    assert {answer.splitlines()[0] for answer in answers} == {expected}
    assert ask_in_a_process(bare).communicate()[0] == f"{expected}\n\n"


def test_pages_are_served_in_a_project_that_was_never_set_up(bare):
    fill(bare)
    before = bare.git("status", "--porcelain", "--ignored", "-uall")
    assert len(bare.texts("7")) == 1
    assert bare.git("status", "--porcelain", "--ignored", "-uall") == before
    assert [file.name for file in bare.paths.private.glob("index-*.sqlite*")] == [bare.paths.index.name]


def test_reading_leaves_nothing_in_a_folder_without_memory(tmp_path, home):
    assert build_pack(locate(tmp_path), home, "anything", now=datetime.now(UTC))["items"] == []
    assert list(tmp_path.iterdir()) == []
