"""One finding: what it concerns, side by side with their provenance, and its remedies."""

from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console.confirming import operate
from compound_memory.app.console.page import Page
from compound_memory.app.console.status_line import show_status
from compound_memory.app.console.upkeep_panes import SEVERITIES
from compound_memory.widgets import cards
from compound_memory.widgets.bars import Bar, KeyBar
from compound_memory.widgets.diffs import EQUALS, word_diff
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import KEY, MUTED, PRIMARY, brief, cell, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.core.upkeep.findings.model import Finding, Remedy

RIVALRIES = ("contradiction", "duplicate", "canonical-conflict")
EXCERPT_LINES = 3


async def apply_remedy(console: "Console", remedy: "Remedy") -> bool:
    return bool(await operate(console, remedy.label, lambda requests: requests.remedy(remedy)))


class FindingScreen(Page):
    PLACE = "finding"
    AUTO_FOCUS = "#remedies"

    def __init__(self, finding: "Finding") -> None:
        super().__init__()
        self._finding, self._printed = finding, finding.to_json()
        self._sides: list[dict[str, Any]] = []
        self._status = Bar(id="status")
        self._panes = [TextPane(classes="pane side") for _ in finding.refs]
        self._remedies = RowList["Remedy"](self._draw, lambda remedy: remedy, id="remedies", classes="pane")

    async def open(self, console: "Console") -> None:
        self._sides = await console.call(lambda backend: backend.library.about(*self._finding.refs))
        await console.push_screen(self)

    def compose(self) -> ComposeResult:
        sign, style = SEVERITIES[self._finding.severity]
        kind = (f"{sign} {self._finding.kind}", f"bold {style}")
        yield self._status
        yield Static(literal(kind, (f"  {self._finding.severity}  ", MUTED), self._printed["detail"]), id="detail")
        yield Horizontal(*self._panes, id="sides")
        yield self._remedies
        yield KeyBar()

    def on_mount(self) -> None:
        texts = [literal((side["text"] or "", "bold")) for side in self._sides]
        if self._finding.kind in RIVALRIES and len(texts) == 2 and all(texts):
            texts = list(word_diff(self._sides[0]["text"], self._sides[1]["text"], EQUALS))
        for index, (pane, side, text) in enumerate(zip(self._panes, self._sides, texts, strict=True)):
            name = self._printed["refs"][index]
            pane.label((f"{_letter(index)} ", KEY), f"{side['kind']} ", (brief(name), PRIMARY))
            lead = [Paragraph(text or literal(name)), *self._excerpt(side if index == 0 else {}), Paragraph()]
            pane.show([*lead, *cards.provenance(side)])
        self._remedies.label("Remedies")
        self._remedies.show(self._finding.remedies, literal())
        self.store_changed()

    def store_changed(self) -> None:
        show_status(self._status, self.console.state)
        self._remedies.border_subtitle = literal(("settled elsewhere" * self._is_settled(), MUTED))

    def why_not(self, name: str) -> str | None:
        return (
            "This finding is settled. Esc goes back."
            if name in ("open", "dismiss_finding") and self._is_settled()
            else None
        )

    async def do_open(self) -> None:
        await self._apply(self._remedies.rows[self._remedies.cursor])

    async def do_dismiss_finding(self) -> None:
        await self._apply(self._finding.remedies[-1])

    async def _apply(self, remedy: "Remedy") -> None:
        if await apply_remedy(self.console, remedy):
            await self.console.pop_screen()

    def _is_settled(self) -> bool:
        upkeep = self.console.state.upkeep
        return upkeep is not None and all(other.finding_id != self._finding.finding_id for other in upkeep.findings)

    def _excerpt(self, side: dict[str, Any]) -> list[Paragraph]:
        """The lines of a page at which the finding points."""
        if not (self._finding.line and side.get("body")):
            return []
        lines = list(enumerate(side["body"].split("\n"), 1))[self._finding.line - 1 :][:EXCERPT_LINES]
        return [Paragraph(), *(Paragraph(literal(text), literal((f"{at:>4} ", MUTED))) for at, text in lines)]

    def _draw(self, remedy: "Remedy", width: int) -> Content:
        subject = remedy.by or remedy.refs[0].partition("@")[0]
        side = _letter(self._finding.refs.index(subject)) if subject in self._finding.refs else " "
        if remedy.by:
            effect = f"keeps {brief(remedy.by)}, retires {', '.join(map(brief, remedy.refs))}"
        else:
            effect = "until its inputs change" if remedy.action == "dismiss" else brief(subject)
        return literal((f"{side} ", KEY), cell(remedy.label, 22), (effect, MUTED))


def _letter(index: int) -> str:
    return chr(ord("A") + index % 26)
