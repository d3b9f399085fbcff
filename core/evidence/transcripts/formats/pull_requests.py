"""Comments on pull requests, as GitHub's REST or GraphQL API returns them and as `gh pr view --json` prints them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from compound_memory.core.evidence.transcripts.bots import is_bot_login
from compound_memory.core.evidence.transcripts.head import Head, Shape
from compound_memory.core.evidence.transcripts.messages import clean, digest
from compound_memory.core.evidence.transcripts.source import Source
from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.evidence.transcripts.values import obj, string, utc
from compound_memory.core.text.citations import REVIEW
from compound_memory.core.text.decoding import JsonObject

COMMENTS_A_SESSION = 200

_TIMES = ("created_at", "submitted_at", "createdAt", "submittedAt")
# What only GitHub puts beside a body and its author.
_MARKS = {"author_association", "authorAssociation", "pull_request_url", "diff_hunk", "diffHunk", "path", "state"}
_LISTS = ("reviews", "latestReviews", "reviewThreads", "comments")
_PULL_NUMBER = re.compile(r"/(?:pulls?|issues)/(\d{1,9})\b")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_STRANGERS = ("NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN")


class _Comment(NamedTuple):
    pull: int
    at: str
    key: str
    text: str
    is_from_team: bool


def _records(value: Any, pull: int = 0, under: str = "") -> Iterator[tuple[JsonObject, int]]:
    """Each comment or review, however deep it is wrapped, with the number of its pull request if that is known."""
    waiting = [(value, pull, under)]
    while waiting:
        value, pull, under = waiting.pop()
        if isinstance(value, list):
            waiting += [(item, pull, under) for item in reversed(value)]
        elif isinstance(value, dict):
            links = " ".join(string(value.get(key)) for key in ("pull_request_url", "html_url", "url"))
            number = found[1] if (found := _PULL_NUMBER.search(links)) else value.get("number")
            pull = int(number) if re.fullmatch(r"\d{1,9}", str(number)) and number else pull
            has_author = any(key in value and not isinstance(value[key], str) for key in ("user", "author"))
            if isinstance(value.get("body"), str) and has_author and (under in _LISTS or _MARKS & value.keys()):
                yield value, pull
            inner = ((key, item) for key, item in value.items() if isinstance(item, dict | list))
            waiting += [(item, pull, under if key in ("nodes", "edges", "node") else key) for key, item in inner]


def _has_comments(head: Head) -> bool:
    return any(_records([head.document, head.lines]))


def _comment(record: JsonObject, pull: int) -> _Comment | None:
    author = obj(record.get("user") or record.get("author"))
    login = string(author.get("login"))
    if is_bot_login(login) or author.get("is_bot") or "Bot" in (author.get("type"), author.get("__typename")):
        return None
    text = clean(_HIDDEN.sub("", record["body"]))
    if not text or record.get("state") == "PENDING" or record.get("isMinimized"):
        return None
    at = utc(next((record[key] for key in _TIMES if record.get(key)), None)) or ""
    # Each API has ids of its own, so a comment is known by who said what, and when.
    key = digest(login, at, text)
    if path := clean(string(record.get("path"))):
        text += f"\n\n(on {path})"
    association = record.get("author_association") or record.get("authorAssociation")
    return _Comment(pull, at, key, text, association not in _STRANGERS)


def _read(source: Source) -> Iterator[Message]:
    found = (_comment(*record) for value in source.values() for record in _records(value))
    comments = sorted({comment.key: comment for comment in found if comment}.values())
    for start in range(0, len(comments), COMMENTS_A_SESSION):
        run = comments[start : start + COMMENTS_A_SESSION]
        for comment in run:
            pull = f"pr-{comment.pull}/" if comment.pull else ""
            citation = f"{REVIEW}{pull}{comment.key[:16]}"
            said = (comment.text, comment.at or None, comment.is_from_team)
            yield Message(run[0].key + run[-1].key, comment.key, "human", *said, citation=citation)


SHAPES = (Shape("github-comments", _has_comments, _read),)
