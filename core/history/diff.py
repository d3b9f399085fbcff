"""What this checkout does to memory, against a git revision. Reviewers read it in place of the receipts."""

from collections.abc import Iterator
from contextlib import closing
from typing import get_args

from compound_memory.core.candidates.known import known_claims
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.effects import CLAIM_KINDS, effect_of, operation_effects, record_effects
from compound_memory.core.history.results import Diff, DiffedOperation, Effect
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import SCOPE_PREFIX, Receipt, State
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.revisions import CommittedSnapshot, fork_point, shared_files_at
from compound_memory.core.store.snapshot import Snapshot, TeamSnapshot
from compound_memory.core.wiki.pages import Page, load_pages, wiki_locators
from compound_memory.core.wiki.topics import REF_PREFIX, TOPICS, topic_locator

_MEMORY_KINDS = (*CLAIM_KINDS, "page")
_ADDING = ("added", "restored")
_RETIRING = set(get_args(State)) - {"active"}


def diff(snapshot: Snapshot, revision: str = "HEAD") -> Diff:
    """What memory has changed since the branch left `revision`, as in a pull request, uncommitted work too."""
    root, snapshot = snapshot.root, TeamSnapshot(snapshot.workspace)
    if not snapshot.paths.in_git:
        raise CompoundMemoryError("NOT_IN_GIT", f"{root} is not in a git repository. `log` shows its history.")
    unborn = revision == "HEAD" and ask_git(root, "rev-parse", "--verify", "--quiet", "HEAD", accept=(1,)) is not None
    base = None if unborn else fork_point(root, revision)
    with closing(CommittedSnapshot(snapshot.workspace, shared_files_at(root, base) if base else {})) as before:
        new = [receipt for name, receipt in snapshot.ledger.receipts.items() if name not in before.ledger.receipts]
        names = (*snapshot.ledger.standings, *before.ledger.standings)
        refs = list(dict.fromkeys(ref.removeprefix(SCOPE_PREFIX) for ref in names))
        effects = [*_settings(before, snapshot), *record_effects(before, snapshot, refs, snapshot)]
        effects += _edited_pages(before, snapshot, {effect["ref"]: effect for effect in effects})
        effects += (effect for receipt in new for effect in operation_effects(receipt, snapshot.ledger.receipts))
        effects += _lost_receipts(before, snapshot)
    result: Diff = {
        "schemaVersion": "compound-memory.diff.v1",
        "ref": revision,
        "base": base,
        "added": [],
        "retired": [],
        "changed": [],
        "operations": list(map(_operation, new)),
    }
    for effect in effects:
        if effect["kind"] in _MEMORY_KINDS and effect["action"] in _ADDING:
            result["added"].append(effect)
        elif effect["kind"] in _MEMORY_KINDS and effect["action"] in _RETIRING:
            result["retired"].append(effect)
        else:
            result["changed"].append(effect)
    return result


def _settings(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    old, new = before.settings.context.guidance, after.settings.context.guidance
    for action, lines, others in (("added", new, old), ("removed", old, new)):
        for line in (line for line in lines if line not in others):
            effect = effect_of(action, "guidance", "context.guidance")
            effect["value"] = redact(line)
            if action == "added":
                effect["notes"].append("Agents get it as a trusted instruction.")
            yield effect
    if old != new and set(old) == set(new):
        effect = effect_of("reordered", "guidance", "context.guidance")
        effect["value"], effect["before"] = redact(" | ".join(new)), redact(" | ".join(old))
        yield effect
    was, now = _other_settings(before), _other_settings(after)
    for name in (name for name in now if now[name] != was[name]):
        if before.is_set_up or "." in name:  # Setting up gives every project an id and add-ons.
            effect = effect_of("changed", "setting", f"{SETTINGS}: {name}")
            effect["value"], effect["before"] = redact(now[name]), redact(was[name])
            yield effect


def _other_settings(snapshot: Snapshot) -> dict[str, str]:
    flat: dict[str, str] = {}
    for table, content in snapshot.settings.to_json().items():
        pairs = content.items() if isinstance(content, dict) else [("", content)]
        flat |= {f"{table}.{key}".rstrip("."): str(value) for key, value in pairs}
    del flat["context.guidance"]
    return flat


def _edited_pages(before: Snapshot, after: Snapshot, described: dict[str, Effect]) -> list[Effect]:
    """The effects of edits that people made to pages with their own tools, which are served too."""
    old, new = ({page.locator: page for page in load_pages(one, wiki_locators(one))[0]} for one in (before, after))
    effects = []
    for locator in sorted(old.keys() | new.keys()):
        was, page = old.get(locator), new.get(locator)
        if _own_lines(before, was) == _own_lines(after, page):
            continue
        effect = described.get(redact(locator))
        if effect is None:
            effect = effect_of("edited" if was and page else "added" if page else "removed", "page", locator)
            effect["value"] = redact(page.title) if page else None
            effects.append(effect)
        if page and not page.verified:
            effect["notes"].append("No receipt vouches for its text. Read the page itself.")
    return effects


def _own_lines(snapshot: Snapshot, page: Page | None) -> list[str]:
    """A page's text less a topic's heading and its statements, which are shown one by one."""
    if page is None or not page.locator.startswith(f"{TOPICS}/"):
        return [page.text] if page else []
    claims = known_claims(snapshot).items()
    bullets = {
        f"- {claim.value} ^{ref.removeprefix(REF_PREFIX)}" for ref, claim in claims if claim.locator == page.locator
    }
    lines = (line for line in page.text.split("\n") if line.strip() and line not in bullets)
    return [line for line in lines if not (line.startswith("# ") and topic_locator(line[2:]) == page.locator)]


def _lost_receipts(before: Snapshot, after: Snapshot) -> Iterator[Effect]:
    for name, receipt in before.ledger.receipts.items():
        if name not in after.ledger.receipts:
            effect = effect_of("removed", "receipt", receipt.operation_id)
            effect["value"] = redact(f"{receipt.operation} by {receipt.reviewer}")
            yield effect
    for locator in after.ledger.unreadable.keys() - before.ledger.unreadable.keys():
        effect = effect_of("unreadable", "receipt", locator)
        effect["notes"].append("It is ignored, and `check` fails.")
        yield effect


def _operation(receipt: Receipt) -> DiffedOperation:
    return {
        "operationId": receipt.operation_id,
        "operation": receipt.operation,
        "reviewer": redact(receipt.reviewer),
        "agent": receipt.agent and redact(receipt.agent),
        "reason": receipt.reason and redact(receipt.reason),
        "completedAt": receipt.completed_at,
    }
