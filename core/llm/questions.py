"""A question for a model, and finding the answer in what its program printed."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.personal_data import Masked
from compound_memory.core.store.digests import digest
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.own_requests import OPENING

TEXT: JsonObject = {"type": "string"}
TEXT_OR_NULL: JsonObject = {"type": ["string", "null"]}
TEXTS: JsonObject = {"type": "array", "items": TEXT}

TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,20}[A-Za-z]")
_JSON_START = re.compile(r'\{\s*+"|\[\s*+[{\]]')
_MAX_FAILED_PARSES = 200


@dataclass(frozen=True)
class Question:
    """Every answer is `{key: [objects]}`. `text` holds only what has been redacted, and says what to answer with."""

    text: str
    key: str
    fields: Mapping[str, JsonObject]  # the JSON schema of each field of an object

    @property
    def prompt(self) -> str:
        return OPENING + self._masked.text

    @property
    def digest(self) -> str:
        return digest(OPENING + self.text)

    @property
    def schema(self) -> str:
        """The answer's JSON schema, in the strict form that Codex needs, where every field is required."""
        return json.dumps(object_of({self.key: {"type": "array", "items": object_of(self.fields)}}))

    def restored(self, items: list[JsonObject]) -> list[JsonObject]:
        """The answer, with the personal values that the prompt masked, so that its quotes can be verified."""
        return cast("list[JsonObject]", self._masked.restored(items))

    @cached_property
    def _masked(self) -> Masked:
        return Masked(self.text)


def items_in(reply: str, key: str) -> list[JsonObject]:
    """The objects of the last JSON answer in `reply`; a model may think aloud before it answers."""
    answers = list(_answers(TERMINAL_CODE.sub("", reply), key))
    if not answers:
        raise malformed(f'it holds no JSON of the form {{"{key}": [...]}}')
    return answers[-1]


def malformed(cause: str) -> CompoundMemoryError:
    return CompoundMemoryError(
        "MODEL_REPLY_MALFORMED",
        f"The model's reply could not be read: {cause}. Try again, or use a model that answers in JSON.",
    )


def object_of(fields: Mapping[str, JsonObject]) -> JsonObject:
    return {"type": "object", "properties": dict(fields), "required": list(fields), "additionalProperties": False}


def _answers(reply: str, key: str, *, wrapped: bool = False) -> Iterator[list[JsonObject]]:
    decoder = json.JSONDecoder(strict=False)
    position = failures = 0
    while failures < _MAX_FAILED_PARSES and (start := _JSON_START.search(reply, position)):
        try:
            value, position = decoder.raw_decode(reply, start.start())
        except (ValueError, RecursionError) as error:
            # Going on from the fault keeps a fragment of a cut-off reply from passing for the whole.
            position = max(start.end(), getattr(error, "pos", 0))
            failures += 1
            continue
        if value == [] and reply.strip(" \t\r\n`").removeprefix("json").strip() != "[]":
            continue  # Brackets in prose are no answer.
        if isinstance(value, list) and value and isinstance(value[-1], dict) and value[-1].get("type") == "result":
            value = value[-1]  # Claude Code, set to be verbose, lists every message.
        items = value.get(key) if isinstance(value, dict) else value
        if isinstance(items, list) and all(isinstance(item, dict) for item in items):
            yield items
        elif isinstance(value, dict) and not wrapped:  # An agent's JSON output puts the answer in an envelope.
            for inner in filter(None, map(value.get, ("result", "response", "structured_output"))):
                yield from _answers(inner if isinstance(inner, str) else json.dumps(inner), key, wrapped=True)
