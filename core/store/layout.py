"""Planning the files that make a folder a workspace."""

import os
import uuid

from compound_memory.core.store.draft import Draft
from compound_memory.core.store.files import TEMPORARY_SUFFIX
from compound_memory.core.store.git import ask_git, refusal
from compound_memory.core.store.paths import LOCAL_PRIVATE, LOG_VIEW, RECEIPTS, SETTINGS, VIEWS
from compound_memory.core.store.settings import FORMAT, TEMPLATE
from compound_memory.core.store.sharing import PLACES, ignore_warnings, sparse_warning
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

GITIGNORE = ".aiwg/.gitignore"
GITATTRIBUTES = ".aiwg/.gitattributes"
IGNORED = [*(name.removeprefix(".aiwg") for name in (*VIEWS, f"{LOCAL_PRIVATE}/")), f"*{TEMPORARY_SUFFIX}"]
# Raw copies must stay byte-identical.
# GitHub folds generated files in a pull request, where reviewers read `diff` in place of the receipts.
ATTRIBUTES = [
    "/wiki/raw/** -text",
    f"{RECEIPTS.removeprefix('.aiwg')}/** linguist-generated=true",
]
# Earlier releases wrote this. It merges two opposite edits of a sentence by keeping both.
UNION_MERGE = "/wiki/topics/*.md merge=union"


def plan_layout(draft: Draft) -> None:
    draft.refuse_if_left_out()
    if not draft.is_set_up:
        settings = TEMPLATE.format(format=FORMAT, workspace_id=uuid.uuid4())
        draft.write(SETTINGS, settings.encode(), identity="a new workspace id")
        draft.report.show("create", SETTINGS, note="the settings, with a new random workspace id")
    # We write the log only once it is ignored, so one that is there before that is AIWG's, and may be tracked.
    log = [] if os.path.lexists(draft.root / LOG_VIEW) else [ignore_line(LOG_VIEW)]
    for locator, wanted in ((GITIGNORE, IGNORED + log), (GITATTRIBUTES, ATTRIBUTES)):
        present = lines_of(draft, locator)
        if missing := [line for line in wanted if line not in present]:
            draft.write(locator, "\n".join([*present, *missing, ""]).encode())
            draft.report.show("extend" if present else "create", locator, after="\n".join(missing))
    if has_union_merge(draft):
        kept = [line for line in lines_of(draft, GITATTRIBUTES) if line.split() != UNION_MERGE.split()]
        draft.write(GITATTRIBUTES, "\n".join([*kept, ""]).encode())
        draft.report.show("edit", GITATTRIBUTES, before=UNION_MERGE, note="opposite edits of a page will conflict")
    draft.report.notes += git_warnings(draft)


def has_union_merge(snapshot: Snapshot) -> bool:
    return any(line.split() == UNION_MERGE.split() for line in lines_of(snapshot, GITATTRIBUTES))


def ignore_line(locator: str) -> str:
    return locator.removeprefix(".aiwg")


def lines_of(snapshot: Snapshot, locator: str) -> list[str]:
    return decode(snapshot.read(locator) or b"").splitlines()


def git_warnings(snapshot: Snapshot) -> list[str]:
    """What keeps git from sharing this memory as intended."""
    if not snapshot.paths.in_git:
        return []
    if cause := refusal(snapshot.root):
        return [cause]
    documents = (one.latest.change for kind in ("page", "source") for one in snapshot.ledger.of_kind(kind))
    kept = [change.path for change in documents if change.path and change.state == "active"]
    warnings = ignore_warnings(snapshot.paths, [*PLACES, *kept])
    if sparse := sparse_warning(snapshot.paths):
        warnings.append(sparse)
    if others := [name for name, is_read in snapshot.personal_clones.items() if not is_read]:
        warnings.append(
            f"Your personal facts in {snapshot.personal_root / others[0]} are not served here: they are from another "
            "repository with this workspace id. If it is the same project, add that repository as a git remote."
        )
    local = snapshot.root / LOCAL_PRIVATE
    if local != snapshot.paths.private and (local / snapshot.paths.catalog.name).exists():
        warnings.append(
            f"{LOCAL_PRIVATE} holds a queue and evidence that are not in use, and `git clean -x` would delete them. "
            f"If they are yours, put that folder in place of {snapshot.paths.private}."
        )
    if has_union_merge(snapshot):
        warnings.append(
            f"`merge=union` in {GITATTRIBUTES} keeps both sides where branches disagree on a topic page. "
            "Run `compound-memory use`, and commit."
        )
    if tracked := (ask_git(snapshot.root, "ls-files", "--", *VIEWS) or "").split():
        warnings.append(f"Git tracks generated files, which will conflict. Run `git rm --cached {' '.join(tracked)}`.")
    return warnings
