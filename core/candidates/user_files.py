"""The user's own two memory files. What is written there has agent scope: it follows the user to every project."""

from compound_memory.core.store.digests import short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.tables import receipts
from compound_memory.core.text.saved_text import with_bullet, without_bullet

FILES = {"self": "memory/self.md", "operator": "memory/operator.md"}


def remember(draft: Draft, destination: str, candidate_id: str, text: str) -> str:
    path = FILES[destination]
    # Promoting again after an undo is a new operation.
    draft.intent.basis.append(len(receipts.operations_mentioning(draft, candidate_id)))
    before = draft.read_area("user", path) or f"# {destination.capitalize()}\n\n".encode()
    draft.write(path, with_bullet(before, text, short(candidate_id, 12), path), area="user")
    draft.report.show("add to your file", path, after=text, note="agent scope: every project of yours")
    return f"user:{path}"


def forget(draft: Draft, destination: str, candidate_id: str) -> None:
    path = FILES[destination]
    if (before := draft.read_area("user", path)) is not None:
        draft.write(path, without_bullet(before, short(candidate_id, 12), path), area="user")
