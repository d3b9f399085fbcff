"""A model's claim is never cut, and never loses to a piece of the chat."""

from stand_ins import StandIn
from support import claude_lines

LONG = "Flush the cache " + "and wait a little " * 30 + "but never in production."


def distil(project, name, said, *claims):
    path = project.root.parent / f"{name}.jsonl"
    path.write_text(claude_lines([said], session=name))
    project.apply("sessions", "sync", path)
    StandIn().answer("", {"claims": list(claims)})
    project.json("candidates", "extract", "--with", "claude")


def test_a_long_claim_waits_whole_for_a_rewording(project):
    distil(project, "a", "hm, flush the cache?", {"assertion": LONG, "quote": "flush the cache"})
    assert [(item["assertion"], item["needsRewording"]) for item in project.candidates()] == [(LONG, True)]
    for to in ("line", "wiki", "self"):
        assert project.error("candidates", "accept", project.key_of("Flush"), "--to", to) == "TOO_LONG"
    project.json("candidates", "edit", project.key_of("Flush"), "Flush the cache, but never in production.")
    project.apply("candidates", "accept", project.key_of("Flush"), "--to", "line")


def test_a_claim_that_an_earlier_release_cut_waits_too(project):
    assert project.error("candidates", "accept", project.propose(LONG[:499] + "…"), "--to", "line") == "TOO_LONG"


def test_a_whole_sentence_leads_the_fragment_that_the_model_knew_it_as(project):
    whole = "Workers hang unless the pool is closed before the fork."
    known = {"assertion": whole, "known": "k1"}
    distil(project, "a", "Fix: close the pool before the", known | {"quote": "close the pool before"})
    distil(project, "b", "why is the pool open at the fork again?", known | {"quote": "the pool open at the fork"})
    texts = {item["candidateId"]: item["assertion"] for item in project.candidates()}
    (row,) = project.json("review")["items"]
    assert (texts[row["candidateId"]], len(texts), row["independentSources"]) == (whole, 2, 2)
