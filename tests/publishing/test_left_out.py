"""Which facts are left out of the published file, and how a person learns why."""

from publishing.rules_file import text_of

RULE = "Handlers return early."


def test_a_rule_stays_while_any_of_its_paths_matches(published):
    for name in ("api/a.py", "web/b.py"):
        published.write(name, name)
    handle = published.add(RULE, "--path", "api/**", "--path", "web/**")
    published.commit()
    published.git("mv", "web", "site")
    assert published.json("publish")["operationId"] is None and published.findings("stale-scope")
    published.git("mv", "api", "server")
    assert f"{handle} is not published: no file matches its paths. “{RULE}”" in published.json("publish")["notes"]
    published.apply("publish")
    assert RULE not in text_of(published)
