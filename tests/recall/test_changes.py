"""A change costs the index in proportion, and leaves it as if it had been built afresh."""

import os

import pytest
from support import Project, claude_lines

from compound_memory.core.index import claims_update, workers

FACTS = [f"The {chr(97 + n // 26)}{chr(97 + n % 26)}ox worker retries jobs {n + 2} times." for n in range(120)]
RIVAL = "The aaox worker retries jobs 900 times."


@pytest.fixture
def loaded(monkeypatch):
    """The facts that were read for the index."""
    refs, real = [], claims_update.load_fact
    monkeypatch.setattr(claims_update, "load_fact", lambda snapshot, ref: refs.append(ref) or real(snapshot, ref))
    return refs


@pytest.fixture
def full(project):
    project.apply("line", "add", "--from", project.write("../facts.txt", "\n".join(FACTS)))
    project.commit()
    project.pack("worker")
    return project


def served(project, task="aaox"):
    return {item["text"]: item["marks"] for item in project.json("context", task)["items"]}


def test_a_writer_indexes_only_the_fact_and_its_rival(full, loaded):
    handle = full.add(RIVAL)
    assert len(loaded) == 2 and handle in loaded
    assert served(full) == {FACTS[0]: ["disputed"], RIVAL: ["disputed"]} and len(loaded) == 2
    pack = full.pack("aaox worker")
    for file in full.private.glob("index-*"):
        file.unlink()
    assert full.pack("aaox worker") == pack
    full.apply("line", "retire", handle)
    assert served(full) == {FACTS[0]: []}


def test_a_known_branch_and_a_new_worktree_index_nothing(full, loaded, tmp_path):
    full.git("switch", "-qc", "other")
    full.add(RIVAL)
    full.commit()
    loaded.clear()
    full.git("switch", "-q", "main")
    assert list(served(full)) == [FACTS[0]]
    full.git("worktree", "add", "-q", tmp_path / "tree", "other")
    assert RIVAL in served(Project(tmp_path / "tree", git=False, use=False)) and loaded == []


def test_a_pull_indexes_what_it_brought_and_old_states_do_not_pile_up(full, loaded, tmp_path):
    teammate = full.copy(tmp_path / "teammate")
    teammate.add("Invoices are rounded half to even.")
    teammate.commit()
    full.git("pull", "-q", "--ff-only", teammate.root)
    loaded.clear()
    assert served(full, "invoices") and len(loaded) == 1
    for number in range(6):
        full.add(f"Ledger{number} closes early.")
    assert len(list(full.private.glob("index-claims-*"))) == 5


@pytest.mark.parametrize("damage", [b"", b"not a database" * 99])
def test_a_damaged_index_of_claims_is_built_again(full, damage):
    for pattern in ("index-claims-*", "index-signpost-*"):
        for file in full.private.glob(pattern):
            file.write_bytes(damage)
        assert list(served(full)) == [FACTS[0]]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="workers are forked")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_workers_give_the_same_index_and_what_they_drop_is_read_here(memory, monkeypatch):
    for number in range(12):
        memory.page(f"p{number}.md", f"# Lane {number}\n\nThe ferry{number} leaves from lane {number}.\n")
    alone = memory.pack("ferry lane")["id"]
    memory.paths.index.unlink()
    monkeypatch.setattr(workers, "_cores", lambda: 3)
    monkeypatch.setattr(workers, "LEAST_EACH", 2)
    assert memory.pack("ferry lane")["id"] == alone

    here = os.getpid()
    done = dict(
        workers.each_of("abcdef", lambda name: os._exit(1) if name == "d" and os.getpid() != here else os.getpid())
    )
    assert sorted(done) == list("abcdef") and [name for name in done if done[name] == here] == ["d"]


def test_an_exact_hit_in_evidence_goes_before_weak_curated_ones(project):
    project.add("Uploads retry three times.")
    project.apply("sessions", "sync", project.write("s.jsonl", claude_lines(["uploads hit error zebra42 again"])))

    def classes():
        results = project.json("search", "uploads zebra42")["results"]
        assert [result["score"] for result in results] == sorted((result["score"] for result in results), reverse=True)
        return [result["trustClass"] for result in results]

    assert (classes()[0], classes()[-1]) == ("evidence", "curated")
    project.add("Uploads that end in zebra42 are dropped.")
    assert classes()[:2] == ["curated", "evidence"]
