"""What tests share: a project on disk, driven through the real command line in this process."""

import contextlib
import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import uuid
from pathlib import Path

import zstandard

from compound_memory.app.cli.main import main
from compound_memory.core.store.paths import locate
from compound_memory.core.store.workspace import Workspace

# The command line as a process of its own.
COMMAND = [sys.executable, "-c", "import sys; from compound_memory.app.cli.main import main; sys.exit(main())"]
FAKE_TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


class Project:
    def __init__(self, root, *, git=True, use=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if git:
            self.git("init", "-q")
        if use:
            self.apply("use")

    @property
    def workspace(self):
        return Workspace.open(self.root)

    @property
    def private(self):
        return locate(self.root).private

    def run(self, *words):
        """(exit code, stdout, stderr)"""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.chdir(self.root), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main([str(word) for word in words])
        return code, out.getvalue(), err.getvalue()

    def json(self, *words, code=0):
        actual, out, err = self.run(*words, "--json")
        assert actual == code or code is None, out + err
        return json.loads(out)

    def error(self, *words, code=1):
        """The code of the error that the command must end in."""
        return self.json(*words, code=code)["error"]["code"]

    def apply(self, *words):
        """Preview an operation and confirm it."""
        preview = self.json(*words)
        assert preview["operationId"], preview
        return self.json(*words, "--confirm", "--operation-id", preview["operationId"])

    def add(self, text, *flags):
        """Add a fact, and return its handle."""
        return self.apply("line", "add", text, *flags)["handles"][0]

    def set(self, key, value, *flags):
        """Set a canonical decision, and return its entry id."""
        words = ("update", "decision", key, value, "--source-ref", "note:review", "--reason", "agreed", *flags)
        return self.apply(*words)["receipt"]["entryIds"][-1]

    def propose(self, text, *flags):
        """Propose a candidate, and return its ID@VERSION."""
        proposal = self.json("candidates", "propose", text, *flags)
        return f"{proposal['candidateId']}@{proposal['version']}"

    def facts(self, *flags):
        """value: status"""
        return {item["value"]: item["status"] for item in self.json("line", "list", *flags)["items"]}

    def candidates(self, *flags):
        return self.json("candidates", "list", "--reveal", *flags)["items"]

    def key_of(self, words):
        """ID@VERSION of the one candidate whose assertion holds `words`."""
        (item,) = [item for item in self.candidates() if words in item["assertion"]]
        return f"{item['candidateId']}@{item['version']}"

    def make_lead(self, words):
        """Turn a candidate into a lead, as release 1.1 stored them."""
        statement = "UPDATE candidates SET method = 'statement', confidence = 0.2 WHERE instr(assertion, ?)"
        with contextlib.closing(sqlite3.connect(self.private / "catalog.sqlite")) as catalog, catalog:
            assert catalog.execute(statement, [words]).rowcount == 1

    def findings(self, kind=None):
        return [item for item in self.json("check", code=None)["findings"] if kind in (None, item["kind"])]

    def pack(self, task):
        """The printed pack."""
        code, out, err = self.run("context", task)
        assert code == 0, err
        return out

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def git(self, *words):
        done = subprocess.run(["git", *map(str, words)], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, message="Change memory"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def copy(self, root):
        """The whole project, its repository included, in another folder."""
        return Project(shutil.copytree(self.root, root, symlinks=True), git=False, use=False)

    def stored(self):
        """path: bytes, of every file that the product keeps, shared or private."""
        folders = (self.root / ".aiwg", self.private)
        return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}

    def holding(self, word):
        """The kept files in which `word` occurs, compressed or not."""
        return [path for path, content in self.stored().items() if word.lower().encode() in unpacked(content).lower()]


def unpacked(content):
    if not content.startswith(zstandard.FRAME_HEADER):
        return content
    return zstandard.ZstdDecompressor().stream_reader(io.BytesIO(content), read_across_frames=True).read()


def claude_lines(turns, *, session="s1", start=0, cwd="/project"):
    """Claude Code records for `turns`, each text from the person or a (role, text) pair."""
    lines = []
    for number, turn in enumerate(turns, start):
        role, text = ("user", turn) if isinstance(turn, str) else turn
        record = {
            "type": role,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{session} {number}")),
            "parentUuid": None,
            "sessionId": session,
            "timestamp": f"2026-03-02T10:{number // 60 % 60:02}:{number % 60:02}.000Z",
            "cwd": os.fspath(cwd),
            "isSidechain": False,
            "message": {"role": role, "content": text if role == "user" else [{"type": "text", "text": text}]},
        }
        lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def claude_use(tool, **arguments):
    """The record of a tool call in the session of `claude_lines`. The same call has the same id."""
    use = {"type": "tool_use", "id": json.dumps([tool, arguments]), "name": tool, "input": arguments}
    return json.dumps({"type": "assistant", "sessionId": "s1", "message": {"content": [use]}}) + "\n"
