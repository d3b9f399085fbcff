"""What git knows about a published file: which lines this branch added, and which a merge got wrong."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from compound_memory.core.documents.published import LINKED_FILE, Part, block_spans, body_of, parts_of
from compound_memory.core.publishing.blocks import Preference
from compound_memory.core.publishing.layout import mark, words_mark
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.snapshot import Snapshot

RECENT_MERGES = RECENT_COMMITS = 10
RECENT_ELSEWHERE = 50  # commits to the file on other branches
# While git waits for a conflict to be resolved, one of these names the commit that is coming in.
_INCOMING = ("MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")


def added_on_branch(snapshot: Snapshot, name: str) -> Preference:
    """Prefer the lines that no other branch has, and else those that no other branch has added a line below."""

    @cache
    def shared_lines() -> set[str]:
        branch = (ask_git(snapshot.root, "branch", "--show-current") or "").strip()
        others = ("--not", f"--exclude={branch}", "--branches", "--remotes")
        commits = (ask_git(snapshot.root, "rev-list", "--boundary", "HEAD", *others, "--") or "").split()
        fork = next((commit[1:] for commit in commits if commit.startswith("-")), "HEAD")
        return set(_text_at(snapshot, fork, name).splitlines())

    @cache
    def followed_elsewhere() -> set[str]:
        log = ("log", f"-{RECENT_ELSEWHERE}", "--format=", "-U1", "--no-color", "--no-textconv", "--branches")
        patches = ask_git(snapshot.root, *log, "--remotes", "--not", "HEAD", "--", f":(literal){name}") or ""
        return set(re.findall(r"(?m)^ (.*?)\r?\n\+", patches))

    def prefer(items: Sequence[Part]) -> Sequence[Part]:
        if not snapshot.paths.in_git:
            return ()
        lines = {item: item.written.partition("\n")[0].rstrip("\r") for item in items}
        if own := [item for item in items if lines[item] not in shared_lines()]:
            return own
        free = [item for item in items if lines[item] not in followed_elsewhere()]
        return free if len(free) < len(items) else ()

    return prefer


def undone_by_merges(snapshot: Snapshot, name: str, present: set[str], recognized: Callable[[Part], Part]) -> set[str]:
    """The marks of the lines that one side of a merge added or removed, where the result has the other side's text.

    That is how taking one side of a conflict looks, and nobody meant to edit those lines.
    """
    root, undone = snapshot.root, set[str]()
    if not snapshot.paths.in_git:
        return undone

    def marks_at(commit: str) -> set[str]:
        return {mark(recognized(part)) for file in (name, LINKED_FILE) for part in _rules_at(snapshot, commit, file)}

    def changed_between(base: str, *sides: str) -> set[str]:
        """The lines that a side changed, and that are now as they were at the base."""
        before = marks_at(base)
        return {line for side in sides for line in before ^ marks_at(side) if (line in present) == (line in before)}

    def base_of(*sides: str) -> str:
        return (ask_git(root, "merge-base", *sides) or sides[0]).strip()

    for incoming in _INCOMING:
        if ask_git(root, "rev-parse", "--quiet", "--verify", incoming):
            base = base_of("HEAD", incoming) if incoming == "MERGE_HEAD" else f"{incoming}^"
            undone |= changed_between(base, "HEAD", incoming)
    log = ("log", "--merges", "--full-history", f"-{RECENT_MERGES}", "--format=%H %P", "--")
    for line in (ask_git(root, *log, f":(literal){name}", LINKED_FILE) or "").splitlines():
        merge, *sides = line.split()
        since = ("log", "--no-merges", "--format=%H", "-1", '-G"operation": "publish"', f"{merge}..HEAD", "--", ".aiwg")
        if not ask_git(root, *since):  # A later `publish` has mended it.
            undone |= changed_between(base_of(*sides), *sides) - (marks_at(merge) ^ present)
    return undone


def last_committed(snapshot: Snapshot, name: str, words: set[str]) -> list[Part]:
    """The rules of the file's last commit that had a line with one of these marks, if a recent one had."""
    log = ask_git(snapshot.root, "log", f"-{RECENT_COMMITS}", "--format=%H", "--", f":(literal){name}")
    versions = (_rules_at(snapshot, commit, name) for commit in (log or "").split())
    return next((rules for rules in versions if any(words_mark(rule.words) in words for rule in rules)), [])


def _rules_at(snapshot: Snapshot, commit: str, name: str) -> list[Part]:
    text = _text_at(snapshot, commit, name)
    parts = (part for start, end in block_spans(text) for part in parts_of(body_of(text[start:end])))
    return [part for part in parts if part.kind == "rule"]


def _text_at(snapshot: Snapshot, commit: str, name: str) -> str:
    return ask_git(snapshot.root, "cat-file", "blob", f"{commit}:./{name}") or ""
