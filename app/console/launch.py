"""Starting the console."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from compound_memory.app.console.app import Console

if TYPE_CHECKING:
    from compound_memory.core.store.workspace import Workspace


def run_console(workspace: "Workspace | Callable[[], Workspace]") -> int:
    """Run until the reviewer quits. Given a function, it opens the workspace after the first frame."""
    console = Console(workspace if callable(workspace) else lambda: workspace)
    console.run()
    return console.return_code or 0
