"""Holding back the latest messages of a log, since a later line can withdraw them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from compound_memory.core.evidence.transcripts.transcript import Message
from compound_memory.core.text.decoding import JsonObject

_HELD_MESSAGES = 1000
_HELD_CHARACTERS = 2_000_000


class Outbox:
    def __init__(self) -> None:
        self._held: deque[tuple[int, Message]] = deque()
        self.added = 0
        self._characters = 0
        self._full = False

    def add(self, message: Message) -> None:
        self._held.append((self.added, message))
        self.added += 1
        self._count(len(message.text))

    def withdraw(self, key: str) -> bool:
        """Take one message back; False if it has already left."""
        for distance, (_, message) in enumerate(reversed(self._held), 1):
            if message.key == key:
                del self._held[-distance]
                self._count(-len(message.text))
                return True
        return False

    def withdraw_turns(self, turns: int) -> None:
        """Take back the latest human messages with their replies, as far as they are still held."""
        while turns > 0 and self._held:
            _, message = self._held.pop()
            self._count(-len(message.text))
            turns -= message.role == "human"

    def withdraw_between(self, first: int, end: int) -> None:
        """Take back what came between two values of `added`, as far as it is still held."""
        later = []
        while self._held and self._held[-1][0] >= first:
            number, message = self._held.pop()
            if number >= end:
                later.append((number, message))
            else:
                self._count(-len(message.text))
        self._held.extend(reversed(later))

    def drain(self, records: Iterable[JsonObject], feed: Callable[[JsonObject], None]) -> Iterator[Message]:
        """Give each record to `feed`, which fills this outbox, and yield the messages as they leave."""
        for record in records:
            feed(record)
            while self._full:
                _, message = self._held.popleft()
                self._count(-len(message.text))
                yield message
        yield from (message for _, message in self._held)

    def _count(self, characters: int) -> None:
        self._characters += characters
        self._full = len(self._held) > _HELD_MESSAGES or self._characters > _HELD_CHARACTERS
