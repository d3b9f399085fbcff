"""Renews the README's pictures from the demo project: `python docs/images/make_screenshots.py`."""

import asyncio
import os
import re
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from textual.pilot import Pilot

from compound_memory.app.console.app import Console
from compound_memory.app.demo.build import build_demo
from compound_memory.core.service import Service

HERE = Path(__file__).parent
SIZE = (120, 30)


async def press(pilot: Pilot[None], console: Console, *keys: str) -> None:
    await pilot.press(*keys)
    while console.is_busy or console.upkeep is None:
        await pilot.pause()
    await pilot.pause(0.5)  # for the evidence


def save(console: Console, name: str) -> None:
    """Viewers that show an SVG as an image fetch no fonts and drop leading spaces."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", console.export_screenshot(simplify=True), flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "Fira Code, Menlo, Consolas, DejaVu Sans Mono, monospace")
    svg = svg.replace("font-size: 20px", "font-size: 19.83px")  # Exactly a cell wide, where textLength is ignored.
    (HERE / name).write_text(svg.replace("<svg ", '<svg xml:space="preserve" ', 1), "utf-8")


async def photograph(service: Service) -> None:
    console = Console(service, poll_seconds=None)
    async with console.run_test(size=SIZE) as pilot:
        await press(pilot, console)
        await press(pilot, console, *["down"] * 4, "enter", "r", "a", "d", "n", "a", "escape")
        save(console, "console.svg")
        await press(pilot, console, "g", *["down"] * 3, "enter")
        save(console, "candidate.svg")
        await press(pilot, console, "escape", "g", "l")
        save(console, "reading.svg")


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as scratch:
        world = {
            "environ": {"HOME": scratch, "USERPROFILE": scratch, "COMPOUND_MEMORY_HOME": scratch},
            "clock": lambda: datetime(2026, 3, 9, 12, tzinfo=UTC),
        }
        root = build_demo(Path(scratch, "parcelpost"), **world).root
        asyncio.run(photograph(Service(root, actor="reviewer", **world)))


if __name__ == "__main__":
    main()
