"""The moments of an agent's session at which a hook runs, and what the hook does at each.

The hook, its settings, the agents' wiring and the playground all read this table. Every hook imports it, so it imports
nothing.
"""


class Moment:
    """One row of the table. Code asks what a moment does, and never which one it is."""

    def __init__(
        self,
        name: str,
        *,
        events: dict[str, str],
        matchers: dict[str, str] | None = None,
        budget: int = 0,
        setting: str = "",
        opens_session: bool = False,
        opens_subagent: bool = False,
        submits_prompt: bool = False,
        reports_call: bool = False,
        precedes_call: bool = False,
        ends_turn: bool = False,
        empties_context: bool = False,
        ends_session: bool = False,
        playground: str = "",
    ) -> None:
        # The word in `hook EVENT`, in the settings and in the logs.
        self.name = name
        # By agent: its name for the moment, if it has one. OpenCode's plugin runs our hooks by our names.
        self.events = events
        # By agent: the tools or causes that it is to run the hook for.
        self.matchers = matchers or {}
        # The characters that the hook may add by default. With 0 it adds nothing.
        self.budget = budget
        # The hook whose settings it follows.
        self.setting = setting or name
        self.opens_session = opens_session
        self.opens_subagent = opens_subagent
        # The person has just typed a prompt, which the input must hold.
        self.submits_prompt = submits_prompt
        # The input holds a tool call's files or command.
        self.reports_call = reports_call
        # That call has not run yet.
        self.precedes_call = precedes_call
        # The agent has answered, and can be sent back to work.
        self.ends_turn = ends_turn
        # The agent forgets what it was told.
        self.empties_context = empties_context
        self.ends_session = ends_session
        # The title of the playground's field. Without one, the playground has no tab for the moment.
        self.playground = playground

        self.gives_start_pack = opens_session or opens_subagent
        self.has_task = submits_prompt or opens_subagent
        self.always_catches_up = opens_session or ends_session
        self.may_pause = precedes_call or ends_turn
        self.can_be_turned_off = not setting and (budget > 0 or self.always_catches_up)


START = Moment(
    "start",
    events={
        "claude": "SessionStart",
        "codex": "SessionStart",
        "gemini": "SessionStart",
        "cursor": "sessionStart",
        "copilot": "sessionStart",
    },
    budget=8000,
    opens_session=True,
    playground="Nothing is typed before a session starts",
)
PROMPT = Moment(
    "prompt",
    events={
        "claude": "UserPromptSubmit",
        "codex": "UserPromptSubmit",
        "gemini": "BeforeAgent",
        "cursor": "beforeSubmitPrompt",
        "copilot": "userPromptSubmitted",
    },
    budget=3000,  # What is added to every turn gets less room than what a session starts with.
    submits_prompt=True,
    playground="Prompt",
)
BEFORE_CALL = Moment(
    "before",
    events={
        "claude": "PreToolUse",
        "codex": "PreToolUse",
        "gemini": "BeforeTool",
        "cursor": "preToolUse",
        "copilot": "preToolUse",
    },
    matchers={
        "claude": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__.*",
        "codex": "^(Bash|apply_patch|mcp__.*)$",
        "gemini": "^(write_file|replace|run_shell_command|mcp_.*)$",
        "copilot": "view|create|edit|apply_patch|bash|powershell|.+-.+",
    },
    budget=2000,
    setting="tool",
    reports_call=True,
    precedes_call=True,
    playground="A command, or FILE: the text that an edit adds",
)
TOOL = Moment(
    "tool",
    events={
        "claude": "PostToolUse",
        "codex": "PostToolUse",
        "gemini": "AfterTool",
        "cursor": "postToolUse",
        "copilot": "postToolUse",
    },
    matchers={"gemini": "^(read_file|write_file|replace|run_shell_command)$"},
    budget=2000,
    reports_call=True,
    playground="A file that the agent touches, or a command that it runs",
)
FINISH = Moment(
    "finish",
    events={"claude": "Stop", "codex": "Stop", "gemini": "AfterAgent", "cursor": "stop", "copilot": "agentStop"},
    ends_turn=True,
    playground="A file that the turn changed",
)
SUBAGENT = Moment(
    "subagent",
    events={"claude": "SubagentStart", "codex": "SubagentStart", "copilot": "subagentStart"},
    budget=4000,
    opens_subagent=True,
)
COMPACT = Moment(
    "compact",
    events={"gemini": "PreCompress", "cursor": "preCompact", "copilot": "preCompact"},
    matchers={"gemini": "manual"},  # It sends `auto` before every request, whether it compresses or not.
    empties_context=True,
)
END = Moment(
    "end",
    events={
        "claude": "SessionEnd",
        "codex": "SessionEnd",
        "gemini": "SessionEnd",
        "cursor": "sessionEnd",
        "copilot": "sessionEnd",
    },
    ends_session=True,
)

# These take context from the hook before a call, and have it even if the call fails. They need no hook after it.
ADDING_BEFORE_CALL = ("claude", "codex", "copilot")

MOMENTS = {moment.name: moment for moment in (START, PROMPT, BEFORE_CALL, TOOL, FINISH, SUBAGENT, COMPACT, END)}
