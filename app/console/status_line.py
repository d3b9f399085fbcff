"""The status line, with health, counts, workspace and reviewer, and the note under the lists."""

from collections import Counter

from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.state import StoreApp
from compound_memory.widgets.bars import Bar
from compound_memory.widgets.text import ACCENT, BAD, CAUTION, GOOD, MUTED, PRIMARY, counted, literal


class StatusLine(Bar):
    app: StoreApp

    def on_mount(self) -> None:
        for name in ("queue", "marks", "upkeep"):
            self.watch(self.app, name, self._update)

    def _update(self) -> None:
        queue = self.app.queue
        who = literal((queue.project, f"bold {PRIMARY}"), (" · ", MUTED), queue.reviewer) if queue else literal()
        self.show([_health(self.app), *_counts(self.app)], who)


class NoteLine(Static):
    """The app's `note`. It takes no room while there is none."""

    app: StoreApp

    def on_mount(self) -> None:
        self.watch(self.app, "note", self._update)

    def _update(self, note: Content | None) -> None:
        self.display = note is not None
        self.styles.height = 1 if self.app.stop_reading else "auto"  # Progress must not shift the list above it.
        self.update(note or "")


def _counts(app: StoreApp) -> list[Content]:
    queue, upkeep = app.queue, app.upkeep
    pieces = []
    if queue and queue.is_set_up:
        pieces.append(_count(queue.counts["pending"], "pending"))
        extras = [
            (queue.counts["invalid"], "invalid", BAD),
            (len(app.marks), "marked", ACCENT),
            (queue.counts["deferred"], "deferred", ""),
            (queue.counts["accepted"], "not yet in memory", CAUTION),
        ]
        pieces += [_count(*extra) for extra in extras if extra[0]]
        if upkeep:
            kept = (
                (upkeep.status["lineMemory"]["facts"], "fact", "facts"),
                (upkeep.pages, "page", "pages"),
                (upkeep.status["canonical"]["entries"], "entry", "entries"),
            )
            pieces += [_count(number, one if number == 1 else many) for number, one, many in kept]
    return pieces


def _health(app: StoreApp) -> Content:
    if app.queue_error or app.upkeep_error:
        return literal(("✗ unreadable", f"bold {BAD}"))
    if app.queue and not app.queue.is_set_up:
        return literal(("○ not set up", f"bold {CAUTION}"))
    if app.upkeep is None:
        return literal(("○ reading", MUTED))
    status, severities = app.upkeep.status, Counter(finding["severity"] for finding in app.upkeep.findings)
    if status["status"] != "ready":
        return literal((f"▲ {status['status']}", f"bold {BAD}"))
    if errors := severities["error"]:
        return literal((f"✗ {counted(errors, 'error')}", f"bold {BAD}"))
    if status["extractor"]["name"] and status["extractor"]["lastFailure"]:
        return literal(("▲ model failed", f"bold {CAUTION}"))
    advice = sum(len(agent["advice"]) for agent in status["agents"])
    if warnings := severities["warning"] + len(status["warnings"]) + advice:
        return literal((f"▲ {counted(warnings, 'warning')}", f"bold {CAUTION}"))
    return literal(("● ready", f"bold {GOOD}"))


def _count(number: int, label: str, style: str = "") -> Content:
    return literal((f"{number:,}", f"bold {style}"), (f" {label}", style or MUTED))
