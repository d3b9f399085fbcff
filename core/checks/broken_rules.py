"""Added lines that hold what a fact forbids. So a rule also holds for people, and for agents that have no hooks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from compound_memory.core.checks.finding import Finding
from compound_memory.core.documents.published import block_emptied
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scopes
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.revisions import read_blobs
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode, is_binary
from compound_memory.core.text.globs import is_within
from compound_memory.core.text.patterns import added_lines, may_hold

LARGEST_FILE = 16 << 20
_DETAIL = "Line {} adds text that a fact forbids. `compound-memory why {}` shows the fact."


def broken_rules(snapshot: Snapshot, changes: Sequence[tuple[str, str]], base: str) -> Iterator[Finding]:
    """The findings in these files, each given by its name at the commit `base` and its name now."""
    rules = [
        (fact, scope)
        for handle, scope in scopes(snapshot).items()
        if scope.forbid_text and not is_personal(handle)
        if (fact := load_fact(snapshot, handle)) and fact.state == "active"
    ]
    if not rules:
        return
    changes = [(old, new) for old, new in changes if ".aiwg" not in (new or old).split("/")]
    earlier = _files_at(snapshot.root, base, {old for old, _ in changes if old})
    come: list[tuple[str, str, str, int]] = []
    gone: Counter[tuple[str, str]] = Counter()
    for old_name, name in changes:
        covering = [(fact, scope) for fact, scope in rules if is_within(scope.paths, name or old_name)]
        if not covering:
            continue
        was, text = _own_text(earlier.get(old_name, b"")), _own_text(_read(snapshot.root / name))
        old, new = was.split("\n"), text.split("\n")
        for fact, scope in covering:
            patterns = [pattern for pattern in scope.forbid_text if may_hold(pattern, text) or may_hold(pattern, was)]
            gone.update((fact.handle, old[at].strip()) for at in _added(patterns, new, old))
            # A rules file that states the fact does not break it.
            come += [
                (fact.handle, new[at].strip(), name, at + 1)
                for at in _added(patterns, old, new)
                if fact.value not in new[at]
            ]
    for handle, line, name, number in come:
        if gone[handle, line]:  # It moved here from another file.
            gone[handle, line] -= 1
            continue
        name = name.encode("utf-8", "replace").decode()
        # The id holds no line number and no commit, so a dismissal lasts as long as the line does.
        detail, inputs = _DETAIL.format(number, handle), digest_json(line)
        yield Finding("broken-rule", "warning", (name, handle), detail, inputs=inputs, line=number, paths=(name,))


def broken_anywhere(snapshot: Snapshot) -> Iterator[Finding]:
    """Every finding that `check --since` could report, whatever commit it was given."""
    names = ask_git(snapshot.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    return broken_rules(snapshot, [("", name) for name in names.split("\0") if name], "")


def _added(patterns: Sequence[str], old: Sequence[str], new: Sequence[str]) -> list[int]:
    return sorted({at for pattern in patterns for at in added_lines(pattern, old, new)})


def _files_at(root: Path, commit: str, names: set[str]) -> dict[str, bytes]:
    if not names:
        return {}
    listing = ask_git(root, "ls-tree", "-rz", commit)
    entries = (entry.partition("\t") for entry in (listing or "").split("\0"))
    objects = {name: about.split()[2] for about, _, name in entries if name in names and about.startswith("100")}
    blobs = read_blobs(root, objects.values())
    if listing is None or not blobs.keys() >= set(objects.values()):
        raise CompoundMemoryError("GIT_FAILED", f"Git could not read the files at {commit[:12]}. Fetch it in full.")
    return {name: blobs[blob] for name, blob in objects.items()}


def _read(file: Path) -> bytes:
    """Nothing for a link, a folder, or a file too large to be written by hand."""
    is_plain = file.is_file() and not file.is_symlink() and file.stat().st_size <= LARGEST_FILE
    return file.read_bytes() if is_plain else b""


def _own_text(content: bytes) -> str:
    """A file's text, with the lines of a published block left empty."""
    return "" if is_binary(content) else block_emptied(decode(content))
