"""How a claim reads in the file: its words, under a heading and a label that say when it applies.

This place depends on its scope alone, which can be read back from it. `topics.py` may then find it a better one.
"""

import hashlib
import os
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
WORKING_RULES = (ALWAYS, BEFORE_COMMAND, FINISHING, ENTRIES, GENERAL)
WORDS_DIGITS = 12
PLACE_DIGITS = 5  # for the heading, and as many for the label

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
        scope = scope_of(snapshot, ref)
        if paths := [f"{path.rstrip('/')}/" if os.path.isdir(snapshot.root / path) else path for path in scope.paths]:
            scope = scope.changed({"paths": paths})
        return Part("rule", "", *place_for(scope, fact.value), " ".join(fact.value.split()))
    if entry := load_entry(snapshot, ref):
        return Part("rule", "", ENTRIES, "", " ".join(f"{entry_name(entry)} {entry.value}".split()))
    return None


def active_rules(snapshot: Snapshot) -> dict[str, Part]:
    standings = (one for kind in ("fact", "entry") for one in snapshot.ledger.active(kind))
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
        heading = BY_TASK if heading == TOP_FILES and scope.when else heading
    else:
        heading = BY_TASK if scope.when else GENERAL
    moments = []
    cue = re.sub(r"(?i)^when ", "", scope.when or "").rstrip(".:")
    opening = " ".join(cue.lower().split(" or ")[0].split())  # To say it before the words would stutter.
    if cue and not words.lower().startswith((f"when {opening}", f"{cue.lower()},")):
        moments.append(escaped(cue if cue.lower().startswith("before ") else f"when {cue}"))
    if scope.before:
        commands = (re.sub(r" !(\S+)", r"` without `\1", code(command)) for command in scope.before)
        moments.append(f"before {' or '.join(commands)}")
    if finishing and heading != FINISHING:
        moments.append("before you finish")
    label, listed = ", ".join(moments), ", ".join(map(code, paths))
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


@lru_cache(maxsize=1 << 12)
def is_topic(heading: str) -> bool:
    """Whether it only groups its lines, and sets no scope. So does any that a person made."""
    return heading not in (*WORKING_RULES, BY_TASK, TOP_FILES) and not _IN_PATH.fullmatch(heading)


def rank(heading: str) -> tuple[int, str]:
    """The order of sections, which is also their claim on the budget. Topics keep the order that they have."""
    order = (*WORKING_RULES, "", BY_TASK, "*", TOP_FILES, "/")
    if under := _IN_PATH.fullmatch(heading):
        return order.index("/" if under[1].endswith("/") else "*"), under[1]
    return order.index("" if is_topic(heading) else heading), ""


def claim_on_budget(rule: Part) -> tuple[int, str]:
    """A working rule keeps its rank under any heading."""
    own = (one for one in WORKING_RULES[:-1] if rule.place[:PLACE_DIGITS] == _place_mark(one, "")[:PLACE_DIGITS])
    return rank(next(own, rule.heading))


@lru_cache(maxsize=1 << 14)
def mark(rule: Part) -> str:
    """What stands for a line in a receipt: a digest of its words, then one of its place."""
    return words_mark(rule.words) + place_mark(rule)


def place_mark(rule: Part) -> str:
    return rule.place or _place_mark(rule.heading, rule.label)


def standing_for(line: Part, known: str) -> Part:
    """A line under a topic, as the rule whose mark is `known`. Only a label of its own can make it differ."""
    place = known[WORDS_DIGITS:]
    if line.label:
        place = place[:PLACE_DIGITS] + _place_mark("", line.label)[PLACE_DIGITS:]
    same = Part(line.kind, line.written, line.heading, line.label, line.words, place)
    same.is_nested = line.is_nested
    return same


@lru_cache(maxsize=1 << 14)  # A plan asks several times, and is made twice.
def words_mark(words: str) -> str:
    return _digits(line_key(words), WORDS_DIGITS)


@lru_cache(maxsize=1 << 12)
def _place_mark(heading: str, label: str) -> str:
    return "".join(_digits(line_key(text), PLACE_DIGITS) for text in (heading, ascii(scope_read("", label))))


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
        return f"In {code(folder)}", [path.removeprefix("./") for path in paths]
    if folders or "*" in name:
        return f"In {code(paths[0])}", paths if len(paths) > 1 else []
    return TOP_FILES, paths


def code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
