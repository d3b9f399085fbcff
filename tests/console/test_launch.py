"""The `console` command, as a process."""

import os
import re
import select
import subprocess
import sys

import pytest
from console import sample as said
from console.driver import PATIENCE
from support import COMMAND


@pytest.mark.parametrize("words", [["console"], []])
def test_without_a_terminal_it_points_at_review(project, words):
    code, out, err = project.run(*words)
    assert (code, out) == (1, "")
    assert "compound-memory review" in err
    assert project.error(*words) == "NO_TERMINAL"


def test_the_first_frame_needs_neither_pydantic_nor_the_store():
    imports = "import sys, compound_memory.app.cli.commands.launching, compound_memory.app.console.launch"
    done = subprocess.run([sys.executable, "-c", f"{imports}; print(*sys.modules)"], capture_output=True, text=True)
    loaded = done.stdout.split()
    assert "compound_memory.app.console.home" in loaded
    assert not {"pydantic", "rapidfuzz", "sqlite3", "compound_memory.core.store.workspace"} & set(loaded)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminal")
def test_in_a_real_terminal_with_keys_typed_ahead(sample):
    ours, theirs = os.openpty()
    environ = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)

    def wait_for(pattern):
        seen = b""
        while not (found := re.search(pattern, seen)):
            assert select.select([ours], [], [], PATIENCE)[0], seen[-2000:]
            seen += os.read(ours, 1 << 16)
        return found[0]

    with subprocess.Popen(COMMAND, cwd=sample.root, env=environ, **streams) as process:
        try:
            wait_for(b"Queue")
            os.write(ours, b"\rac")
            os.write(ours, wait_for(rb"apply 1 [0-9a-f]{4}") + b"\rq")
            wait_for(rb"\x1b\[\?1049l")  # It leaves the alternate screen.
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert said.NEW_TIMEOUT in sample.pack("upload timeout")
