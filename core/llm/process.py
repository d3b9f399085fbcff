"""Runs a model's program: no shell, bounded time, bounded output."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import IO, NamedTuple

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text import own_requests

MAX_OUTPUT_BYTES = 1_000_000
_POLL_SECONDS = 0.05
_ON_WINDOWS = sys.platform == "win32"
_TASKKILL = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
# It reads the model's process id, and acts when its input closes. A signal handler would not serve the console's
# threads, a program that embeds us, or SIGKILL.
_GUARD = """
import contextlib, os, shutil, signal, subprocess, sys
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for pid in sys.stdin.read().split():
    with contextlib.suppress(OSError):
        if os.name == "nt":
            subprocess.run([sys.argv[1], "/F", "/T", "/PID", pid])
        else:
            os.killpg(int(pid), signal.SIGKILL)
for folder in sys.argv[2:]:
    shutil.rmtree(folder, ignore_errors=True)
"""


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Stopped(Exception):
    """The person stopped the work. The program has been ended."""


def on_path(program: str, environ: Mapping[str, str]) -> Iterator[Path]:
    """Each program of that name. Unlike `shutil.which` on Windows, it never looks in the current folder."""
    names = [program]
    if _ON_WINDOWS:
        endings = (environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        if Path(program).suffix.lower() not in filter(None, endings):
            names = [program + ending for ending in endings if ending]
    for folder in filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep)):
        for name in names:
            if os.path.isfile(file := Path(folder, name)) and os.access(file, os.X_OK):
                yield file


def run(
    command: Sequence[str],
    prompt: str,
    timeout: float,
    *,
    name: str = "",
    folder: Path | None = None,
    scratch: Path | None = None,
    environ: Mapping[str, str] = os.environ,
    stop: Event | None = None,
) -> Finished:
    """Give `prompt` to the command on stdin and return what it printed. If we are killed, it and `scratch` go too."""
    if not command or not command[0].strip():
        raise CompoundMemoryError("MODEL_COMMAND_NOT_FOUND", "The model command is empty. Name a program to run.")
    # Files, unlike pipes, cannot block on a command that reads nothing or on a child that outlives it.
    with (
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
        _guard(scratch) as guard,
    ):
        stdin.write(prompt.encode("utf-8", "replace"))
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [_located(command[0], environ), *command[1:]],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**environ, own_requests.VARIABLE: "1"},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise CompoundMemoryError(
                "MODEL_COMMAND_NOT_FOUND",
                f"The model command {command[0]} could not start ({getattr(error, 'strerror', None) or error}). "
                "Install it or correct its name.",
            ) from error
        try:
            guard.write(b"%d\n" % process.pid)
            _wait(process, name or command[0], timeout, stdout, stderr, stop)
        except BaseException:
            _kill_tree(process)
            raise
        return Finished(process.returncode, _read(stdout), _read(stderr))


def _located(program: str, environ: Mapping[str, str]) -> str:
    """What to run. On Windows, a whole path: a bare name may run from the current folder, or miss npm's shims."""
    if not _ON_WINDOWS:
        return program
    folder, name = os.path.split(program)
    if found := next(on_path(name, {**environ, "PATH": os.path.abspath(folder)} if folder else environ), None):
        return str(found)
    raise FileNotFoundError("no such program")


@contextlib.contextmanager
def _guard(scratch: Path | None) -> Iterator[IO[bytes]]:
    command = [sys.executable, "-I", "-S", "-c", _GUARD, _TASKKILL, *([str(scratch)] if scratch else [])]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, bufsize=0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as guard:
        assert guard.stdin
        try:
            yield guard.stdin
        finally:
            _kill_tree(guard)


def _wait(
    process: subprocess.Popen[bytes],
    name: str,
    timeout: float,
    stdout: IO[bytes],
    stderr: IO[bytes],
    stop: Event | None,
) -> None:
    deadline = time.monotonic() + timeout
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        # Progress and reasoning go to stderr, so it is allowed more.
        if _size(stdout) > MAX_OUTPUT_BYTES or _size(stderr) > 20 * MAX_OUTPUT_BYTES:
            raise CompoundMemoryError(
                "MODEL_REPLY_TOO_LARGE",
                f"The model command {name} printed far more than a reply. Use a command that prints only its answer.",
            )
        if process.returncode is not None:
            return
        if stop and stop.is_set():
            raise Stopped
        if time.monotonic() >= deadline:
            raise CompoundMemoryError(
                "MODEL_COMMAND_TIMEOUT",
                f"The model command {name} did not finish in {timeout:g} s. "
                "Allow more with --timeout, or use a faster model.",
            )


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run([_TASKKILL, "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read(file: IO[bytes]) -> str:
    file.seek(max(0, _size(file) - MAX_OUTPUT_BYTES))
    return file.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")
