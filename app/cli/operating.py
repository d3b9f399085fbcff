"""Running an operation from the command line: preview it, ask on a terminal, or confirm a given id."""

import argparse
import difflib
import sys
import time

from compound_memory.app.cli.listing import brief
from compound_memory.app.cli.output import note, print_json, say
from compound_memory.core import Operation
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service.results import IntakeCounts, Preview, Result
from compound_memory.core.text.visible import counted

QUIET_SECONDS = 0.5
LOG_SECONDS = 2.0
_COUNTS = {
    "files": ("file", " read"),
    "messages": ("new message", ""),
    "candidates": ("new candidate", ""),
    "repeats": ("repeat", " of waiting candidates"),
    "alreadyKnown": ("lesson", " already known or decided"),
    "purgedMessages": ("message", " of purged sessions left out"),
    "badLines": ("bad line", " skipped"),
}


def operate(args: argparse.Namespace, pending: Operation) -> int:
    if args.confirm and args.operation_id is None and not args.dry_run:
        raise CompoundMemoryError("USAGE", "--confirm needs --operation-id. Run without --confirm to see the id.")
    if getattr(args, "allow_flagged", False):
        pending = pending.allow_flagged()
    command = {"command": f"compound-memory.{args.command.replace(' ', '.')}"}
    if args.confirm and not args.dry_run:
        with ProgressLine() as progress:
            result = pending.confirm(args.operation_id, progress=progress)
    else:
        preview = pending.preview()
        if args.json:
            print_json({**preview, **command})
            return 0
        _print_preview(preview, counts_lines=args.command == "use" and args.remove)
        if not preview["operationId"]:
            return 0
        if args.dry_run or not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
            say(f"\nNothing has changed. To apply, add: --confirm --operation-id {preview['operationId']}")
            return 0
        typed = _ask(f"\nType `{preview['phrase']}` to apply, or press Enter to leave it: ")
        if not typed:
            raise CompoundMemoryError("CANCELLED", "Nothing was typed, so nothing changed.")
        with ProgressLine() as progress:
            result = pending.confirm_typed(preview, typed, progress=progress)
    if args.json:
        print_json({**result, **command})
    else:
        _print_result(result)
    return 0


def print_counts(result: IntakeCounts) -> None:
    counts = [
        counted(number, noun) + rest
        for name, (noun, rest) in _COUNTS.items()
        if isinstance(number := result.get(name), int) and (number or name == "candidates")
    ]
    if counts:
        say(", ".join(counts) + ".")
    for failure in result.get("failed", ()):
        note(f"warning: {failure['source']} was not read. {failure['message']}")
    if result.get("candidates"):
        say("Review them with `compound-memory console`.")


class ProgressLine:
    """Progress on stderr, for work that takes a while: one line on a terminal, an occasional one in a log."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        self._drawn = False

    def __call__(self, done: int, total: int, label: str) -> None:
        if time.monotonic() < self._due:
            return
        self._drawn = sys.stderr.isatty()
        sys.stderr.write(
            f"\r{label}: {done:,} of {total:,}\x1b[K" if self._drawn else f"{label}: {done:,} of {total:,}\n"
        )
        sys.stderr.flush()
        self._due = time.monotonic() + (0.1 if self._drawn else LOG_SECONDS)

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        if self._drawn:
            sys.stderr.write("\r\x1b[K")


def _ask(question: str) -> str:
    """Ask on stdout and read a line. `input` would ask on stderr even where that is no terminal."""
    sys.stdout.write(question)
    sys.stdout.flush()
    return sys.stdin.readline().strip()


def _print_preview(preview: Preview, *, counts_lines: bool) -> None:
    """With `counts_lines`, what goes from a file is counted and not printed."""
    for step in preview["steps"]:
        if step["action"] == "activate" and not step["note"] and step["ref"] != preview["order"][-1]:
            continue  # A built-in part of what was asked for.
        say(f"{step['action']}  {brief(step['ref'])}" + (f"  ({step['note']})" if step["note"] else ""))
        before, after = (step["before"] or "").splitlines(), (step["after"] or "").splitlines()
        if counts_lines and len(before) > len(after):
            say(f"    {counted(len(before) - len(after), 'line')} out of {len(before):,}; --json shows them")
            continue
        changed = list(difflib.unified_diff(before, after, n=2, lineterm=""))[3:]
        for line in changed or [f" {line}" for line in after]:
            say("    …" if line.startswith("@@") else f"    {line[0]} {line[1:]}")
        for line in step.get("past", ()):
            say(f"      {line}")
    if not (preview["steps"] or preview["operationId"]):
        say("Nothing to do.")
    sys.stdout.flush()
    for text in (*preview["notes"], *preview.get("offers", ())):
        note(f"note: {text}")


def _print_result(result: Result) -> None:
    name = brief(result["operationId"])
    where = result["receipt"]["path"] or "kept in the private store"
    say(f"{'Already applied' if result['duplicate'] else 'Applied'} {name}. Receipt: {where}")
    print_counts(result)
    for command in result.get("nextActions", ()):
        say(f"Next: {command}")
    if result["undoable"]:
        say(f"`compound-memory undo {name}` reverses it.")
    for text in result["notes"]:
        note(f"note: {text}")
