"""Reading fields of JSON that nobody validated: a value of the wrong type counts as absent."""

from datetime import UTC, datetime
from typing import Any

from compound_memory.core.evidence.transcripts.transcript import Role
from compound_memory.core.text.decoding import JsonObject

_ROLES: dict[str, Role] = {"user": "human", "human": "human", "assistant": "assistant"}
_TEXT_PARTS = frozenset({"text", "input_text", "output_text", "Text", ""})
_FIRST_MILLISECONDS = 1e11  # As seconds this is the year 5138, as milliseconds 1973.


def obj(value: object) -> JsonObject:
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def array(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: object) -> list[JsonObject]:
    return [item for item in array(value) if isinstance(item, dict)]


def role_of(value: object) -> Role | None:
    return _ROLES.get(string(value).strip().lower())


def text_parts(content: object) -> list[str]:
    """The texts in `content`, which is a string, one part or a list of parts."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict) and string(part.get("type")) in _TEXT_PARTS and not part.get("thought"):
            texts.append(string(part.get("text")))
    return texts


def joined(texts: list[str]) -> str:
    return "\n\n".join([text for text in map(str.strip, texts) if text])


def utc(value: object) -> str | None:
    """An ISO time, or seconds or milliseconds since 1970, as ISO in UTC. A time with no zone is taken as UTC."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            if len(value) == 24 and value[10:20:3] == "T::." and value[23] == "Z":  # Already in our form.
                return value
            moment = moment.astimezone(UTC) if moment.tzinfo else moment
        elif isinstance(value, int | float) and value > 1:
            moment = datetime.fromtimestamp(value / 1000 if value > _FIRST_MILLISECONDS else value, UTC)
        else:
            return None
    except (ValueError, OverflowError, OSError):
        return None
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"
