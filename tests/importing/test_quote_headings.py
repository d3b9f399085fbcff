"""The quote of a rule is shown with what it stands under."""


def test_diff_and_why_show_the_heading(project):
    project.commit()
    project.apply("ingest", project.write("CLAUDE.md", "## Always\n- Rebase\n\n## Never\n- Push directly to main\n"))
    project.json("candidates", "extract")
    project.apply("candidates", "accept", project.key_of("Push"), "--to", "line")
    (fact,) = project.json("line", "list")["items"]
    assert "Quote (document): Never: Push directly to main" in project.run("diff", "HEAD")[1]
    assert 'Never: "Push directly to main"' in project.run("why", fact["handle"])[1]
    assert project.json("why", fact["handle"])["evidence"][0]["under"] == "Never:"
