"""Hooks tell a personal fact, and pause for it, as they do the team's."""

from hooking import added, paused
from support import Project

RULE = "Never run psql against my quokka database."


def test_a_fact_added_in_another_clone_reaches_a_running_session(project, hook):
    project.add("Releases are cut on Tuesdays.")
    project.commit()
    project.git("clone", "-q", project.root, project.root.parent / "clone")
    clone = Project(project.root.parent / "clone", git=False, use=False)
    call = {"cwd": project.root, "session_id": "one", "tool_name": "Bash", "tool_input": {"command": "psql -l"}}
    hook("start", cwd=project.root, session_id="one")
    assert not paused(hook("before", **call))
    clone.add(RULE, "--personal", "--forbid-command", "psql")
    assert RULE in paused(hook("before", **call))
    clone.add("Answer me in Dutch.", "--personal", "--always")
    assert "Answer me in Dutch." in added(hook("start", cwd=project.root, session_id="two"))
