"""What each coding agent expects. Standard library only: hooks import this."""

from __future__ import annotations

import os
from collections.abc import Mapping

from compound_memory.core.agents.moments import Moment

PROGRAM = "compound-memory"
# Set in the server's entry: results are to be text only.
PLAIN_VARIABLE = "COMPOUND_MEMORY_MCP_PLAIN"
# Set in the entry of Gemini's start hook: the start pack is to come with the first prompt.
LATE_START_VARIABLE = "COMPOUND_MEMORY_START_WITH_PROMPT"
PACK_TAG = "compound-memory-pack"
SCRIPTED_ENTRYPOINTS = ("sdk-cli", "sdk-py")  # Claude Code's names for `claude -p` and the Python SDK.


class Provider:
    """An agent's files and forms of reply. The defaults are Claude Code's, which most of the others copy."""

    name: str
    title: str
    skills = ".agents/skills"
    # The agent reads the first of these that exists.
    servers_files: tuple[str, ...]
    hooks_file: str
    # The variable in which the agent names the folder that it was started in.
    project_variable: str | None = None
    first_run: str
    # Hooks are listed directly in a versioned file, and not in groups.
    flat = False
    # Whether it finds the project's hooks when it is started in a subfolder.
    searches_upwards = True
    # Whether a resumed session still has what was added at its start.
    resumes_whole = True
    # Whether a reply can carry a line for the person that the model does not see.
    shows_notices = True
    # The encoding and the bytes of the longest context that the agent takes whole.
    context_limit = ("utf-16-le", 20_000)
    # The timeout that its hooks are wired with.
    hook_seconds = 5

    def hook_command(self, moment: Moment) -> str:
        return f"{PROGRAM} hook {moment.name} --provider {self.name}"

    def has_hooks_in(self, root: os.PathLike[str]) -> bool:
        """Whether its hooks file in `root` runs us. The text is searched and not parsed, which a hook can afford."""
        file = os.path.join(root, self.hooks_file)
        if not os.path.isfile(file):
            return False
        with open(file, "rb") as stream:
            text = stream.read().replace(b"\0", b"")  # It may be UTF-16.
        return PROGRAM.encode() in text and (file.endswith(".js") or f"--provider {self.name}".encode() in text)

    def hears(self, moment: Moment, payload: Mapping[str, object]) -> bool:
        """Whether it is known to read the context in the reply to this hook."""
        return True

    def overflow(self, context: str) -> float:
        """The size of `context` as a share of the limit."""
        encoding, limit = self.context_limit
        return len(context.encode(encoding, "replace")) / limit

    def reply(self, moment: Moment, context: str, notice: str = "") -> dict[str, object]:
        """What the hook prints: `context` for the model, and `notice` for the person."""
        reply = self._added(moment, context) if context else {}
        return reply | ({"systemMessage": notice} if notice else {})

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        """What the hook prints to stop a call, or to send the agent back to work."""
        if moment.ends_turn:
            return {"decision": "block", "reason": reason}
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": moment.events[Claude.name], **denial}}

    def _added(self, moment: Moment, context: str) -> dict[str, object]:
        event = moment.events.get(self.name, moment.name)
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}


class Claude(Provider):
    name, title = "claude", "Claude Code"
    skills = ".claude/skills"
    servers_files = (".mcp.json",)
    hooks_file = ".claude/settings.json"
    project_variable = "CLAUDE_PROJECT_DIR"
    first_run = "Claude Code asks you to trust this folder and approve the server when it next starts here."
    searches_upwards = False

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        """At a turn's end, context sends it back too, and is not shown as an error."""
        return self._added(moment, reason) if moment.ends_turn else super().pause(moment, reason)


class Codex(Provider):
    name, title = "codex", "Codex"
    servers_files = (".codex/config.toml",)
    hooks_file = ".codex/hooks.json"
    first_run = "Codex runs the hooks once you trust this project and approve them in /hooks, again after any change."
    context_limit = ("utf-8", 9_000)  # About 2,500 tokens.
    hook_seconds = 3  # The most that it allows at a session's end.


class Gemini(Provider):
    name, title = "gemini", "Gemini CLI"
    servers_files = (".gemini/settings.json",)
    hooks_file = ".gemini/settings.json"
    project_variable = "GEMINI_PROJECT_DIR"
    first_run = "Gemini CLI loads the server and the hooks once you trust this folder."
    resumes_whole = False
    searches_upwards = False

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        return {"decision": "deny", "reason": reason}

    def hears(self, moment: Moment, payload: Mapping[str, object]) -> bool:
        response = payload.get("tool_response")
        return not (isinstance(response, dict) and response.get("error"))

    def _added(self, moment: Moment, context: str) -> dict[str, object]:
        """Rewrite the pack's frame and quote marks without angle brackets, which Gemini escapes."""
        lines = []
        for line in context.split("\n"):
            if line.startswith((f"<{PACK_TAG}", f"</{PACK_TAG}")):
                line = line.replace("<", "[", 1).replace(">", "]", 1)
            elif line.startswith((">", "[trusted]")):  # The notice names the quote mark.
                line = line.replace(">", "|", 1)
            lines.append(line)
        return super()._added(moment, "\n".join(lines))


class Cursor(Provider):
    name, title = "cursor", "Cursor"
    servers_files = (".cursor/mcp.json",)
    hooks_file = ".cursor/hooks.json"
    project_variable = "CURSOR_PROJECT_DIR"
    first_run = "Cursor runs the hooks in a trusted workspace, and the server once you enable it in its settings."
    flat = True
    searches_upwards = False
    shows_notices = False

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        return {"followup_message": reason} if moment.ends_turn else {"permission": "deny", "agent_message": reason}

    def hears(self, moment: Moment, payload: Mapping[str, object]) -> bool:
        return not moment.submits_prompt

    def _added(self, moment: Moment, context: str) -> dict[str, object]:
        if moment.submits_prompt:
            return {"additional_context": context, "continue": True}
        return {"additional_context": context}


class Copilot(Provider):
    name, title = "copilot", "Copilot CLI"
    servers_files = (".mcp.json", ".github/mcp.json")
    hooks_file = f".github/hooks/{PROGRAM}.json"
    project_variable = "COPILOT_PROJECT_DIR"
    first_run = "Copilot CLI loads the server and the hooks once you trust this folder for future sessions."
    resumes_whole = False
    flat = True
    shows_notices = False

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        """In Copilot's form and in VS Code's."""
        reply = super().pause(moment, reason)
        if moment.ends_turn:
            return reply | {"hookSpecificOutput": {"hookEventName": moment.events[Claude.name], **reply}}
        return reply | {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def _added(self, moment: Moment, context: str) -> dict[str, object]:
        """Give the context in Copilot's form and in Claude Code's, which VS Code reads when it runs these hooks."""
        for_vs_code = {"hookEventName": moment.events.get(Claude.name, moment.name), "additionalContext": context}
        return {"additionalContext": context, "hookSpecificOutput": for_vs_code}


class OpenCode(Provider):
    """OpenCode 1, which has no hook commands: a plugin of ours runs them."""

    name, title = "opencode", "OpenCode"
    servers_files = ("opencode.json",)
    hooks_file = f".opencode/plugins/{PROGRAM}.js"
    first_run = "OpenCode loads the plugin when it next starts here. That start needs the network, or waits a minute."

    def pause(self, moment: Moment, reason: str) -> dict[str, object]:
        return {"pause": reason}

    def _added(self, moment: Moment, context: str) -> dict[str, object]:
        return {"additionalContext": context}


class OpenCode2(OpenCode):
    """OpenCode 2, which is wired as OpenCode 1 is. Our plugin says which of them runs it."""

    shows_notices = False


PROVIDERS = {provider.name: provider for provider in (Claude(), Codex(), Gemini(), Cursor(), Copilot(), OpenCode())}
