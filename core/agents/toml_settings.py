"""Our server in Codex's TOML settings."""

import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from compound_memory.core.agents.json_text import Place
from compound_memory.core.agents.providers import PROGRAM
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.decoding import JsonObject

SERVERS = "mcp_servers"


class TomlSettings:
    def __init__(self, locator: str, text: str) -> None:
        self.locator = locator
        self.text = text
        self.found_empty: list[Place] = []
        try:
            servers = _parse(text)[SERVERS]
        except (ValueError, RecursionError) as error:
            message = f"{locator} is not valid TOML ({error}). Correct it; nothing was changed."
            raise CompoundMemoryError("INVALID_FORMAT", message) from None
        if not isinstance(servers, dict):
            message = f"In {locator}, `{SERVERS}` is not a table. Correct it; nothing was changed."
            raise CompoundMemoryError("INVALID_FORMAT", message)

    def is_bare(self) -> bool:
        return not self.text

    def server(self) -> Any:
        return _parse(self.text)[SERVERS].get(PROGRAM)

    def set_server(self, entry: JsonObject) -> None:
        def edits() -> Iterator[str]:
            if present := self.server():
                yield self.text.replace(_table(present), _table(entry), 1)
            yield f"{self.text}\n{_table(entry)}" if self.text else _table(entry)
            yield self._edited(lambda servers: servers.update({PROGRAM: _inline(entry)}))
            yield self._edited(lambda servers: servers[PROGRAM].update(_inline(entry)))

        self._take(edits(), _parse(self.text)[SERVERS] | {PROGRAM: entry})

    def remove_server(self) -> None:
        def edits() -> Iterator[str]:
            table = _table(self.server())
            yield self.text.replace(f"\n{table}", "", 1)
            yield self.text.replace(table, "", 1)
            yield self._edited(lambda servers: servers.pop(PROGRAM))

        self._take(edits(), {name: entry for name, entry in _parse(self.text)[SERVERS].items() if name != PROGRAM})

    def _edited(self, edit: Callable[[Any], object]) -> str:
        document = tomlkit.parse(self.text)
        edit(document[SERVERS])
        return document.as_string()

    def _take(self, edits: Iterator[str], servers: JsonObject) -> None:
        """Keep the first edit that changes the servers alone and loses no comment."""
        wanted = _parse(self.text) | {SERVERS: servers}
        with suppress(TOMLKitError, KeyError):
            for text in edits:
                with suppress(ValueError):
                    if _parse(text) == wanted and text.count("#") == self.text.count("#"):
                        self.text = text
                        return
        message = f"{self.locator} cannot be edited without losing part of it. Edit `{SERVERS}.{PROGRAM}` by hand."
        raise CompoundMemoryError("INVALID_FORMAT", message)


def _parse(text: str) -> JsonObject:
    return {SERVERS: {}} | tomllib.loads(text, parse_float=lambda written: written)  # As text, nan equals itself.


def _table(entry: JsonObject) -> str:
    lines = "".join(f"{key} = {_inline(value).as_string()}\n" for key, value in entry.items())
    return f"[{SERVERS}.{PROGRAM}]\n{lines}"


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(member) for key, member in value.items()})
    return table
