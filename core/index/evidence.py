"""Evidence as documents: the episodes and work items of imported sessions, and briefs. No pack holds any of it."""

import re
from collections.abc import Iterator

from compound_memory.core.documents.markdown_outline import outline
from compound_memory.core.index.curated import provenance, retired
from compound_memory.core.index.document import Document
from compound_memory.core.outputs.registrations import REF_PREFIX, Output
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import sessions
from compound_memory.core.text.decoding import decode, is_binary
from compound_memory.core.text.sentences import sentence_spans

# Not "Human" and "Assistant": a model reads those as turns of its own conversation.
SPEAKERS = {"human": "Person", "assistant": "Agent"}
MAX_TASKS = 20
TASK_CHARACTERS = range(15, 400)

_LABELLED_TASK = re.compile(r"[\s*#>-]{0,8}(?:(?:task|todo|next step|action item)[*]{0,2}:|\[ \] )", re.IGNORECASE)
_REQUEST = re.compile(
    r"[\s*-]{0,8}(?:(?:ok|okay|now|next|then|also|please|can you|could you|let's|we need to|i want you to),? ){0,4}"
    r"(?:add|build|create|debug|delete|document|fix|implement|investigate|migrate|refactor|remove|rename|replace"
    r"|review|rewrite|set up|update|upgrade|write) ",
    re.IGNORECASE,
)


def session_stamps(snapshot: Snapshot) -> dict[str, str]:
    return sessions.stamps(snapshot)


def session_documents(snapshot: Snapshot, session_id: str) -> Iterator[Document]:
    """A session's episodes (a person's message and the replies) and work items (the tasks that it states)."""
    episodes: list[list[sessions.Event]] = []
    for event in sessions.events(snapshot, session_id):
        if event.role == "human" or not episodes:
            episodes.append([])
        episodes[-1].append(event)
    for events in episodes:
        first = events[0]
        text = "\n\n".join(f"{SPEAKERS[event.role]}: {event.text}" for event in events)
        yield _document("episode", first, first.event_id, text)
        if first.role == "human" and first.authored:
            for task in _tasks(first.text):
                yield _document("work-item", first, f"{first.event_id}\n{task}", task)


def session_key(session_id: str) -> str:
    return short(digest(session_id), 12)


def brief_document(snapshot: Snapshot, output: Output) -> Document | None:
    """A registered output, while its file still holds the text that was registered."""
    content = output.content(snapshot)
    if content is None or is_binary(content):
        return None
    return Document(
        locator=output.locator,
        source_ref=brief_ref(output),
        kind="brief",
        tier="evidence",
        text=decode(content),
        digest=output.record.output.digest,
        trust_class="evidence",
        state=output.state,
        verified=False,
        freshness=output.standing.latest.receipt.completed_at,
        provenance=provenance(output.standing, output.source_refs),
        keywords=output.locator,
        withheld=retired(output.state),
    )


def brief_ref(output: Output) -> str:
    return f"brief:{output.ref.removeprefix(REF_PREFIX)}"


def _document(kind: str, event: sessions.Event, identity: str, text: str) -> Document:
    ref = f"{kind}:{session_key(event.session_id)}-{short(digest(identity), 12)}"
    return Document(
        locator=ref,
        source_ref=ref,
        kind=kind,
        tier="evidence",
        text=text,
        digest=digest(text),
        trust_class="evidence",
        verified=False,
        freshness=event.at,
        provenance={"sources": [event.session_id], "sessionId": event.session_id, "eventId": event.event_id},
    )


def _tasks(message: str) -> list[str]:
    stated = (message[start:end] for start, end in sentence_spans(outline(message, 0).prose))
    tasks = (s for s in stated if len(s) in TASK_CHARACTERS and (_LABELLED_TASK.match(s) or _REQUEST.match(s)))
    return list(dict.fromkeys(tasks))[:MAX_TASKS]
