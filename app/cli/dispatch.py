"""Runs a command line. Only the chosen command's module is imported, because agents start `context` often."""

import gc
import os
import sys

from compound_memory.app.cli.output import note, print_json, use_utf8
from compound_memory.app.cli.parsing import PROGRAM, load_commands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service, named_error

REFUSED, USAGE, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
# Loading a store makes many objects and little garbage, and the default of 700 scans them again and again.
YOUNG_OBJECTS = 50_000
_SHARED_VALUES = ("--root", "--reviewer")


def dispatch(words: list[str]) -> int:
    use_utf8()
    try:
        code = _run_or_report(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        note("Interrupted. An operation is either whole or not there; run the command again.")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again as it exits.
        return PIPE_CLOSED
    return code


def _run_or_report(words: list[str]) -> int:
    name = ""
    try:
        leading, rest = _split_at_command(words)
        commands = load_commands(rest[0])
        name = next((name for name in commands.parsers if name.split() in (rest[:1], rest[:2])), "")
        if not name:
            from compound_memory.app.cli.overview import answer_without_command

            return answer_without_command(rest)
        " ".join(words).encode()  # Arguments that are not text are refused here, for every command.
        args = commands.top.parse_args([*name.split(), *leading, *rest[len(name.split()) :]])
        gc.set_threshold(YOUNG_OBJECTS)
        code: int = args.run(Service(args.root or None, actor=args.reviewer), args)
        return code
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 0
    except BrokenPipeError:
        raise
    except Exception as error:
        failure = error if isinstance(error, CompoundMemoryError) else _explain(error)
    if "--json" in words:
        problem = {"code": failure.code, "message": failure.message}
        command = f"{PROGRAM}.{name.replace(' ', '.')}".rstrip(".")
        print_json(
            {
                "schemaVersion": "aiwg.compound-memory.command.v1",
                "status": "error",
                "command": command,
                "error": problem,
            }
        )
    else:
        note(f"error: {failure.message}")
    return 0 if name == "hook" else USAGE if failure.code == "USAGE" else REFUSED


def _explain(error: Exception) -> CompoundMemoryError:
    """Name an error that the core did not. A traceback is for developers: it can show memory's text."""
    if named := named_error(error):
        return named
    if os.environ.get("COMPOUND_MEMORY_DEBUG"):
        raise error
    advice = "Run it again with COMPOUND_MEMORY_DEBUG=1 to see where, and please report it."
    return CompoundMemoryError("INTERNAL", f"The command failed unexpectedly ({type(error).__name__}). {advice}")


def _split_at_command(words: list[str]) -> tuple[list[str], list[str]]:
    """The flags of every command may also stand before its name."""
    at = 0
    while at < len(words) and words[at].partition("=")[0] in (*_SHARED_VALUES, "--json"):
        at += 2 if words[at] in _SHARED_VALUES else 1
    leading, rest = words[:at], words[at:]
    return leading, [*rest[1:], "--help"] if rest[:1] == ["help"] else rest or ["console"]
