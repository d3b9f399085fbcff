"""The claims in a model's answer, as it reports them."""

import contextlib
import re

from pydantic import BaseModel, Field, InstanceOf, ValidationError, field_validator

from compound_memory.core.candidates.results import CANDIDATE_TYPES
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.personal_data import mask
from compound_memory.core.llm.questions import TEXT, TEXT_OR_NULL, TEXTS, malformed
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.scope import PATTERN_KEYS, Scope

# The keys of a scope that a model is asked for.
SCOPE_FIELDS: dict[str, JsonObject] = {
    "paths": TEXTS,
    "when": TEXT_OR_NULL,
    **{key: {"type": "boolean"} for key in ("always", "finishing")},
    **dict.fromkeys(PATTERN_KEYS, TEXTS),
}
FIELDS: dict[str, JsonObject] = {
    "quote": TEXT,
    "turn": {"type": "integer"},
    "assertion": TEXT,
    "type": TEXT,
    "confidence": {"type": "number"},
    **SCOPE_FIELDS,
    "personal": {"type": "boolean"},
    **dict.fromkeys(("approval", "known", "replaces"), TEXT_OR_NULL),
}
_ALIASES = {"convention": "procedure", "fact": "discovery", "lesson": "discovery", "rule": "constraint"}


class Reported(BaseModel):
    type: str = "discovery"
    assertion: str = ""
    quote: str
    turn: int | str | None = None
    confidence: float = Field(0.5, allow_inf_nan=False)
    approval: str | None = None
    reverses: str | None = None
    applies: InstanceOf[Scope]
    known: str | None = None
    replaces: str | None = None
    personal: bool = False

    @field_validator("personal", mode="before")
    @classmethod
    def _yes_or_no(cls, value: object) -> bool:
        return str(value).lower() == "true"

    @field_validator("confidence", mode="before")
    @classmethod
    def _in_words(cls, value: object) -> object:
        return {"low": 0.2, "medium": 0.5, "high": 0.8}.get(value.lower(), value) if isinstance(value, str) else value

    @field_validator("type")
    @classmethod
    def _known_type(cls, name: str) -> str:
        name = re.sub(r"[\s_]", "-", name.strip().lower())
        return name if name in CANDIDATE_TYPES else _ALIASES.get(name, "discovery")

    @field_validator("known", "replaces", mode="before")
    @classmethod
    def _text_or_nothing(cls, value: object) -> str | None:
        """A claim is not lost over a detail of the wrong kind."""
        return value if isinstance(value, str) else None


def reported_claims(items: list[JsonObject], *, strict: bool = True) -> list[Reported]:
    claims = []
    for item in items:
        # One unusable claim would otherwise hold up its window for good.
        with contextlib.suppress(ValidationError):
            given = {key: value for key, value in item.items() if value is not None}
            claims.append(Reported.model_validate(given | {"applies": scope_in(item)}))
    if strict and items and not claims:
        raise malformed('no claim in it has a "quote" and fields of the right kind')
    return claims


def scope_in(item: JsonObject) -> Scope:
    """The scope among a reply's keys, without what is of the wrong kind. No personal value stays in its words."""
    scope = Scope()
    for key, schema in SCOPE_FIELDS.items():
        value = item.get(key)
        if schema == TEXTS:
            value = [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
            value = [text for text in value if key == "paths" or mask(text) == text]
        with contextlib.suppress(CompoundMemoryError):
            scope = scope.changed({key: value})
    return scope.changed({"when": scope.when and mask(scope.when)})
