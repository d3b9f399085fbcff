from contextlib import closing

from aiwg_files import CATALOG, candidate, fact, sha
from support import FAKE_TOKEN, claude_lines

STATES = ("pending", "deferred", "accepted", "promoted", "rejected", "superseded")
CLAIM = "Invoices are numbered by year."


def states(project):
    return {item["assertion"]: item["state"] for item in project.candidates()}


def test_candidates_keep_their_ids_states_and_quotes(theirs):
    theirs.write_catalog(
        *(candidate(f"Parcel rule number {n} holds.", state) for n, state in enumerate(STATES))
    ).close()
    theirs.apply("use")
    assert states(theirs) == {f"Parcel rule number {n} holds.": state for n, state in enumerate(STATES)}
    shown = theirs.json("candidates", "show", sha("Parcel rule number 0 holds."))
    (quote,) = shown["evidence"]
    assert (quote["role"], quote["quote"], quote["verified"]) == (
        "human",
        "Decision: Parcel rule number 0 holds.",
        True,
    )
    assert theirs.facts() == {} and theirs.is_settled()
    theirs.apply("candidates", "accept", theirs.key_of("number 0"), "--to", "line")
    assert list(theirs.facts()) == ["Parcel rule number 0 holds."] and theirs.is_settled()


def test_a_catalog_in_use_is_read_with_its_log_and_left_untouched(theirs):
    with closing(theirs.write_catalog(candidate(CLAIM))):
        folder = (theirs.root / CATALOG).parent
        before = {path.name: path.read_bytes() for path in folder.iterdir()}
        assert before["catalog.sqlite-wal"]
        theirs.apply("use")
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == before
        theirs.commit()
    assert states(theirs) == {CLAIM: "pending"} and "sessions" not in theirs.git("ls-files")


def test_later_candidates_and_decisions_are_adopted_but_ours_prevail(theirs):
    other = "Refunds need two approvals."
    theirs.write_catalog(candidate(CLAIM), candidate(other)).close()
    theirs.apply("use")
    theirs.apply("candidates", "reject", theirs.key_of("Refunds"))
    theirs.write_catalog(candidate(CLAIM, "accepted"), candidate(other, "accepted"), candidate("Tax is 25%.")).close()
    theirs.apply("repair")
    assert states(theirs) == {CLAIM: "accepted", other: "rejected", "Tax is 25%.": "pending"}
    assert theirs.is_settled()


def test_only_the_latest_version_waits(theirs):
    theirs.write_catalog(candidate("Old wording.", name="n"), candidate(CLAIM, name="n", version=2)).close()
    theirs.apply("use")
    assert [item["version"] for item in theirs.json("review")["items"]] == [2] and theirs.is_settled()


def test_a_candidate_is_redacted_warned_about_and_compared_with_memory(theirs):
    theirs.write_facts(known := fact("The project uses pnpm."))
    theirs.write_catalog(
        candidate(f"Deploy with {FAKE_TOKEN} only."), candidate("The project never uses pnpm.")
    ).close()
    theirs.apply("use")
    assert theirs.holding(FAKE_TOKEN) == [theirs.root / CATALOG]
    assert "secret-bearing" in theirs.json("candidates", "show", theirs.key_of("Deploy"))["warnings"]
    assert theirs.json("candidates", "show", theirs.key_of("pnpm"))["rivals"][0]["ref"] == known["id"]


def test_bad_rows_and_a_corrupt_catalog_are_reported(theirs):
    theirs.write_catalog(candidate(CLAIM), candidate("Too sure.") | {"confidence": 7}).close()
    assert "1 row with no valid" in " ".join(theirs.json("use")["notes"])
    theirs.write(CATALOG, b"not a database" * 100)
    assert "No candidate was adopted" in " ".join(theirs.json("use")["notes"])
    theirs.apply("use")
    assert states(theirs) == {}


def test_a_purged_session_takes_its_candidates_and_they_stay_out(theirs):
    promoted = candidate("Zebrafish is the code name.", "promoted")
    theirs.write_catalog(promoted, candidate(CLAIM, session="two")).close()
    theirs.write_facts(fact(promoted["assertion"], source=f"session-candidate:{promoted['candidateId']}:v1"))
    theirs.apply("use")
    words = ("purge", f"session_{sha('one')[7:]}", "--dependent-action", "delete")
    assert CATALOG in " ".join(theirs.json(*words)["notes"])
    theirs.apply(*words)
    assert theirs.holding("Zebrafish") == [theirs.root / CATALOG]
    assert states(theirs) == {CLAIM: "pending"} and theirs.is_settled()


def test_a_session_that_both_tools_imported_is_purged_once(theirs):
    with closing(theirs.write_catalog(candidate("Zebrafish is the code name."))) as db:
        db.executescript(
            "CREATE TABLE session_sources (source_id, provider);"
            "CREATE TABLE sessions (session_id, source_id, native_session_id);"
            "INSERT INTO session_sources VALUES ('laptop', 'claude');"
            f"INSERT INTO sessions VALUES ('session_{sha('one')[7:]}', 'laptop', 's1');"
        )
    theirs.apply("use")
    theirs.apply("sessions", "sync", theirs.write("chat.jsonl", claude_lines(["Hello."], session="s1")))
    theirs.apply("purge", theirs.json("sessions", "list")["items"][0]["sessionId"])
    assert states(theirs) == {} and theirs.is_settled()
