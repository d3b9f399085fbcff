"""How fast the console starts and answers a key with 10,000 pending candidates, as ratios within one run.

    python tests/benchmarks/console_speed.py

Each figure is a median, from starting the process or writing a key to the bytes arriving in a 120x40 pseudo-terminal.
It needs no data folder, and does not run on Windows.
"""

import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from compound_memory.core.candidates.candidate import assertion_digest
from compound_memory.core.candidates.comparing import refresh_links
from compound_memory.core.service import Service
from compound_memory.core.store.digests import digest
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.workspace import Workspace

LONG, SHORT, STARTS, KEYS = 10_000, 20, 7, 57
TYPES = ("decision", "preference", "constraint", "procedure", "discovery")
CONSOLE = "import sys; from compound_memory.app.cli.main import main; sys.exit(main())"
MINIMAL = """
from textual.app import App
from textual.widgets import Static
class Minimal(App):
    def compose(self):
        yield Static("Queue")
Minimal().run()
"""


def make_project(root, size, environ):
    """Rows go straight into the catalog. One in fifty conflicts with the one before it."""
    root.mkdir()
    workspace = Workspace.open(root, actor="tester", environ=environ)
    setting_up = Service(root, actor="tester", environ=environ).setup.use()
    setting_up.confirm(setting_up.preview()["operationId"])
    with writing_catalog(workspace) as (snapshot, connection):
        refresh_links(snapshot, connection)  # As every writer of candidates does first.
        for number in range(size):
            text, name = f"Service {number} keeps its logs for {number % 90} days.", digest(str(number))
            row = [name, 1, "pending", TYPES[number % 5], digest(text), assertion_digest(text), number % 97 / 100]
            row += ["human", "workspace", "offline", "", name, snapshot.now, 0, text]
            connection.execute(f"INSERT INTO candidates VALUES ({', '.join('?' * len(row))})", row)
            connection.execute("INSERT INTO quotes VALUES (?, 'session', '', 0, 9, 'human', 1, ?)", [name, text])
            if number % 50 == 1:
                connection.execute("INSERT INTO links VALUES (?, 'conflicts', ?)", [name, digest(str(number - 1))])
    return root


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.since = descriptor, time.perf_counter()

    def send(self, keys):
        self.since = time.perf_counter()
        os.write(self.descriptor, keys.encode())

    def until(self, text):
        """Seconds from the start, or from the last key, until `text` is drawn."""
        seen = b""
        while text.encode() not in seen:
            if not select.select([self.descriptor], [], [], 60)[0]:
                raise TimeoutError(f"{text!r} was never drawn")
            seen = seen[-200:] + os.read(self.descriptor, 1 << 16)
        return time.perf_counter() - self.since

    def drain(self, quiet=0.05):
        while select.select([self.descriptor], [], [], quiet)[0]:
            os.read(self.descriptor, 1 << 16)


@contextmanager
def started(program, root, environ):
    ours, theirs = os.openpty()
    terminal, streams = Terminal(ours), dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([sys.executable, "-c", program], cwd=root, env=environ, **streams) as process:
        try:
            yield terminal
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def key_times(root, size, environ):
    """Moving the cursor, which in the long queue scrolls; then deciding, up to the next candidate being drawn."""
    with started(CONSOLE, root, environ) as terminal:
        terminal.until("ready")
        terminal.drain(0.5)
        if size == LONG:
            terminal.send("j" * 30)
            terminal.drain(0.5)
        moves = []
        for number in range(KEYS):
            terminal.send("k" if size == SHORT and number // (SHORT - 1) % 2 else "j")
            moves.append(terminal.until("▌"))
            terminal.drain()
        terminal.send("g\r")
        terminal.drain(0.5)
        decisions = []
        for number in range(2, 12):
            terminal.send("a")
            decisions.append(terminal.until(f"· {number} of"))
            terminal.drain(0.2)
    return statistics.median(moves), statistics.median(decisions)


def list_times(root, environ, *, reading):
    """In the queue or the reading list: opening it, moving the cursor, and rejecting."""
    with started(CONSOLE, root, environ) as terminal:
        opening = terminal.until("@1")
        terminal.drain(2)
        if reading:
            terminal.send("l")
            opening = terminal.until("keeps its logs")
            terminal.drain(0.5)
        times = {"j": [], "r": []}
        for key, drawn in [("j", "▌")] * KEYS + [("r", "✗")] * 11:
            terminal.send(key)
            times[key].append(terminal.until(drawn))
            terminal.drain(0.15)
        terminal.send("z" * 11)
        terminal.drain(1)
    return opening, statistics.median(times["j"]), statistics.median(times["r"])


def main():
    with tempfile.TemporaryDirectory() as scratch:
        environ = {"PATH": os.environ["PATH"], "HOME": scratch, "COMPOUND_MEMORY_HOME": scratch, "LANG": "C.UTF-8"}
        environ |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "COLUMNS": "120", "LINES": "40"}
        long, short = (make_project(Path(scratch, str(size)), size, environ) for size in (LONG, SHORT))
        starts = []
        for _ in range(STARTS):
            with started(MINIMAL, long, environ) as terminal:
                minimal = terminal.until("Queue")
            with started(CONSOLE, long, environ) as terminal:
                starts.append((minimal, terminal.until("Queue"), terminal.until("@1")))
        minimal, first, filled = map(statistics.median, zip(*starts, strict=True))
        (move, decide), (short_move, short_decide) = key_times(long, LONG, environ), key_times(short, SHORT, environ)
        reading, queue = list_times(long, environ, reading=True), list_times(long, environ, reading=False)
    print(f"{'':26}{'ms':>7}{'against':>9}{'ratio':>7}{'target':>8}")
    figures = (
        ("first frame", first, minimal, 2),
        ("filled queue", filled, minimal, 4),
        ("key to paint", move, short_move, 2),
        ("accept to next candidate", decide, short_decide, None),
        *zip(
            ("reading list: open", "reading list: move", "reading list: reject"), reading, queue, (2, 2, 2), strict=True
        ),
    )
    for name, seconds, baseline, target in figures:
        print(f"{name:26}{seconds * 1000:7.0f}{baseline * 1000:9.0f}{seconds / baseline:7.2f}{target or '':>8}")
    return int(any(target and seconds > baseline * target for _, seconds, baseline, target in figures))


if __name__ == "__main__":
    sys.exit(main())
