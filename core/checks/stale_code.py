"""Findings about facts whose code, or whose scope's files, are gone or have changed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from compound_memory.core.checks.finding import Finding, confirm_again, retire
from compound_memory.core.checks.results import Remedy
from compound_memory.core.facts.anchors import Anchor, Code, declaration_anchors, once_each
from compound_memory.core.facts.declarations import named_in, telling_word
from compound_memory.core.facts.facts import Fact, is_pulled, load_facts
from compound_memory.core.facts.missing_names import CODE_FILES, PLAIN_PATCH, checkout_of
from compound_memory.core.facts.scopes import scopes, unmatched_globs
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.globs import fixed_folder

_NEVER = 1 << 62


def stale_code(snapshot: Snapshot, among: Sequence[Fact] | None = None) -> Iterator[Finding]:
    checkout = checkout_of(snapshot)
    code = checkout.code
    among = load_facts(snapshot) if among is None else among
    facts = [fact for fact in among if fact.state == "active" and not fact.is_pulled]
    unanchored = {
        fact.handle: (fact.value, int(datetime.fromisoformat(fact.standing.latest.receipt.completed_at).timestamp()))
        for fact in facts
        if fact.records[0].declarations is None and not fact.standing.last_meta.get("undeclared")
    }
    past = past_anchors(code, unanchored)
    anchored = {fact.handle: [*fact.anchors, *past.get(fact.handle, ())] for fact in facts}
    distinct = {digest_json(anchor): anchor for anchors in anchored.values() for anchor in anchors}
    gone = set(map(digest_json, code.missing(distinct.values())))
    renamed = checkout.renamed({one["path"] for key, one in distinct.items() if key in gone and one["kind"] == "path"})
    for fact in facts if gone else ():
        handle = fact.handle
        if missing := once_each([anchor for anchor in anchored[handle] if digest_json(anchor) in gone]):
            kind = missing[0]["kind"]
            fault = (
                "gives a constant a value that the code" if kind == "constant" else f"names a {kind} that the project"
            )
            fixes = [retire(handle), confirm_again(handle)]
            if any(anchor["kind"] == "path" and anchor["path"] in renamed for anchor in missing):
                fixes.insert(0, Remedy("Follow the rename", "line mend", (handle,)))
            yield Finding(
                "stale-code",
                "warning",
                (handle,),
                f"It {fault} no longer has. `why` names it, and `line add TEXT --replaces HANDLE` edits the fact.",
                tuple(fixes),
                # Packs know only the recorded anchors, and must arrive at the same id to honour a dismissal.
                [anchor for anchor in missing if anchor in fact.anchors] or missing,
                paths=tuple(anchor["path"] for anchor in missing),
                in_words=redact(" ".join(dict.fromkeys(_in_words(code, anchor, renamed) for anchor in missing))),
            )


def _in_words(code: Code, anchor: Anchor, renamed: Mapping[str, str]) -> str:
    kind, name, path = anchor["kind"], anchor["name"], anchor["path"]
    if kind == "constant" and (now := ", ".join(next(code.values_now([anchor]))[1][:5])):
        return f"In {path}, {name} was {anchor['value']} when this was approved. Now {name} is {now}."
    if kind == "path" and path in renamed:
        return f"It names {path}, which was renamed to {renamed[path]}."
    if kind == "path":
        return f"It names {path}, which the project no longer has."
    return f"It names the {kind} {name}, which was in {path} and which the project no longer has."


def past_anchors(code: Code, facts: Mapping[str, tuple[str, int]]) -> dict[str, list[dict[str, str]]]:
    """For each text and time of approval, the declarations that it has agreed with since, and does not agree with now.

    Outside git, and before the first commit of a shallow clone, there is nothing to find.
    """
    holding = code.declarations_of([text for text, _ in facts.values()])
    doubtful = {
        key: sorted(named)
        for (key, (text, _)), anchors in zip(facts.items(), holding, strict=True)
        if (named := set(named_in(text)) - {(anchor["kind"], anchor["name"]) for anchor in anchors or ()})
    }
    if not doubtful:
        return {}
    words = {telling_word(name) if kind == "flag" else name for named in doubtful.values() for kind, name in named}
    before = list(_replaced_code(code, words, min(facts[key][1] for key in doubtful)))
    return {
        key: declaration_anchors(text, named, [(path, lines) for moment, path, lines in before if moment >= approved])
        for key, named in doubtful.items()
        for text, approved in [facts[key]]
    }


def _replaced_code(code: Code, words: set[str], since: int) -> Iterator[tuple[int, str, str]]:
    """When each change to a line with one of the words was committed, its file, and the lines that stood there."""
    options = ("-U3", *PLAIN_PATCH, f"-G{'|'.join(sorted(words))}")
    log = ("log", "-p", "-m", "--first-parent", "--no-show-signature", "--format=%x00%ct", f"--since=@{since - 1}")
    uncommitted = ask_git(code.root, "diff", *options, "HEAD", *CODE_FILES) or ""
    for commit in f"{_NEVER}\n{uncommitted}{ask_git(code.root, *log, *options, *CODE_FILES) or ''}".split("\0"):
        moment, *patches = commit.split("\ndiff --git ")
        for patch in patches if moment.strip().isdecimal() else ():
            if header := re.search(r"^--- (.+?)\t?\n\+\+\+ .*\n", patch, re.MULTILINE):
                lines = patch[header.end() :].split("\n")
                yield int(moment), header[1], "\n".join(line[1:] for line in lines if line.startswith((" ", "-")))


def unmatched_scopes(snapshot: Snapshot) -> Iterator[Finding]:
    active = {
        handle: scope for handle, scope in scopes(snapshot).items() if snapshot.ledger.state_of(handle) == "active"
    }
    unmatched = unmatched_globs(snapshot, {glob for scope in active.values() for glob in scope.paths})
    for handle, scope in active.items():
        if (dead := [glob for glob in scope.paths if glob in unmatched]) and not is_pulled(snapshot, handle):
            detail = "A path in its scope matches no file. `line scope` changes it."
            words = f"Its scope has {', '.join(dead)}, which no file matches."
            fixes = (Remedy("Drop those paths", "line scope --drop-unmatched", (handle,)), retire(handle))
            folders = tuple(filter(None, map(fixed_folder, dead)))
            yield Finding("stale-scope", "warning", (handle,), detail, fixes, dead, paths=folders, in_words=words)
