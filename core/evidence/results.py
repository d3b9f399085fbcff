"""Imported sessions, as they are listed and shown."""

from typing import TypedDict


class ListedSession(TypedDict):
    sessionId: str
    format: str
    source: str
    startedAt: str | None
    humanMessages: int
    assistantMessages: int


class SessionMessage(TypedDict):
    eventId: str
    role: str
    at: str | None
    text: str


class ShownSession(ListedSession):
    schemaVersion: str
    events: list[SessionMessage]
    total: int
