"""Runs the user's model command: no shell, bounded time, bounded output."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from typing import IO

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.secrets import redact

MAX_OUTPUT_BYTES = 1_000_000
_POLL_SECONDS = 0.05


def run(command: Sequence[str], prompt: str, timeout: float) -> str:
    """Give `prompt` to the command on stdin and return what it printed."""
    if not command or not command[0].strip():
        raise CompoundMemoryError("MODEL_COMMAND_NOT_FOUND", "The model command is empty. Name a program to run.")
    # Files, unlike pipes, cannot block on a command that reads nothing or on a child that outlives it.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        stdin.write(prompt.encode("utf-8", "replace"))
        stdin.seek(0)
        process = _start(command, stdin, stdout, stderr)
        try:
            _wait(process, command[0], timeout, stdout, stderr)
        except BaseException:
            _kill_tree(process)
            raise
        if process.returncode:
            raise CompoundMemoryError(
                "MODEL_COMMAND_FAILED",
                f"The model command {command[0]} exited with status {process.returncode}"
                f"{_last_words(stderr) or _last_words(stdout)}. Check that it works by itself, then try again.",
            )
        return _read(stdout)


def _start(command: Sequence[str], stdin: IO[bytes], stdout: IO[bytes], stderr: IO[bytes]) -> subprocess.Popen[bytes]:
    program = shutil.which(command[0]) or command[0]  # Finds the `.cmd` shims that npm installs on Windows.
    try:
        return subprocess.Popen(
            [program, *command[1:]], stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
    except (OSError, ValueError) as error:
        raise CompoundMemoryError(
            "MODEL_COMMAND_NOT_FOUND",
            f"The model command {command[0]} could not start ({getattr(error, 'strerror', None) or error}). "
            "Install it or correct its name.",
        ) from error


def _wait(process: subprocess.Popen[bytes], name: str, timeout: float, stdout: IO[bytes], stderr: IO[bytes]) -> None:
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
        if time.monotonic() >= deadline:
            raise CompoundMemoryError(
                "MODEL_COMMAND_TIMEOUT",
                f"The model command {name} did not finish in {timeout:g} s. Allow it more time or use a faster model.",
            )


def _kill_tree(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read(file: IO[bytes]) -> str:
    file.seek(max(0, _size(file) - MAX_OUTPUT_BYTES))
    return file.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")


def _last_words(file: IO[bytes]) -> str:
    line = _read(file).strip().rpartition("\n")[2]
    printable = "".join(character for character in line if character.isprintable())
    return f" ({redact(printable)[:200]})" if printable else ""
