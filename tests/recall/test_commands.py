import pytest
from support import Project


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "shop")
    project.add("Uploads time out after 30 seconds.")
    project.write(
        ".aiwg/wiki/uploads.md", "# Uploads\n\n" + "Uploads resume where they stopped. " * 15 + "\n\nA bell: \x07\n"
    )
    return project


def test_stdout_is_the_pack_alone_and_notes_say_what_was_left_out(project):
    pack = project.json("context", "uploads", "--budget", 300)
    code, out, err = project.run("context", "uploads", "--budget", 300)
    assert (code, len(out)) == (0, pack["used"]["totalCharacters"])
    assert out.startswith(f'<compound-memory-pack id="{pack["id"]}">\n')
    assert "> Uploads time out after 30 seconds.\n" in out
    assert "1 total-budget" in err
    _, explained, why = project.run("context", "uploads", "--budget", 300, "--explain")
    assert explained == out
    assert "out  .aiwg/wiki/uploads.md (total-budget)" in why


def test_the_pack_has_the_keys_of_aiwg(project):
    pack = project.json("context", "uploads", "--no-touch")
    assert pack["schemaVersion"] == "aiwg.compound-memory.context-pack.v1"
    assert list(pack["budget"].values()) == [8000, 2000, 4000, 1500, 500]
    assert pack.keys() >= {"taskDigest", "backend", "used", "instructions", "excluded", "truncated", "inspection"}
    assert pack["metrics"].keys() >= {"candidates", "selected", "elapsedMs", "maxFiles"}
    assert pack["recency"] == {"touched": False, "entries": 0, "operationId": None}
    item_keys = {"tier", "text", "locator", "digest", "score", "backend", "verified", "state", "freshness", "citation"}
    assert pack["items"][0].keys() >= item_keys


def test_search_leads_to_get(project):
    _, out, _ = project.run("search", "bell")
    assert "[curated, workspace, active, unreviewed]  .aiwg/wiki/uploads.md:5" in out
    assert project.run("get", out.split()[0], "--line", 5)[:2] == (0, "A bell: \\x07\n")
    assert "--offset 9" in project.run("get", out.split()[0], "--max-chars", 9)[2]


def test_bad_requests_get_their_exit_codes(project):
    assert project.error("context", code=2) == "USAGE"
    assert project.error("context", "uploads", "--wiki-budget", 70000) == "OUT_OF_RANGE"
    assert project.error("search", "uploads", "--limit", 0) == "OUT_OF_RANGE"
    assert project.error("get", ".aiwg/wiki/uploads.md") == "INVALID_REF"


def test_a_store_of_a_newer_format_is_refused_untouched(project):
    settings = project.root / ".aiwg/compound-memory.toml"
    settings.write_text(settings.read_text().replace("format = 2", "format = 99"))
    before = project.stored()
    assert project.error("context", "uploads") == project.error("search", "uploads") == "NEWER_FORMAT"
    assert project.stored() == before
