"""When a fact applies: to some files, at some moment, or always. And what breaks it.

A field is a list of texts, a text or a flag, and its default says which. All that is here goes by that.
Hooks can afford this module: it imports neither `typing` nor `dataclasses`.
"""

from __future__ import annotations

from compound_memory.core.errors import CompoundMemoryError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

# Some of a scope's JSON keys. A key that is left out keeps its field, and an empty value clears it.
ScopeChange = dict[str, object]

# How each field reads, in this order.
_WORDS = {
    "always": "always",
    "paths": "in {}",
    "when": "when {}",
    "before": "told before {}",
    "finishing": "told before finishing",
    "forbidCommand": "forbids running {}",
    "forbidText": "forbids adding {}",
    "requireRun": "requires running {}",
}
# The keys that hold patterns, which `patterns.py` reads. All but `forbidText` hold commands.
PATTERN_KEYS = ("before", "forbidCommand", "forbidText", "requireRun")
# A record is named by its content. These are in every one, and any other key only where it is set.
_ALWAYS_STORED = ("paths", "when", "always")


class Scope:
    """A value, never changed in place. It is false when it is empty. A fact is matched on its words whatever it is."""

    def __init__(
        self,
        paths: tuple[str, ...] = (),
        when: str | None = None,
        always: bool = False,
        *,
        before: tuple[str, ...] = (),
        finishing: bool = False,
        forbid_command: tuple[str, ...] = (),
        forbid_text: tuple[str, ...] = (),
        require_run: tuple[str, ...] = (),
    ) -> None:
        self.paths = paths
        self.when = when
        self.always = always
        self.before = before
        self.finishing = finishing
        self.forbid_command = forbid_command
        self.forbid_text = forbid_text
        self.require_run = require_run

    @staticmethod
    def from_json(keys: Mapping[str, object]) -> Scope:
        """The scope in a result, a record or a change. Other keys are passed over."""
        return Scope().changed(keys)

    def to_json(self) -> dict[str, object]:
        return {_KEYS[name]: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}

    def stored(self) -> dict[str, object]:
        """Its JSON in the form that a new field leaves as it is."""
        return {key: value for key, value in self.to_json().items() if value or key in _ALWAYS_STORED}

    def changed(self, change: Mapping[str, object]) -> Scope:
        scope = Scope(**vars(self))
        vars(scope).update({name: _field(name, change[key]) for name, key in _KEYS.items() if key in change})
        return scope

    def through(self, guard: Callable[[str], str]) -> Scope:
        """With each of its texts passed through `guard`. A pull can bring words that no guard here has seen."""
        change: ScopeChange = {}
        for key, value in self.to_json().items():
            if isinstance(value, list):
                change[key] = [guard(text) for text in value]
            elif isinstance(value, str):
                change[key] = guard(value)
        return self.changed(change)

    def patterns(self) -> list[tuple[str, str]]:
        """Each pattern, after its key."""
        return [(key, text) for name, key in _KEYS.items() if key in PATTERN_KEYS for text in getattr(self, name)]

    def cut_to(self, most: int) -> Scope:
        """With at most so many items in each list."""
        return self.changed({key: value[:most] for key, value in self.to_json().items() if isinstance(value, list)})

    def in_words(self) -> str:
        """Empty for an empty scope."""
        keys = self.to_json()
        texts = keys | {"paths": ", ".join(self.paths)}
        for key in PATTERN_KEYS:
            texts[key] = ", ".join(f"`{pattern}`" for its_key, pattern in self.patterns() if its_key == key)
        return "; ".join(words.format(texts[key]) for key, words in _WORDS.items() if keys[key])

    def __str__(self) -> str:
        return self.in_words() or "no scope"

    def __repr__(self) -> str:
        return f"Scope({self.stored()})"

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scope) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))


def joined(several: Iterable[Scope]) -> Scope:
    """All that any of them holds."""
    scopes = list(several)
    keys: ScopeChange = {}
    for name, empty in _EMPTY.items():
        values = [value for scope in scopes if (value := getattr(scope, name))]
        if isinstance(empty, tuple):
            keys[_KEYS[name]] = list(dict.fromkeys(text for value in values for text in value))
        elif isinstance(empty, bool):
            keys[_KEYS[name]] = bool(values)
        else:
            keys[_KEYS[name]] = "; ".join(dict.fromkeys(values))
    return Scope.from_json(keys)


def _field(name: str, value: object) -> object:
    """A JSON value as that field holds it."""
    empty = _EMPTY[name]
    if not value:
        return empty
    if isinstance(empty, tuple):
        if isinstance(value, list | tuple) and all(isinstance(text, str) for text in value):
            return tuple(value)
        kind = "a list of texts"
    elif isinstance(empty, bool):
        if isinstance(value, int):
            return True
        kind = "true or false"
    else:
        if isinstance(value, str):
            return value
        kind = "a text"
    raise CompoundMemoryError("INVALID_FORMAT", f"A scope's `{_KEYS[name]}` is {kind}. Correct it and try again.")


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(word.title() for word in others)


_EMPTY = vars(Scope())
_KEYS = {name: _camel_case(name) for name in _EMPTY}
