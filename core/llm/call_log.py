"""How often the model was called today, and how it last failed. It holds none of the user's words."""

from datetime import UTC, datetime, timedelta
from typing import Final, Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.models import Model, json_bytes
from compound_memory.core.store.paths import Paths
from compound_memory.core.text.decoding import load_json

REST_AFTER_FAILURE = timedelta(hours=6)
_SCHEMA: Final = "compound-memory.model-calls.v2"


class Failure(Model):
    code: str
    message: str
    at: str
    subject: str | None = None  # the session that was being read

    def is_recent(self, now: datetime) -> bool:
        return abs(now - datetime.fromisoformat(self.at)) < REST_AFTER_FAILURE


class CallLog(Model):
    schema_version: Literal["compound-memory.model-calls.v1", "compound-memory.model-calls.v2"] = _SCHEMA
    day: str = ""
    calls: int = 0
    failure: Failure | None = None
    failed_jobs: dict[str, Failure] = Field(default_factory=dict)  # the calls across sessions, by what they do
    # How often the model has failed on each of these sessions, the one that was tried longest ago first.
    set_aside: list[tuple[str, int]] = Field(default_factory=list)


def load_call_log(paths: Paths, now: datetime) -> CallLog:
    """The log, with today's count of calls. Days are UTC's, since a shell and a hook may differ in time zone."""
    file, today = paths.model_calls, now.astimezone(UTC).date().isoformat()
    try:
        log = CallLog.parse(load_json(file.read_bytes(), file.name), file.name)
    except (OSError, CompoundMemoryError):
        log = CallLog()
    return log.model_copy(
        update={"schema_version": _SCHEMA, "day": today, "calls": log.calls if log.day == today else 0}
    )


def save_call_log(paths: Paths, log: CallLog) -> None:
    write_durably(paths.model_calls, json_bytes(log.to_json()))
