"""The two panes under the queue: findings, and maintenance."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rich.filesize import decimal
from textual.content import Content

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.screens import Place
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service.results import OpenFinding, Status, Step, Upkeep
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import BAD, KEY, MUTED, SEVERITIES, brief, counted, hint, kind_name, literal

DIFF_LINES = 12
NOTABLE_BYTES = 1_000_000
UNREAD = "This pane has not been read yet."

_MODES = {
    "failure": "Needs repair",
    "warning": "Warnings",
    "automatic": "Automatic",
    "delegated": "When you confirm",
    "review-required": "Needs a person",
    "model": "With your model",
}
_TITLES = {
    "replay-output-index": "Index pending outputs",
    "line-memory-integrity": "Rebuild the generated files",
    "wiki-index": "Rebuild the wiki's index",
    "wiki-front-matter": "Mend front matter",
    "reclaim": "Reclaim disk space",
    "wiki-follow": "Follow moved documents",
    "wiki-refresh": "Refresh changed documents",
    "wiki-redraft": "Redraft a topic page",
    "candidate-review": "Review the queue",
    "findings": "Settle the findings",
    "distil": "Write lessons",
    "audit": "Audit memory",
}


class FindingsPane(RowList[OpenFinding], Place):
    PLACE = "findings"
    BINDINGS = bindings(PLACE)

    def __init__(self) -> None:
        super().__init__(_finding_row, lambda finding: finding["findingId"], id="findings", classes="pane")

    def on_mount(self) -> None:
        self.label(("2 ", KEY), "Findings")
        self.watch(self.app, "upkeep", self._update)

    def _update(self, upkeep: Upkeep | None) -> None:
        findings = upkeep.findings if upkeep else []
        fine = "Nothing to settle.\nContradictions and stale facts appear here; `R` looks again."
        self.show(findings, _why_empty(self.app, fine))
        totals = {severity: sum(finding["severity"] == severity for finding in findings) for severity in SEVERITIES}
        counts = [literal((counted(n, name), SEVERITIES[name][1])) for name, n in totals.items() if n]
        self.border_subtitle = literal((" · ", MUTED)).join(counts)

    def why_not(self, action: str) -> str | None:
        if action in ("open", "dismiss_finding", "copy") and not self.rows:
            return "There is no finding." if self.app.upkeep else UNREAD
        return None

    async def action_open(self) -> None:
        from compound_memory.app.console.finding import open_finding

        await open_finding(self.app, self.rows[self.cursor])

    async def action_dismiss_finding(self) -> None:
        from compound_memory.app.console.finding import apply_remedy

        await apply_remedy(self.app, self.rows[self.cursor]["operations"][-1])

    def action_copy(self) -> None:
        self.copy(self.rows[self.cursor]["findingId"])


class Chore(NamedTuple):
    """One of `maintain`'s actions, a complaint of `status`, or a job for the model."""

    id: str
    mode: str
    about: str = ""
    diff: Sequence[Step] = ()


class Line(NamedTuple):
    content: Content
    action: Chore | None = None


class MaintainPane(RowList[Line], Place):
    PLACE = "maintain"
    BINDINGS = bindings(PLACE)

    def __init__(self) -> None:
        super().__init__(
            lambda line, width: line.content,
            lambda line: line.action and line.action.id,
            id="maintain",
            classes="pane",
        )

    def on_mount(self) -> None:
        self.label(("3 ", KEY), "Maintain")
        self.watch(self.app, "upkeep", self._update)

    def _update(self, upkeep: Upkeep | None) -> None:
        actions = (
            [*_health(upkeep.status), *_planned(upkeep), *_for_the_model(upkeep.status)]
            if upkeep and self.app.is_set_up
            else []
        )
        self.show(list(_action_lines(actions)), _why_empty(self.app, "Nothing to maintain.\n`R` looks again."))
        size = upkeep.disk_bytes if upkeep else 0
        totals = [counted(len(actions), "action")] if actions else []
        if size >= NOTABLE_BYTES:
            totals.append(f"{decimal(size)} on disk")
        self.border_subtitle = literal((" · ".join(totals), MUTED))

    def why_not(self, action: str) -> str | None:
        if action == "open" and not self.rows:
            return "There is nothing to maintain." if self.app.upkeep else UNREAD
        return None

    async def action_open(self) -> None:
        from compound_memory.app.console import extractor, lessons
        from compound_memory.app.console.confirming import operate

        app, action = self.app, self.rows[self.cursor].action
        assert action is not None
        title = _TITLES.get(action.id, action.id)
        if action.mode == "automatic":
            await operate(app, title, lambda service: service.health.maintain())
        elif action.mode == "failure":
            await operate(app, "Repair", lambda service: service.health.repair())
        elif action.mode == "warning":
            app.notify(title, severity="warning")
        elif action.mode == "review-required":
            await self.run_action(f"screen.focus_pane({int(action.id == 'findings')})")
        elif action.id == "audit":
            await extractor.audit(app)
        elif action.id == "distil":
            await lessons.distil(app)
        elif action.id == "wiki-redraft":
            await extractor.draft(app, action.diff[0]["ref"])
        elif action.id == "wiki-front-matter":
            app.notify("Mend these pages in your editor. The findings name the lines.")
            await self.run_action("screen.focus_pane(1)")
        else:
            await operate(app, title, lambda service: service.health.delegated(action.id))


def _finding_row(finding: OpenFinding, width: int) -> Content:
    sign, style = SEVERITIES[finding["severity"]]
    refs = " ".join(brief(ref).replace("\n", " ") for ref in finding["refs"])
    return literal(
        (f"{sign} ", f"bold {style}"),
        (f"{kind_name(finding['kind']):<{20 if width > 45 else 0}} ", style),
        (refs, MUTED),
    )


def _health(status: Status) -> list[Chore]:
    """What `status` complains of, in the shape of actions. The views have a delegated action of their own."""
    failures = [failure["detail"] for failure in status["integrityFailures"] if failure["component"] != "line-memory"]
    warnings = [
        f"The add-on {needed['id']} is not available." for needed in status["dependencies"] if not needed["available"]
    ]
    warnings += [f"{agent['title']}: {advice}" for agent in status["agents"] for advice in agent["advice"]]
    found = {"failure": failures, "warning": warnings + status["warnings"]}
    return [Chore(text, mode) for mode, texts in found.items() for text in texts]


def _planned(upkeep: Upkeep) -> Iterator[Chore]:
    for action in upkeep.actions:
        about = action.get("state") or (f"{action['count']:,}" if "count" in action else "")
        yield Chore(action["id"], "model" if action["id"] == "wiki-redraft" else action["mode"], about, action["diff"])
    if grave := sum(finding["severity"] != "note" for finding in upkeep.findings):
        yield Chore("findings", "review-required", f"{grave:,}")


def _for_the_model(status: Status) -> Iterator[Chore]:
    extractor = status["extractor"]
    if not (name := extractor["name"] or next(iter(extractor["offered"]), None)):
        return
    name, failure = name.removesuffix(":MODEL"), extractor["lastFailure"]
    if failure and extractor["name"]:
        yield Chore(failure["message"], "warning")
    if waiting := extractor["waitingSessions"]:
        yield Chore("distil", "model", f"{counted(waiting, 'session')} for {name}")
    if status["lineMemory"]["facts"] + status["canonical"]["entries"] > 1:
        yield Chore("audit", "model", f"{name} looks for contradictions")


def _action_lines(actions: list[Chore]) -> Iterator[Line]:
    if not actions:
        return
    from compound_memory.widgets.diffs import KEPT, steps_diff

    for mode, heading in _MODES.items():
        chosen = [action for action in actions if action.mode == mode]
        if chosen:
            yield Line(literal((heading, f"bold {MUTED}")))
        for action in chosen:
            yield Line(literal("▸ ", _TITLES.get(action.id, action.id), (f"  {action.about}", MUTED)), action)
            whole = steps_diff(action.diff if mode != "review-required" else ())
            # The pane is small, so context, blank lines and a generated file's marker are left to the preview.
            diff = (line for line in whole if line.gutter is not KEPT and line.text and line.text.plain[:4] != "<!--")
            for paragraph in islice(diff, DIFF_LINES):
                yield Line(literal("  ", paragraph.gutter, paragraph.text.first_line))
            if more := sum(1 for _ in diff):
                yield Line(hint(f"    {counted(more, 'more line')}: `Enter` shows all"))


def _why_empty(app: StoreApp, fine: str) -> Content:
    if app.upkeep_error:
        return literal((app.upkeep_error, BAD))
    if app.queue_error:
        return hint("Waiting for the store to be readable.")
    if app.queue and not app.is_set_up:
        return hint("`U` sets memory up.")
    return hint(fine if app.upkeep else "Looking…")
