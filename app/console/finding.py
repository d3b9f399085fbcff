"""One finding: what it concerns, side by side with their provenance, and its remedies."""

from itertools import permutations

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console import editing, rewording
from compound_memory.app.console.accepting import accept
from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.screens import Page
from compound_memory.app.console.state import StoreApp
from compound_memory.app.console.status_line import StatusLine
from compound_memory.core.service.results import OpenFinding, Remedy, Row, Why
from compound_memory.widgets import cards
from compound_memory.widgets.diffs import EQUALS, word_diff
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import KEY, MUTED, PRIMARY, SEVERITIES, brief, cell, kind_name, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

RIVALRIES = ("contradiction", "duplicate", "canonical-conflict")
EXCERPT_LINES = 3


async def apply_remedy(app: StoreApp, remedy: Remedy) -> bool:
    return await operate(app, remedy.label, lambda service: service.health.remedy(remedy))


async def open_finding(app: StoreApp, finding: OpenFinding) -> None:
    await app.push_screen(FindingScreen(finding, *await app.call(lambda service: service.browsing.explain(finding))))


class FindingScreen(Page):
    PLACE = "finding"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "#remedies"

    def __init__(self, finding: OpenFinding, sentence: str, sides: list[Why]) -> None:
        super().__init__()
        self._finding, self._sentence = finding, sentence
        self._sides = sides
        self._panes = [TextPane(classes="pane side") for _ in finding["subjects"]]
        self._remedies = RowList[Remedy](self._draw, lambda remedy: remedy, id="remedies", classes="pane")

    def compose(self) -> ComposeResult:
        sign, style = SEVERITIES[self._finding["severity"]]
        kind = (f"{sign} {kind_name(self._finding['kind'])}", f"bold {style}")
        yield StatusLine()
        yield Static(literal(kind, (f"  {self._finding['severity']}  ", MUTED), self._sentence), id="detail")
        yield Horizontal(*self._panes, id="sides")
        yield self._remedies
        yield FittedFooter()

    def on_mount(self) -> None:
        texts = [literal((side["text"] or "", "bold")) for side in self._sides]
        if self._finding["kind"] in RIVALRIES and len(texts) == 2 and all(texts):
            texts = list(word_diff(self._sides[0]["text"] or "", self._sides[1]["text"] or "", EQUALS))
        for index, (pane, side, text) in enumerate(zip(self._panes, self._sides, texts, strict=True)):
            name = self._finding["refs"][index]
            pane.label((f"{_letter(index)} ", KEY), f"{side['kind']} ", (brief(name), PRIMARY))
            lead = [
                Paragraph(text or literal(name)),
                *self._excerpt(side.get("body", "") if index == 0 else ""),
                Paragraph(),
            ]
            pane.show([*lead, *cards.provenance(side)])
        self._remedies.label("Remedies")
        self._remedies.show(self._offered(), literal())
        self.watch(self.app, "upkeep", self._say_if_settled)

    def _say_if_settled(self) -> None:
        self._remedies.border_subtitle = literal(("settled elsewhere" if self._is_settled() else "", MUTED))

    def why_not(self, action: str) -> str | None:
        if action in ("open", "dismiss_finding") and self._is_settled():
            return "This finding is settled. Esc goes back."
        return None

    async def action_open(self) -> None:
        await self._apply(self._remedies.rows[self._remedies.cursor])

    async def action_dismiss_finding(self) -> None:
        await self._apply(self._finding["operations"][-1])

    async def _apply(self, remedy: Remedy) -> None:
        if remedy.action == "accept":
            await self._accept(*remedy.refs)  # Confirming marks leads home.
        elif await (self._edit(remedy.refs[0]) if remedy.action == "edit" else apply_remedy(self.app, remedy)):
            self.dismiss()

    def _offered(self) -> list[Remedy]:
        """The core's remedies, and before the dismissal: accepting a waiting rival, and an edit of each side."""
        rivals = permutations(self._finding["subjects"], 2) if self._finding["kind"] == "contradiction" else ()
        accepts = [Remedy("Accept it instead", "accept", pair) for pair in rivals if self._waiting(pair[0])]
        edits = [
            Remedy("Edit it", "edit", (ref,))
            for ref, side in zip(self._finding["subjects"], self._sides, strict=True)
            if self._waiting(ref) or (side["kind"] in ("fact", "entry", "page") and side["state"] == "active")
        ]
        return sorted([*self._finding["operations"], *accepts, *edits], key=lambda remedy: remedy.action == "dismiss")

    async def _accept(self, ref: str, rival: str) -> None:
        if row := self._waiting(ref):
            await self.app.call(lambda service: service.triage.note_shown(row.key))
            if await accept(self.app, [row], replaces=(rival,)):
                await self.app.run_action("confirm_marks")

    async def _edit(self, ref: str) -> bool:
        if row := self._waiting(ref):
            return await rewording.edit(self.app, row)
        side = self._sides[self._finding["subjects"].index(ref)]
        return await editing.edit(self.app, side["kind"], ref, side["text"] or "")

    def _waiting(self, ref: str) -> Row | None:
        rows = self.app.queue.rows if self.app.queue else []
        return next((one for row in rows for one in (row, *row.repeats) if one.key.startswith(f"{ref}@")), None)

    def _is_settled(self) -> bool:
        upkeep = self.app.upkeep
        return upkeep is not None and all(other["findingId"] != self._finding["findingId"] for other in upkeep.findings)

    def _excerpt(self, body: str) -> list[Paragraph]:
        """The lines of a page at which the finding points, or else its first ones."""
        if not body:
            return []
        onward = list(enumerate(body.split("\n"), 1))[(self._finding["line"] or 1) - 1 :]
        lines = [(at, text) for at, text in onward if text.strip()][:EXCERPT_LINES]
        return [Paragraph(), *(Paragraph(literal(text), literal((f"{at:>4} ", MUTED))) for at, text in lines)]

    def _draw(self, remedy: Remedy, width: int) -> Content:
        subject = remedy.by or remedy.refs[0].partition("@")[0]
        side = _letter(self._finding["subjects"].index(subject)) if subject in self._finding["subjects"] else " "
        if remedy.by:
            effect = f"keeps {brief(remedy.by)}, retires {', '.join(map(brief, remedy.refs))}"
        elif remedy.action == "accept":
            effect = f"replaces {_letter(self._finding['subjects'].index(remedy.refs[1]))}"
        else:
            effect = "until its inputs change" if remedy.action == "dismiss" else brief(subject)
        return literal((f"{side} ", KEY), cell(remedy.label, 22), (effect, MUTED))


def _letter(index: int) -> str:
    return chr(ord("A") + index % 26)
