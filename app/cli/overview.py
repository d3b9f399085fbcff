"""What to say when no command was named: the version, the list of commands, or a guess at the one that was meant."""

from difflib import get_close_matches
from importlib.metadata import version

from compound_memory.app.cli.output import say
from compound_memory.app.cli.parsing import PROGRAM, load_commands
from compound_memory.core.errors import CompoundMemoryError

EVERYDAY = ("console", "sessions sync", "line add", "context", "status")
# By first word. A command that is not named here is listed last.
JOBS = {
    "setting up": ("use", "demo"),
    "gathering evidence": ("sessions", "ingest", "capture-output"),
    "reviewing candidates": ("review", "candidates"),
    "editing memory": ("line", "wiki", "update", "retire", "vouch"),
    "serving agents": ("search", "get", "mcp", "hook"),
    "working in a team": ("publish", "diff", "check", "dismiss"),
    "looking back": ("why", "usage", "log", "undo"),
    "upkeep": ("audit", "maintain", "repair", "discard", "purge"),
}


def answer_without_command(words: list[str]) -> int:
    summaries = {name: parser.description for name, parser in load_commands().parsers.items()}
    group = [name for name in summaries if name.startswith(f"{words[0]} ")]
    if words[0] == "--version":
        say(f"{PROGRAM} {version(PROGRAM)}")
    elif words[0] in ("-h", "--help") or (group and words[1:2] in (["-h"], ["--help"])):
        say(f"usage: {PROGRAM} COMMAND [--root DIR] [--reviewer NAME] [--json] ...\n")
        say("Reviewed, cited project memory for coding agents.")
        for job, names in ({"commands": group} if group else _by_job(list(summaries))).items():
            say(f"\n{job}:\n" + "\n".join(f"  {name:<22}{summaries[name]}" for name in names))
        say(f"\n`{PROGRAM} COMMAND --help` has each command's flags, and an example.")
    else:
        raise CompoundMemoryError("USAGE", _unknown(words, group, list(summaries)))
    return 0


def _by_job(names: list[str]) -> dict[str, list[str]]:
    rest = [name for name in names if name not in EVERYDAY]
    jobs = {job: [name for word in words for name in rest if name.split()[0] == word] for job, words in JOBS.items()}
    others = [name for name in rest if not any(name in listed for listed in jobs.values())]
    return {job: listed for job, listed in {"every day": list(EVERYDAY), **jobs, "other": others}.items() if listed}


def _unknown(words: list[str], group: list[str], names: list[str]) -> str:
    if group and (len(words) == 1 or words[1].startswith("-")):
        return f"`{words[0]}` needs one of: {', '.join(name.split()[1] for name in group)}."
    typed = " ".join(words[:2]) if group else words[0]
    near = (
        get_close_matches(" ".join(words[:2]), names, 1, 0.8)
        or get_close_matches(typed, group or {*names, *(name.split()[0] for name in names)}, 1)
        or [name for name in names if name.endswith(f" {typed}")]
    )
    suggestion = f" Did you mean `{near[0]}`?" if near else ""
    return f"There is no command `{typed}`.{suggestion} See `{PROGRAM} --help`."
