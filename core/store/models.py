"""The base of every stored JSON format, and the receipt."""

import json
from typing import Annotated, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    ValidationError,
    model_validator,
)
from pydantic.alias_generators import to_camel

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest_json, short
from compound_memory.core.store.paths import PERSONAL, is_personal
from compound_memory.core.store.receipt_keys import Details, Meta
from compound_memory.core.store.results import QuoteFields
from compound_memory.core.text.decoding import JsonObject

Digest = Annotated[str, Field(pattern=r"^sha256:[0-9a-f]{64}$")]
Kind = Literal["fact", "entry", "page", "statement", "source", "output", "dismissal", "scope"]
State = Literal["active", "origin-unavailable", "superseded", "archived", "revoked", "removed", "pruned", "purged"]

SCOPE_PREFIX = "scope:"
ERASED = {"schemaVersion": "compound-memory.erased.v1"}


class Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, frozen=True, defer_build=True)

    def to_json(self) -> JsonObject:
        return self.model_dump(mode="json", by_alias=True)

    @classmethod
    def parse(cls, value: object, name: str) -> Self:
        """Validate `value`. The error names fields and never quotes values, which may be claims or secrets."""
        try:
            return cls.model_validate(value)
        except ValidationError as error:
            faults = [f"{'.'.join(map(str, fault['loc'])) or 'content'}: {fault['msg']}" for fault in error.errors()]
            message = f"{name} is not valid ({'; '.join(faults[:3])}). Correct it and try again."
            raise CompoundMemoryError("INVALID_FORMAT", message) from None


class Quote(Model):
    """The words behind a record, redacted, and where they were said."""

    source: str
    role: str
    quote: str
    event_id: str | None = None
    start: int = 0
    end: int = 0
    verified: bool = True

    def fields(self) -> QuoteFields:
        return cast(QuoteFields, self.to_json())


class _Meta(Model):
    """The keys of a change's `meta` that readers rely on. Others pass."""

    source: str | None = None
    conflicts_with: list[str] | None = None
    terms: JsonObject | None = None
    approval: JsonObject | None = None
    disposition: JsonObject | None = None


class _Decision(Model):
    candidate: str
    from_: str = Field(alias="from")
    to: str


class _Promotion(Model):
    candidate: str
    to: str
    ref: str


class _Details(Model):
    """The keys of a receipt's `details` that readers rely on. Others pass."""

    decisions: tuple[_Decision, ...] = ()
    promotions: tuple[_Promotion, ...] = ()
    tombstones: tuple[str, ...] = ()
    published: dict[str, dict[Annotated[str, Field(pattern=r"^[0-9]{1,9}$")], str]] = {}
    published_files: dict[str, bool] = {}
    receipt: JsonObject = {}
    result: JsonObject = {}


def _shaped_like(model: type[Model]) -> GetPydanticSchema:
    """Check a table against `model`, and keep it as it is: with its order, and with keys that we do not know."""

    def check(value: JsonObject) -> JsonObject:
        if value:
            model.model_validate(value)
        return value

    return GetPydanticSchema(lambda _, schema_of: schema_of(Annotated[JsonObject, AfterValidator(check)]))


class Change(Model):
    """One record's new state. `previous` names every earlier receipt of that record that its author could see."""

    ref: str
    kind: Kind
    state: State
    path: str | None = None
    digest: str | None = None
    previous: tuple[str, ...] = ()
    replaced_by: str | None = None
    meta: Annotated[Meta, _shaped_like(_Meta)] = {}

    @property
    def is_personal(self) -> bool:
        return is_personal(self.ref) or (self.path or "").startswith(PERSONAL) or bool(self.meta.get("personal"))

    @model_validator(mode="before")
    @classmethod
    def _read_format_1(cls, change: object) -> object:
        """Format 1 stores a scope, and a page outside the wiki's folder, under the kind `dismissal`."""
        if not isinstance(change, dict) or change.get("kind") != "dismissal":
            return change
        if change.get("path") == change.get("ref"):
            return change | {"kind": "page"}
        return change | {"kind": "scope"} if str(change.get("ref")).startswith(SCOPE_PREFIX) else change


class Receipt(Model):
    """Who confirmed an operation, when and why. It holds no claim text."""

    schema_version: Literal["compound-memory.receipt.v1"] = "compound-memory.receipt.v1"
    operation_id: str
    operation: str
    request: str
    reviewer: str
    agent: str | None = None  # the agent in whose shell it was confirmed: no person is known to have read it
    reason: str | None = None
    completed_at: str
    changes: tuple[Change, ...] = ()
    undoes: str | None = None
    details: Annotated[Details, _shaped_like(_Details)] = {}

    @property
    def is_personal(self) -> bool:
        return any(change.is_personal for change in self.changes)

    def stored_json(self) -> JsonObject:
        """The receipt as it is written, without empty fields, which readers take as their defaults."""
        stored = self.model_dump(mode="json", by_alias=True, exclude_defaults=True)
        return {"schemaVersion": self.schema_version} | stored

    def file_name(self) -> str:
        """Of a new receipt. Release 1.0 stored the empty fields too, so its receipts have other names."""
        return receipt_file_name(self.operation_id, digest_json(self.stored_json()))


def receipt_file_name(operation_id: str, receipt_id: str) -> str:
    return f"{short(operation_id)}-{short(receipt_id)}.json"


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()
