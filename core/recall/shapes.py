"""Type names for the warm path, which cannot spare the time to import `typing`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Json = dict[str, Any]
    JsonList = list[Any]
    T = TypeVar("T")
else:
    Json, JsonList, T = dict, list, object
