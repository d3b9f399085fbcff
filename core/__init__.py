"""The headless core. These names are the public API; the modules below it are internal."""

TYPE_CHECKING = False  # Importing `typing` would slow every command down.
if TYPE_CHECKING:
    from compound_memory.core.api import Memory
    from compound_memory.core.errors import CompoundMemoryError
    from compound_memory.core.store.operation import Operation

__all__ = ["CompoundMemoryError", "Memory", "Operation"]

_HOMES = {"CompoundMemoryError": "errors", "Memory": "api", "Operation": "store.operation"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
