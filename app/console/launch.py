"""Starting the console."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from compound_memory.app.console.app import Console

if TYPE_CHECKING:
    from compound_memory.core.store.workspace import Workspace

YOUNG_OBJECTS = 50_000


def run_console(workspace: "Workspace | Callable[[], Workspace]") -> int:
    """Run until the reviewer quits. Given a function, it opens the workspace after the first frame."""
    console = Console(workspace if callable(workspace) else lambda: workspace)
    with fewer_collections():
        console.run()
    return console.return_code or 0


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Drawing and a long queue make many small objects, and each collection would walk every module again."""
    gc.freeze()
    thresholds = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
