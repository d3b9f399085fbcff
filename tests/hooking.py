"""Reading what a hook replied."""


def added(reply):
    return reply["hookSpecificOutput"]["additionalContext"] if reply else ""


def quoted(reply):
    return [line[2:] for line in added(reply).splitlines() if line.startswith("> ")]


def skips(project):
    return project.json("status")["hooks"]["skipped"]


def paused(reply):
    """What the agent is stopped or sent back with, in any agent's form; empty if it goes on."""
    keys = {**(reply or {}).get("hookSpecificOutput", {}), **(reply or {})}
    assert "allow" not in keys.values()
    if keys.get("hookEventName") == "Stop" and "additionalContext" in keys:
        return keys["additionalContext"]
    names = ("permissionDecisionReason", "reason", "agent_message", "followup_message", "pause")
    return next((keys[name] for name in names if name in keys), "")
