"""A reviewer's word against a content guard. The change that approves the words names the guards in its `meta`."""

from compound_memory.core.documents.converters import to_markdown
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.screening import GUARDS, flagged_lines, guards_against, screen
from compound_memory.core.guards.secrets import holds_issued_secret, redact
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.ledger import undone_operations
from compound_memory.core.store.models import Change
from compound_memory.core.store.snapshot import Snapshot


def overruled(snapshot: Snapshot, ref: str, page_digest: str | None = None) -> list[str]:
    """The guards that stand overruled for a claim, whose ref fixes its words, or for one text of a page."""
    standing = snapshot.ledger.standings.get(ref)
    events = [
        event
        for event in (standing.history if standing else ())
        if isinstance(event.change.meta.get("overruled"), list)
        and (event.change.kind != "page" or event.change.digest == page_digest)
    ]
    if not events:
        return []
    undone = snapshot.memo(
        "undone operations", lambda: undone_operations(snapshot.ledger.mentioning('"undo"').values())
    )
    named = [
        name for event in events if event.receipt.operation_id not in undone for name in event.change.meta["overruled"]
    ]
    return [guard for guard in GUARDS if guard in named]


def shown(snapshot: Snapshot, ref: str, text: str, page_digest: str | None = None) -> str:
    """A claim or page for a person to read: redacted, but for what a reviewer said is no secret."""
    return redact(text, issued_only="secret" in overruled(snapshot, ref, page_digest))


def awaits_overrule(draft: Draft, ref: str, text: str, page_digest: str | None = None) -> bool:
    """Whether approving these words again would change anything, because the reviewer now allows them."""
    return draft.intent.allow_flagged and not set(guards_against(text)) <= set(overruled(draft, ref, page_digest))


def settle_overrules(draft: Draft) -> None:
    """After planning: record the overrule of each flagged text that the plan approves, or say that it is withheld."""
    flagged = 0
    for at, change in enumerate(draft.changes):
        text = _approved_text(draft, change)
        if not (guards := guards_against(text)) or set(guards) <= set(overruled(draft, change.ref, change.digest)):
            continue
        if not draft.intent.allow_flagged:
            flagged += 1
            withheld = "Passages of" if change.kind == "page" else "The words of"
            draft.report.note(
                f"{withheld} {change.ref} are flagged ({', '.join(guards)}), so packs will withhold them. "
                "Reword them, or read them and overrule the guard with --allow-flagged."
            )
            continue
        if change.kind != "page":
            screen(text, change.ref, allow_flagged=True)
        elif holds_issued_secret(text):
            draft.report.note(f"{change.ref} holds a provider's token or a private key, which stays withheld.")
        draft.changes[at] = change.model_copy(update={"meta": change.meta | {"overruled": guards}})
        words = redact(flagged_lines(text), issued_only=True)
        note = f"{' and '.join(guards)}: these exact words will be shared and served"
        draft.report.steps.append(
            {"action": "overrule guard", "ref": change.ref, "before": None, "after": words, "note": note}
        )
    if flagged:
        draft.report.preview["flagged"] = flagged


def _approved_text(draft: Draft, change: Change) -> str:
    """The text that a change approves. Empty for a topic page, whose statements are judged one by one."""
    if change.state != "active" or not (change.path and change.digest) or change.meta.get("topic"):
        return ""
    if change.kind == "page":
        try:
            return to_markdown(change.path, draft.read(change.path) or b"")
        except CompoundMemoryError:
            return ""  # What cannot be read is not served.
    record = draft.parsed(change.path)[1] if change.kind in ("fact", "entry", "statement") else None
    return str(record.get("value", "")) if isinstance(record, dict) else ""
