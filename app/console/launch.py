"""Starting the console."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from compound_memory.app.console.app import Console
from compound_memory.core.service import Service

YOUNG_OBJECTS = 50_000


def run_console(service: Service) -> int:
    """Run until the reviewer quits. The store is opened after the first frame."""
    console = Console(service)
    with fewer_collections():
        console.run()
    return console.return_code or 0


@contextmanager
def fewer_collections() -> Iterator[None]:
    """Collect garbage less often: drawing makes many small objects, and each collection walks every module."""
    gc.freeze()
    thresholds = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()
