def test_a_file_that_is_private_by_its_name_is_never_made_a_page(project):
    project.write("docs/guide.md", "# Guide\n\nRun the tests first.\n")
    project.write("docs/CLAUDE.local.md", "# Mine\n\nI am on leave for surgery in May.\n")
    assert project.error("wiki", "add", "docs/CLAUDE.local.md") == "PRIVATE_SOURCE"
    project.apply("wiki", "add", "docs")
    assert [page["title"] for page in project.json("wiki", "list")["items"]] == ["Guide"]
    assert project.holding("surgery") == []
