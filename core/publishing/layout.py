"""How a claim reads in the file: its words, under a heading and a label that say when it applies.

A line's place depends on its own scope alone, so one more fact moves no other, and the scope can be read back.
"""

import hashlib
import re
from functools import lru_cache

from compound_memory.core.documents.published import Part, escaped, line_key, unescaped
from compound_memory.core.entries.entries import Entry, load_entry
from compound_memory.core.facts.facts import load_fact
from compound_memory.core.facts.scopes import scope_of
from compound_memory.core.store.paths import is_personal
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.scope import Scope, ScopeChange

ALWAYS = "Always"
BEFORE_COMMAND = "Before you run a command"
FINISHING = "Before you finish"
ENTRIES = "About the project"
GENERAL = "In general"
BY_TASK = "Depending on the task"
TOP_FILES = "In files at the top of the project"
WORKING_RULES = (ALWAYS, BEFORE_COMMAND, FINISHING, ENTRIES, GENERAL, BY_TASK)
WORDS_DIGITS = 12

_IN_PATH = re.compile(r"In `([^`]+)`")
_LABEL = re.compile(
    r"In (?P<only>`.*`)|(?:When (?P<when>.*?)|(?P<cue>Before (?!`|you finish).*?))??"
    r"(?:(?:^|, )[Bb]efore (?P<before>`.*?`))?(?P<finishing>(?:^|, )[Bb]efore you finish)?(?: \((?P<paths>`.*`)\))?"
)


def rule_for(snapshot: Snapshot, ref: str) -> Part | None:
    """The line of a team's fact or entry, in any state. None if it is neither, or its words are gone."""
    if is_personal(ref):
        return None
    if fact := load_fact(snapshot, ref):
        return Part("rule", "", *place_for(scope_of(snapshot, ref), fact.value), " ".join(fact.value.split()))
    if entry := load_entry(snapshot, ref):
        return Part("rule", "", ENTRIES, "", " ".join(f"{entry_name(entry)} {entry.value}".split()))
    return None


def active_rules(snapshot: Snapshot) -> dict[str, Part]:
    standings = (one for kind in ("fact", "entry") for one in snapshot.ledger.of_kind(kind) if one.state == "active")
    return {one.ref: rule for one in standings if (rule := rule_for(snapshot, one.ref))}


def entry_name(entry: Entry) -> str:
    """What stands before an entry's value."""
    record = entry.record
    about = record.target if record.scope == "project" else f"{record.target}, for {record.scope}"
    return f"`{record.key}` ({about}):"


def place_for(scope: Scope, words: str) -> tuple[str, str]:
    """The heading and the label of a fact with this scope. The label leaves out what the words say already."""
    paths, finishing = list(scope.paths), scope.finishing or (scope.require_run and not scope.before)
    if scope.always:
        heading = ALWAYS
    elif scope.before:
        heading = BEFORE_COMMAND
    elif finishing:
        heading = FINISHING
    elif paths:
        heading, paths = _under_heading(paths)
    else:
        heading = BY_TASK if scope.when else GENERAL
    moments = []
    cue = re.sub(r"(?i)^when ", "", scope.when or "").rstrip(".:")
    if cue and not words.lower().startswith((f"when {cue.lower()}", f"{cue.lower()},")):
        moments.append(escaped(cue if cue.lower().startswith("before ") else f"when {cue}"))
    if scope.before:
        commands = (re.sub(r" !(\S+)", r"` without `\1", _code(command)) for command in scope.before)
        moments.append(f"before {' or '.join(commands)}")
    if finishing and heading != FINISHING:
        moments.append("before you finish")
    label, listed = ", ".join(moments), ", ".join(map(_code, paths))
    if not all(re.search(rf"(?<![\w/.]){re.escape(path.removesuffix('**'))}(?!\w)", words) for path in paths):
        label = f"{label} ({listed})" if label else f"in {listed}"
    return heading, " ".join((label[:1].upper() + label[1:]).split()).replace(":**", r":\*\*")


def scope_read(heading: str, label: str) -> ScopeChange:
    """The parts of a scope that a line in this place shows."""
    found = _LABEL.fullmatch(label)
    read = found.groupdict("") if found else {"when": label[:1].lower() + label[1:]}
    paths = re.findall(r"`([^`]+)`", read.get("only") or read.get("paths", ""))
    if under := _IN_PATH.fullmatch(heading):
        folder = under[1] if under[1].endswith("/") else ""
        if not paths:
            paths = [f"{folder}**" if folder else under[1]]
        elif not paths[0].startswith(folder):
            paths = [folder + path for path in paths]
    before = re.findall(r"`([^`]+)`", re.sub(r"` without `", " !", read.get("before", "")))
    return {
        "always": heading == ALWAYS,
        "paths": paths,
        "when": unescaped(read.get("when") or read.get("cue", "")) or None,
        "before": before,
        "finishing": heading == FINISHING or bool(read.get("finishing")),
    }


def rank(heading: str) -> tuple[int, str]:
    """The order of sections, which is also their claim on the budget. One that a person made comes early."""
    if heading in WORKING_RULES:
        return WORKING_RULES.index(heading), ""
    if under := _IN_PATH.fullmatch(heading):
        return len(WORKING_RULES) + (2 if under[1].endswith("/") else 0), under[1]
    return (len(WORKING_RULES) + 1, "") if heading == TOP_FILES else (0, heading)


@lru_cache(maxsize=1 << 14)
def mark(rule: Part) -> str:
    """What stands for a line in a receipt: a digest of its words, then one of the scope that its place shows."""
    return words_mark(rule.words) + _place_mark(rule.heading, rule.label)


@lru_cache(maxsize=1 << 14)  # A plan asks several times, and is made twice.
def words_mark(words: str) -> str:
    return _digits(line_key(words), WORDS_DIGITS)


@lru_cache(maxsize=1 << 12)
def _place_mark(heading: str, label: str) -> str:
    return _digits(line_key(ascii(scope_read(heading, label))), 6)


def _digits(text: str, count: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:count]


def _under_heading(paths: list[str]) -> tuple[str, list[str]]:
    """The heading for the first path, and what is left for the label to say."""
    *folders, name = paths[0].removeprefix("./").split("/")
    fixed = next((at for at, part in enumerate(folders) if re.search(r"[*?\[{]", part)), len(folders))
    if folder := "".join(f"{part}/" for part in folders[:fixed]):
        if paths in ([f"{folder}**"], [folder]):
            paths = []
        elif all(path.startswith(folder) and path not in (folder, f"{folder}**") for path in paths):
            paths = [path.removeprefix(folder) for path in paths]
        return f"In {_code(folder)}", [path.removeprefix("./") for path in paths]
    if folders or "*" in name:
        return f"In {_code(paths[0])}", paths if len(paths) > 1 else []
    return TOP_FILES, paths


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
