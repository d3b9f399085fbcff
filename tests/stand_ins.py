"""Programs that stand in for an agent's CLI. Each records how it was called, and answers from a script."""

import json
import os
import shutil
import sys
from pathlib import Path

from support import claude_lines

from compound_memory.core.hooks.catch_up_requests import Request, Requests
from compound_memory.core.llm.routes import SYSTEM_ROOT_VARIABLE
from compound_memory.core.service.catch_up import catch_up

HELP = "--safe-mode --tools --strict-mcp-config --no-session-persistence --ephemeral --disable --policy "
HELP += "--allowed-mcp-server-names"
PROGRAM = """
import json, os, sys, time
from pathlib import Path
folder = Path(sys.argv[0]).parent
plan = json.loads((folder / "plan.json").read_text())
if "--help" in sys.argv:
    sys.exit(print(plan["help"]))
prompt = sys.stdin.buffer.read().decode()
files = {word: Path(word).read_text() for word in sys.argv[1:] if word.startswith("/") and os.path.isfile(word)}
call = dict(arguments=sys.argv[1:], prompt=prompt, folder=os.getcwd(), holds=os.listdir(), files=files,
            environ=dict(os.environ), pid=os.getpid())
with open(folder / "calls.jsonl", "a") as log:
    log.write(json.dumps(call) + "\\n")
reply = next((reply for words, reply in plan["replies"] if words in prompt), {"claims": []})
if reply == "hang":
    time.sleep(60)
if isinstance(reply, str):
    sys.exit(print(reply))
if "fail" in reply:
    sys.exit(reply["fail"])
envelopes = {"claude": {"type": "result", "result": "", "structured_output": reply},
             "gemini": {"response": "```json\\n" + json.dumps(reply) + "\\n```"}}
print(json.dumps(envelopes.get(Path(sys.argv[0]).name, reply)))
"""


def session(project, name, *turns, day="2026-03-02", sync=True):
    path = project.root.parent / f"{name}.jsonl"
    lines = claude_lines(turns or [f"hm, what about {name}?"], session=name, cwd=project.root)
    path.write_text(lines.replace("2026-03-02T10:00", day if "T" in day else f"{day}T10:00"))
    if sync:
        project.apply("sessions", "sync", path)
    return path


def after_hook(project, event, path=None):
    Requests(project.workspace.paths).add(Request(event, "claude", path and str(path)))
    catch_up(project.root)


def hide_agents(folder, monkeypatch):
    """Put `folder` first on a PATH that has no real agent on it, and drop the providers' keys and settings."""
    monkeypatch.setenv(SYSTEM_ROOT_VARIABLE, str(folder / "system"))
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "GOOGLE_", "OLLAMA_"))]:
        monkeypatch.delenv(name)
    names = ("claude", "codex", "gemini", "ollama")
    places = os.environ["PATH"].split(os.pathsep)
    kept = [place for place in places if not any(shutil.which(name, path=place) for name in names)]
    if not shutil.which("git", path=os.pathsep.join(kept)):
        (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", os.pathsep.join([str(folder), *kept]))


class StandIn:
    """`answer(words, reply)` gives the reply to a prompt that holds those words; a later one goes first.

    A reply is the answer's JSON, text to print as it is, "hang", or {"fail": text} to print that and exit with 1.
    """

    def __init__(self, name="claude"):
        self.folder = Path(os.environ["PATH"].split(os.pathsep)[0])
        self.plan = {"help": HELP, "replies": []}
        (self.folder / name).write_text(f"#!{sys.executable} -S\n{PROGRAM}")
        (self.folder / name).chmod(0o755)
        self._save()

    def answer(self, words, reply):
        self.plan["replies"].insert(0, [words, reply])
        self._save()

    def lack(self, flag):
        self.plan["help"] = HELP.replace(flag, "")
        self._save()

    @property
    def calls(self):
        log = self.folder / "calls.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def _save(self):
        (self.folder / "plan.json").write_text(json.dumps(self.plan))
