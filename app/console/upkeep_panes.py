"""The two panes under the queue: findings, and maintenance."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from textual.content import Content

from compound_memory.app.console.page import console_of
from compound_memory.app.console.state import State
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import BAD, CAUTION, KEY, MUTED, PRIMARY, brief, counted, hint, literal

if TYPE_CHECKING:
    from compound_memory.app.console.backend import Upkeep
    from compound_memory.core.upkeep.findings.model import Finding

SEVERITIES = {"error": ("✗", BAD), "warning": ("▲", CAUTION), "note": ("·", PRIMARY)}
DIFF_LINES = 12
UNREAD = "This pane has not been read yet."

_MODES = {
    "failure": "Needs repair",
    "warning": "Warnings",
    "automatic": "Automatic",
    "delegated": "Delegated to its owner",
    "review-required": "Needs a person",
}
_TITLES = {
    "replay-output-index": "Index pending outputs",
    "line-memory-integrity": "Repair the views",
    "wiki-index": "Rebuild the wiki's index",
    "wiki-front-matter": "Mend front matter",
    "candidate-review": "Review the queue",
}


class FindingsPane(RowList["Finding"]):
    def __init__(self) -> None:
        super().__init__(_finding_row, lambda finding: finding.finding_id, id="findings", classes="pane")

    def store_changed(self) -> None:
        state = console_of(self).state
        findings = state.upkeep.findings if state.upkeep else []
        if findings is not self.rows:
            fine = "Nothing to settle.\nContradictions and stale facts appear here; `R` looks again."
            self.show(findings, _why_empty(state, fine))
            self.label(("2 ", KEY), "Findings")
            totals = {severity: sum(finding.severity == severity for finding in findings) for severity in SEVERITIES}
            counts = [literal((counted(n, name), SEVERITIES[name][1])) for name, n in totals.items() if n]
            self.border_subtitle = literal((" · ", MUTED)).join(counts)

    def why_not(self, name: str) -> str | None:
        if name in ("open", "dismiss_finding", "copy") and not self.rows:
            return "There is no finding." if console_of(self).state.upkeep else UNREAD
        return None

    async def do_open(self) -> None:
        from compound_memory.app.console.finding import FindingScreen

        await FindingScreen(self.rows[self.cursor]).open(console_of(self))

    async def do_dismiss_finding(self) -> None:
        from compound_memory.app.console.finding import apply_remedy

        await apply_remedy(console_of(self), self.rows[self.cursor].remedies[-1])

    def do_copy(self) -> None:
        console_of(self).copy(self.rows[self.cursor].finding_id)


class Line(NamedTuple):
    content: Content
    action: dict[str, Any] | None = None


class MaintainPane(RowList[Line]):
    def __init__(self) -> None:
        super().__init__(
            lambda line, width: line.content,
            lambda line: line.action and line.action["id"],
            id="maintain",
            classes="pane",
        )
        self._upkeep: Upkeep | None = None

    def store_changed(self) -> None:
        state = console_of(self).state
        if state.upkeep is None or state.upkeep is not self._upkeep:
            self._upkeep = state.upkeep
            actions = [*_health(state.upkeep.status), *state.upkeep.actions] if state.upkeep and state.is_set_up else []
            self.show(list(_action_lines(actions)), _why_empty(state, "Nothing to maintain.\n`R` looks again."))
            self.label(("3 ", KEY), "Maintain")
            self.border_subtitle = literal((counted(len(actions), "action") if actions else "", MUTED))

    def why_not(self, name: str) -> str | None:
        if name == "open" and not self.rows:
            return "There is nothing to maintain." if console_of(self).state.upkeep else UNREAD
        return None

    async def do_open(self) -> None:
        from compound_memory.app.console.confirming import operate

        console, action = console_of(self), self.rows[self.cursor].action
        assert action is not None
        title = _TITLES.get(action["id"], action["id"])
        if action["mode"] == "automatic":
            await operate(console, title, lambda requests: requests.maintain())
        elif action["mode"] == "failure":
            await operate(console, "Repair", lambda requests: requests.repair())
        elif action["mode"] == "warning":
            console.tell(title, "warning")
        elif action["mode"] == "review-required":
            console.perform("pane_1")
        elif action["id"] == "wiki-front-matter":
            console.tell("Mend these pages in your editor. The findings name the lines.")
            console.perform("pane_2")
        else:
            await operate(console, title, lambda requests: requests.delegated(action["id"]))


def _finding_row(finding: "Finding", width: int) -> Content:
    sign, style = SEVERITIES[finding.severity]
    refs = " ".join(brief(ref).replace("\n", " ") for ref in finding.to_json()["refs"])
    return literal((f"{sign} ", f"bold {style}"), (f"{finding.kind:<{20 if width > 45 else 0}} ", style), (refs, MUTED))


def _health(status: dict[str, Any]) -> list[dict[str, Any]]:
    """What `status` complains of, in the shape of actions. The views have a delegated action of their own."""
    failures = [failure["detail"] for failure in status["integrityFailures"] if failure["component"] != "line-memory"]
    warnings = [
        f"The add-on {needed['id']} is not available." for needed in status["dependencies"] if not needed["available"]
    ]
    found = {"failure": failures, "warning": warnings + status["warnings"]}
    return [{"id": text, "mode": mode, "diff": []} for mode, texts in found.items() for text in texts]


def _action_lines(actions: list[dict[str, Any]]) -> Iterator[Line]:
    if not actions:
        return
    from compound_memory.widgets.diffs import KEPT, steps_diff

    for mode, heading in _MODES.items():
        chosen = [action for action in actions if action["mode"] == mode]
        if chosen:
            yield Line(literal((heading, f"bold {MUTED}")))
        for action in chosen:
            about = action.get("state") or (f"{action['count']:,}" if "count" in action else "")
            yield Line(literal("▸ ", _TITLES.get(action["id"], action["id"]), (f"  {about}", MUTED)), action)
            whole = steps_diff(action["diff"] if mode != "review-required" else ())
            # The pane is small, so context, blank lines and a generated file's marker are left to the preview.
            diff = (line for line in whole if line.gutter is not KEPT and line.text and line.text.plain[:4] != "<!--")
            for paragraph in islice(diff, DIFF_LINES):
                yield Line(literal("  ", paragraph.gutter, paragraph.text.first_line))
            if more := sum(1 for _ in diff):
                yield Line(hint(f"    {counted(more, 'more line')}: `Enter` shows all"))


def _why_empty(state: State, fine: str) -> Content:
    if state.upkeep_error:
        return literal((state.upkeep_error, BAD))
    if state.queue_error:
        return hint("Waiting for the store to be readable.")
    if state.queue and not state.is_set_up:
        return hint("`U` sets memory up.")
    return hint(fine if state.upkeep else "Looking…")
