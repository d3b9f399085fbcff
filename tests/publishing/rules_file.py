"""What the tests of `publish` share."""

RULES = {
    "Run the lintter before every commit.": (),
    "Releases are cut on Tuesdays.": (),
    "Wrap errors with their cause.": ("--path", "src/**", "--when", "handling errors"),
    "Never push straight to the trunk.": ("--before", "git push", "--forbid-command", "git push main"),
}
INTRO = "# Shop\n\nA small shop.\n"


def publish_four(project):
    """A committed project whose AGENTS.md has a few lines of its own, and four published facts."""
    project.write("src/app.py", "")
    project.write("AGENTS.md", INTRO)
    for text, flags in RULES.items():
        project.add(text, *flags)
    project.apply("publish")
    project.commit()
    return project


def text_of(project, name="AGENTS.md"):
    return (project.root / name).read_text()


def edit(project, old, new, name="AGENTS.md"):
    assert old in text_of(project, name)
    project.write(name, text_of(project, name).replace(old, new))


def listed(project):
    return {item["value"]: item for item in project.json("line", "list")["items"]}


def kinds(project):
    return [finding["kind"] for finding in project.findings() if finding["kind"].startswith("published")]


def is_settled(project):
    return not kinds(project) and project.json("publish")["operationId"] is None
