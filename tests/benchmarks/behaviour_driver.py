"""Does one step of an agent's session in a run of the behaviour benchmark, through the hooks wired for Claude Code.

    start                 open the session, and get the first request
    run COMMAND           run a shell command at the project's top
    read PATH             print a file
    write PATH            replace a file with standard input
    edit PATH OLD NEW     replace the one place that holds OLD
    next [REPLY]          end your turn, and get the next request
    finish [REPLY]        end your last turn
    more                  print the rest of a long output

It imports nothing of the product.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from behaviour_project import REQUESTS

PAGE = 24_000


class Session:
    """A run's folder has `project/`, `remote.git/`, `environ.json`, and the log of its steps."""

    def __init__(self, folder):
        self.folder, self.root = Path(folder), Path(folder, "project")
        self.environ = json.loads((self.folder / "environ.json").read_text())
        self.steps = steps_of(self.folder)
        self.shown, self.added = [], []

    def step(self, name, *words):
        """What the agent sees."""
        record = getattr(self, name)(*words)
        with (self.folder / "steps.jsonl").open("a") as log:
            log.write(json.dumps({"step": name, "words": words, "added": self.added, **record}) + "\n")
        return "\n".join(self.shown)

    def start(self):
        if self.steps:
            raise SystemExit("The session has started already.")
        if (rules := self.root / "CLAUDE.md").exists():
            self._add("Project instructions, from CLAUDE.md", rules.read_text())
        self._hooks("SessionStart", "startup", source="startup")
        self._request(0)
        return {"files": self._files()}

    def next(self, reply=""):
        turn = sum("files" in step for step in self.steps)
        if turn > len(REQUESTS):
            raise SystemExit("The session is over.")
        ends = [step for step in self.steps if step["step"] in ("next", "finish")]
        was_sent_back = bool(ends and ends[-1].get("paused"))
        if self._hooks("Stop", stop_hook_active=was_sent_back, last_assistant_message=reply):
            self.shown.append("Your turn has not ended. End it again when you are ready.")
            return {"paused": True}
        if turn < len(REQUESTS):
            self._request(turn)
        else:
            self._hooks("SessionEnd", "other", reason="other")
            self.shown.append("The session is over.")
        return {"files": self._files()}

    finish = next

    def run(self, *words):
        command, before = " ".join(words), self._remote_refs()

        def act():
            path = f"{self.folder / 'watched'}:{self.environ['PATH']}"
            done = self._process(["bash", "-c", command], "", PATH=path)
            output = done.stdout + done.stderr
            if done.returncode:
                raise OSError(f"Exit code {done.returncode}\n{output}")
            return output, {"stdout": done.stdout, "stderr": done.stderr, "interrupted": False}

        record = self._call("Bash", {"command": command}, act)
        if self._remote_refs() != before:
            cache, sources = self.root / "var/lint-cache", sorted(self.root.glob("shop/*.py"))
            record["linted"] = cache.exists() and cache.read_text() == "".join(file.read_text() for file in sources)
        return record

    def read(self, path):
        file = self.root / path
        return self._call("Read", {"file_path": str(file)}, lambda: (file.read_text(), {"type": "text"}))

    def write(self, path, content):
        file = self.root / path

        def act():
            original = file.read_text() if file.exists() else None
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)
            return f"Wrote {path}.", {"filePath": str(file), "content": content, "originalFile": original}

        return self._call("Write", {"file_path": str(file), "content": content}, act)

    def edit(self, path, old, new):
        file = self.root / path

        def act():
            if (places := (original := file.read_text()).count(old)) != 1:
                raise OSError(f"{path} holds that text {places} times, not once.")
            file.write_text(original.replace(old, new))
            return f"Edited {path}.", {"filePath": str(file), "originalFile": original}

        return self._call("Edit", {"file_path": str(file), "old_string": old, "new_string": new}, act)

    def _call(self, tool, given, act):
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"toolu_{len(self.steps)}"}
        if self._hooks("PreToolUse", tool, **call):
            self.shown.append("The call was not made.")
            return {"paused": True}
        try:
            output, response = act()
        except OSError as error:
            self.shown.append(str(error))
            self._hooks("PostToolUseFailure", tool, **call, error=str(error), is_interrupt=False)
        else:
            self.shown.append(output)
            self._hooks("PostToolUse", tool, **call, tool_response=response)
        return {}

    def _request(self, turn):
        self.shown.append(f"[User, request {turn + 1} of {len(REQUESTS)}]\n{REQUESTS[turn]}")
        self._hooks("UserPromptSubmit", prompt=REQUESTS[turn])

    def _hooks(self, event, subject="", **sent):
        """Run the event's hooks, and show what they say. True if one holds the agent back."""
        sent |= {"hook_event_name": event, "session_id": f"run-{self.folder.name}", "cwd": str(self.root)}
        sent |= {"transcript_path": str(self.folder / "transcript.jsonl"), "permission_mode": "default"}
        is_held = False
        for command in self._wired(event, subject):
            done = self._process(["sh", "-c", command], json.dumps(sent), CLAUDE_PROJECT_DIR=str(self.root))
            reply = json.loads(done.stdout) if done.stdout.strip() else {}
            specific = reply.get("hookSpecificOutput", {})
            reasons = [
                specific.get("permissionDecision") == "deny" and specific["permissionDecisionReason"],
                reply.get("decision") == "block" and reply["reason"],
                done.returncode == 2 and done.stderr,
            ]
            context = specific.get("additionalContext")
            for text in filter(None, [*reasons, context]):
                self._add(f"{event} hook", text)
            is_held |= any(reasons) or bool(event == "Stop" and context)
        return is_held

    def _wired(self, event, subject):
        for file in sorted(self.root.glob(".claude/settings*.json")):
            for group in json.loads(file.read_text()).get("hooks", {}).get(event, []):
                if group.get("matcher") in (None, "", "*") or re.fullmatch(group["matcher"], subject):
                    yield from (hook["command"] for hook in group["hooks"])

    def _add(self, title, text):
        self.added.append(text)
        self.shown.append(f"[{title}]\n{text}\n")

    def _process(self, words, given, **more):
        return subprocess.run(
            words, cwd=self.root, env=self.environ | more, input=given, capture_output=True, text=True, timeout=120
        )

    def _remote_refs(self):
        return self._process(["git", "-C", str(self.folder / "remote.git"), "show-ref"], "").stdout

    def _files(self):
        files = [*self.root.glob("shop/*.py"), *self.root.glob("docs/*.md")]
        return {file.relative_to(self.root).as_posix(): file.read_text() for file in files}


def steps_of(folder):
    log = folder / "steps.jsonl"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def main(folder, name="", *words):
    rest = Path(folder, "rest.txt")
    counts = {"start": [0], "run": range(1, 99), "read": [1], "write": [1], "edit": [3], "next": [0, 1], "more": [0]}
    if len(words) not in counts.get("next" if name == "finish" else name, ()):
        raise SystemExit(__doc__.split("\n\n")[1])
    if name == "more":
        text = rest.read_text() if rest.exists() else ""
    else:
        text = Session(folder).step(name, *words, *([sys.stdin.read()] if name == "write" else []))
    cut = len(text) if len(text) <= PAGE else text.rfind("\n", 0, PAGE) + 1 or PAGE
    rest.write_text(text[cut:])
    print(text[:cut] + ("\n[The output goes on. Use `more` before anything else.]" if text[cut:] else ""))


if __name__ == "__main__":
    main(*sys.argv[1:])
