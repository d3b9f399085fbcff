"""The status line: health, counts, workspace and reviewer."""

from textual.content import Content

from compound_memory.app.console.state import State
from compound_memory.widgets.bars import Bar
from compound_memory.widgets.text import ACCENT, BAD, CAUTION, GOOD, MUTED, PRIMARY, literal


def show_status(bar: Bar, state: State) -> None:
    queue, status = state.queue, state.upkeep.status if state.upkeep else None
    pieces = [_health(state)]
    if queue and queue.is_set_up:
        pieces.append(_count(queue.counts["pending"], "pending"))
        extras = [
            (queue.counts["invalid"], "invalid", BAD),
            (len(state.marks), "marked", ACCENT),
            (queue.counts["deferred"], "deferred", ""),
            (queue.counts["accepted"], "not promoted", CAUTION),
        ]
        pieces += [_count(*extra) for extra in extras if extra[0]]
        if status:
            kept = (
                (status["lineMemory"]["facts"], "fact", "facts"),
                (status["wiki"]["pages"], "page", "pages"),
                (status["canonical"]["entries"], "entry", "entries"),
            )
            pieces += [_count(number, one if number == 1 else many) for number, one, many in kept]
    who = literal((queue.project, f"bold {PRIMARY}"), (" · ", MUTED), queue.reviewer) if queue else literal()
    bar.show(pieces, who)


def _health(state: State) -> Content:
    if state.queue_error or state.upkeep_error:
        return literal(("✗ unreadable", f"bold {BAD}"))
    if state.queue and not state.queue.is_set_up:
        return literal(("○ not set up", f"bold {CAUTION}"))
    if state.upkeep is None:
        return literal(("○ reading", MUTED))
    health = state.upkeep.status["status"]
    return literal((f"● {health}", f"bold {GOOD}") if health == "ready" else (f"▲ {health}", f"bold {BAD}"))


def _count(number: int, label: str, style: str = "") -> Content:
    return literal((f"{number:,}", f"bold {style}"), (f" {label}", style or MUTED))
