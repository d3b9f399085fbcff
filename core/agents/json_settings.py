"""Our server, hooks and permission in an agent's JSON settings."""

import json
from collections.abc import Container
from typing import Any

from compound_memory.core.agents import json_text
from compound_memory.core.agents.entries import HEADERS, HookEntry, hook_entries
from compound_memory.core.agents.json_text import Place
from compound_memory.core.agents.providers import PROGRAM, Provider
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.text.decoding import JsonObject, load_json

HOOKS = "hooks"
ALLOWED = ("permissions", "allow")


class JsonSettings:
    def __init__(self, locator: str, text: str, keep: Container[Place] = ()) -> None:
        """`keep` holds the places that the user had, empty, before we filled them."""
        self.locator = locator
        self.text = text if text.strip() else "{}\n"
        self.found_empty: list[Place] = []
        self._keep = keep
        self._servers = "mcp" if locator == "opencode.json" else "mcpServers"
        self._header = HEADERS.get(locator, {})
        try:
            load_json(self.text, locator)
        except CompoundMemoryError as error:
            advice = "Comments and trailing commas cannot be kept, so the file was left untouched."
            raise CompoundMemoryError(error.code, f"{error.message} {advice}") from None
        self._container((), dict)
        self._original = json.loads(self.text)

    def is_bare(self) -> bool:
        return json.loads(self.text) in ({}, self._header)

    def server(self) -> Any:
        return self._container((self._servers,), dict).get(PROGRAM)

    def set_server(self, entry: JsonObject) -> None:
        if PROGRAM in self._container((self._servers,), dict):
            self.text = json_text.replace(self.text, (self._servers, PROGRAM), entry)
            return
        if self.is_bare():
            self._add_header()
        self._add((self._servers,), PROGRAM, entry)

    def remove_server(self) -> None:
        self._remove((self._servers, PROGRAM))

    def allow(self, permission: str) -> None:
        if permission not in self._allowed():
            self._add(ALLOWED, None, permission)

    def disallow(self, permission: str) -> None:
        if permission in (allowed := self._allowed()):
            self._remove((*ALLOWED, allowed.index(permission)))

    def has_hooks(self, provider: Provider) -> bool:
        return any(self._calls(provider, entry) for entry in hook_entries(provider))

    def has_bare_hooks(self, provider: Provider) -> bool:
        """Release 1.0 wrote them. They fail where our command is missing."""
        return any(entry.bare_command in self._calls(provider, entry).values() for entry in hook_entries(provider))

    def disables_hooks(self) -> bool:
        return self._original.get("disableAllHooks") is True

    def add_hooks(self, provider: Provider) -> None:
        self._add_header()
        for entry in hook_entries(provider):
            if entry.is_outdated:
                self._remove_hook(provider, entry)
                continue
            calls = self._calls(provider, entry)
            for place, command in calls.items():
                if command == entry.bare_command:
                    self._set_commands(place, entry)
                if "env" in entry.other_keys and "env" not in self._container(place, dict):
                    self._add(place, "env", entry.other_keys["env"])
            if not calls:
                hook = entry.commands | entry.other_keys
                matcher = {"matcher": entry.matcher} if entry.matcher else {}
                self._add((HOOKS, entry.agents_event), None, matcher | (hook if provider.flat else {HOOKS: [hook]}))

    def remove_hooks(self, provider: Provider) -> None:
        for entry in hook_entries(provider):
            self._remove_hook(provider, entry)

    def _remove_hook(self, provider: Provider, entry: HookEntry) -> None:
        for place, command in reversed(self._calls(provider, entry).items()):
            if command in (entry.bare_command, *entry.commands.values()):
                group = _at(json.loads(self.text), place[:3])
                self._remove(place[:3] if provider.flat or len(group[HOOKS]) == 1 else place)

    def _add_header(self) -> None:
        for key, value in self._header.items():
            if key not in json.loads(self.text):
                self._add((), key, value)

    def _allowed(self) -> Any:
        self._container(ALLOWED[:1], dict)
        return self._container(ALLOWED, list)

    def _set_commands(self, hook: Place, entry: HookEntry) -> None:
        for key, command in entry.commands.items():
            present = self._container(hook, dict)
            if key not in present:
                self._add(hook, key, command)
            elif present[key] == entry.bare_command:
                self.text = json_text.replace(self.text, (*hook, key), command)

    def _calls(self, provider: Provider, entry: HookEntry) -> dict[Place, str]:
        """The commands that run this hook. The user may run it through a launcher, or by its full path."""
        self._container((HOOKS,), dict)
        place = (HOOKS, entry.agents_event)
        hooks: dict[Place, Any] = {}
        for number, listed in enumerate(self._container(place, list)):
            if provider.flat:
                hooks[*place, number] = listed
            elif isinstance(listed, dict) and isinstance(listed.get(HOOKS), list):
                hooks |= {(*place, number, HOOKS, at): hook for at, hook in enumerate(listed[HOOKS])}
        key, arguments = next(iter(entry.commands)), entry.bare_command.removeprefix(PROGRAM)
        commands = {at: str(hook.get(key)) for at, hook in hooks.items() if isinstance(hook, dict)}
        return {at: command for at, command in commands.items() if PROGRAM in command and arguments in command}

    def _container(self, place: Place, kind: type) -> Any:
        """The object or list at `place`; an empty one if there is none."""
        try:
            value = _at(json.loads(self.text), place)
        except KeyError:
            return kind()
        name = f"`{'.'.join(map(str, place))}`" if place else "the top level"
        if not isinstance(value, kind):
            fault = f"{name} is not {'an object' if kind is dict else 'a list'}"
        elif json_text.has_repeated_key(self.text, place):
            fault = f"{name} has the same key twice"
        else:
            return value
        raise CompoundMemoryError("INVALID_FORMAT", f"In {self.locator}, {fault}. Correct it; nothing was changed.")

    def _add(self, place: Place, key: str | None, value: Any) -> None:
        try:
            _at(json.loads(self.text), place)
        except KeyError:
            self._add(place[:-1], str(place[-1]), [value] if key is None else {key: value})
            return
        if place and _at_or_none(self._original, place) in ({}, []):
            self.found_empty.append(place)
        self.text = json_text.insert(self.text, place, key, value)

    def _remove(self, place: Place) -> None:
        self.text = json_text.delete(self.text, place)
        parent = place[:-1]
        if parent and parent not in self._keep and not _at(json.loads(self.text), parent):
            self._remove(parent)


def _at(value: Any, place: Place) -> Any:
    for key in place:
        value = value[key]
    return value


def _at_or_none(value: Any, place: Place) -> Any:
    try:
        return _at(value, place)
    except KeyError:
        return None
