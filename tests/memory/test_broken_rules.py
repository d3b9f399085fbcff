import pytest
from support import FAKE_TOKEN, Project

from compound_memory.core import Memory
from compound_memory.core.documents.published import BEGIN, END

RULE = "Log through the quayside logger, never with console.log(...)."


def broken(project, since="HEAD"):
    found = project.json("check", "--since", since)["findings"]
    return [(one["file"], one["line"]) for one in found if one["kind"] == "broken-rule"]


@pytest.mark.parametrize("pattern", ["a | b", "--force", "A=1 make", "git !", "^git", "*", "a 'b'", "a <b>", "a\nb"])
def test_a_bad_pattern_is_refused_with_its_cause(project, pattern):
    assert project.error("line", "add", RULE, f"--before={pattern}") == "INVALID_PATTERN"


def test_checks_are_set_listed_and_cleared(project):
    assert FAKE_TOKEN not in str(project.json("line", "add", RULE, "--forbid-text", FAKE_TOKEN, code=1)["error"])
    project.commit()
    handle = project.add(RULE, "--before", "git  push", "--finishing", "--forbid-text", "a, b", "--require-run", "make")
    words = "told before `git push`; told before finishing; forbids adding `a, b`; requires running `make`"
    assert all(words in project.run(*shown)[1] for shown in (["line", "list"], ["why", handle], ["diff", "HEAD"]))
    project.apply("line", "scope", handle, "--before", "", "--no-finishing")
    change = Memory(project.root).scope(handle, forbid_command="rm -rf", require_run=[])
    change.confirm(change.preview()["operationId"])
    (fact,) = project.json("line", "list")["items"]
    keys = ("before", "finishing", "forbidCommand", "forbidText", "requireRun")
    assert [fact[key] for key in keys] == [[], False, ["rm -rf"], ["a, b"], []]


def test_only_added_lines_of_the_projects_own_text_are_found(project):
    old = "".join(f"step({number})\n" for number in range(9))
    for name in ("kept", "renamed", "moved", "edited"):
        project.write(f"{name}.js", f"{old}console.log('{name}')\n")
    project.commit()
    base = project.git("rev-parse", "HEAD").strip()
    project.add(RULE, "--forbid-text", "console.log(")
    project.git("mv", "renamed.js", "other.js")
    project.write("committed.js", "a\r\nconsole.log(1)\r\n")
    project.commit()
    (project.root / "moved.js").rename(project.root / "untracked.js")
    project.write("edited.js", f"console.log(2)\n{old}  console.log('changed')\n")
    project.write("é: b,c.js", "console.log(3)".encode("utf-16"))
    project.write("image.png", b"\x89PNG\r\n\x1a\n\0\0\0 console.log(4)")
    project.write("AGENTS.md", f"{BEGIN}\n- No console.log(5)\n{END}\n- {RULE}\nconsole.log(6)\n")
    (project.root / "link.js").symlink_to("kept.js")
    assert sorted(broken(project, base)) == [("AGENTS.md", 5), ("committed.js", 2), ("edited.js", 1), ("é: b,c.js", 1)]
    code, out, _ = project.run("check", "--since", base, "--format", "github", "--strict")
    assert code and "::warning file=committed.js,line=2," in out and "quayside" not in out and "console" not in out
    assert "Line 2 adds text" in project.run("check", "--since", base)[1]
    assert project.findings("broken-rule") == []


def test_a_path_narrows_it_and_a_dismissal_follows_the_line(tmp_path):
    Project(tmp_path / "top", use=False)
    project = Project(tmp_path / "top/app", git=False, use=False)
    project.apply("use", "--root", project.root)
    project.write("src/a.js", "console.log(0)\n")
    handle = project.add(RULE, "--forbid-text", "console.log(", "--path", "src")
    project.commit()
    for name in ("src/a.js", "tools/b.js", "../src/c.js"):
        project.write(name, "console.log(0)\nconsole.log(1)\n")
    (finding,) = project.json("check", "--since", "HEAD")["findings"]
    assert (finding["refs"], finding["file"], finding["line"]) == (["src/a.js", handle], "app/src/a.js", 2)
    project.apply("dismiss", finding["findingId"])
    project.write("src/a.js", "console.log(2)\na\nconsole.log(0)\n  console.log(1)\n")
    assert broken(project) == [("app/src/a.js", 1)]
    project.apply("line", "retire", handle, "--reason", "over")
    assert broken(project) == []


def test_a_shallow_clone_is_compared_with_the_commit_that_it_has(project, tmp_path):
    project.add(RULE, "--forbid-text", "console.log(")
    project.write("a.js", "console.log(0)\n")
    project.commit()
    project.git("branch", "base")
    project.write("a.js", "console.log(0)\nconsole.log(1)\n")
    project.commit()
    project.git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), tmp_path / "clone")
    assert broken(Project(tmp_path / "clone", git=False, use=False), "origin/base") == [("a.js", 2)]
