from aiwg_files import TEXT


def test_a_line_reworded_in_the_view_keeps_its_scope_quotes_and_sources(ours):
    ours.write("db/1.sql", "")
    key = ours.propose("Migrations are nevr edited.", "--path", "db/**")
    ours.apply("candidates", "accept", key, "--to", "line")
    (old,) = ours.json("line", "list")["items"]
    before = ours.json("why", old["handle"])
    ours.write(TEXT, (ours.root / TEXT).read_text().replace("nevr", "never"))
    ours.apply("repair")
    (new,) = ours.json("line", "list")["items"]
    after = ours.json("why", new["handle"])
    assert (new["value"], new["paths"]) == ("Migrations are never edited.", ["db/**"])
    assert after["evidence"] == before["evidence"] != [] and after["sources"] == before["sources"]
    assert ours.json("status")["lineMemory"]["integrity"] == "ok"
