"""Steps that Windows does differently. Standard library only, and little of it: the warm path imports this."""

import os
import time
from pathlib import Path, PurePath

IS_WINDOWS = os.name == "nt"
RENAME_TRIES = 20
RENAME_PAUSE_SECONDS = 0.05


def rename(source: Path, target: Path) -> None:
    """Replace `target`. On Windows, retry briefly: a reader or a virus scanner may have it open."""
    for _ in range(RENAME_TRIES if IS_WINDOWS else 0):
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(RENAME_PAUSE_SECONDS)
    return os.replace(source, target)


def sqlite_uri(file: PurePath) -> str:
    """The address of an absolute path, to which `?mode=ro` and the like can be added.

    `as_uri` makes the server of a network share the URI's host, which SQLite refuses. Here it stays in the path.
    """
    path = file.as_posix()
    if not path.startswith("/"):
        path = f"/{path}"  # It starts with a drive.
    plain = (chr(byte) if byte < 128 and chr(byte) not in "%?#" else f"%{byte:02X}" for byte in os.fsencode(path))
    return f"file://{''.join(plain)}"


def installed_program(name: str) -> str:
    """The whole path of a program on the PATH, for starting it inside a clone.

    Given a bare name, Windows looks in the current folder first, and so does any system with `.` on its PATH.
    A clone could then bring the program.
    """
    file_name = f"{name}.exe" if IS_WINDOWS else name
    for entry in os.get_exec_path():
        folder = entry.strip('"')
        path = os.path.join(folder, file_name)
        if os.path.isabs(folder) and os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    raise FileNotFoundError(f"{name} is not on the PATH")
