"""What memory did: a period in words, the trend of repeats, and each fact with its remedy."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from math import ceil

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.content import Content
from textual.widgets import Static

from compound_memory.app.console import editing, suggesting
from compound_memory.app.console.actions import bindings
from compound_memory.app.console.confirming import operate
from compound_memory.app.console.dialogs import Choice, Field, Form, Menu
from compound_memory.app.console.screens import WIDE, Page
from compound_memory.app.console.status_line import StatusLine
from compound_memory.core.service.results import USAGE_SECTIONS, FactUsage, Usage, UsageOffer, UsageSection, UsageWeek
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.row_list import RowList
from compound_memory.widgets.text import ACCENT, CAUTION, MUTED, PRIMARY, brief, cell, hint, literal
from compound_memory.widgets.text_pane import Paragraph, TextPane

PERIODS = {"in the last week": timedelta(weeks=1), "in the last 4 weeks": timedelta(weeks=4), "in all time": None}
BAR_ROWS, BAR_STEPS, WEEK_WIDTH = 3, " ▁▂▃▄▅▆▇█", 3
NARROW_WEEKS, WIDE_WEEKS = 6, 16
# For each offer: its name in a row, and what Enter then does.
_OFFERS: dict[UsageOffer, tuple[str, str]] = {
    "check": ("check", "`Enter` opens its check. `M` has your model propose one."),
    "widen": ("timing", "`Enter` opens its timing. `M` has your model propose it."),
    "loosen": ("loosen?", "`Enter` opens that check."),
    "reword": ("reword", "`Enter` rewords it."),
    "suggest": ("suggest", "`Enter` asks your model."),
    "connect": ("connect", "`Enter` shows which agents are connected."),
    "retire": ("retire", "`Enter` previews retiring it. `w` changes its scope."),
}
_EMPTY: dict[UsageSection, str] = {
    "saidAgain": "No fact was said again in a synced session. `t` looks further back.",
    "paused": "No agent was paused. A fact pauses one once it has timing or a check: `w` on its row.",
    "told": "No fact was told. `t` looks further back, and `U` on the home screen connects an agent.",
    "neverUsed": "No fact has gone unused for a week or more.",
    "rest": "Every fact is in one of the other lists.",
}


class WhatMemoryDid(Page):
    PLACE = "usage"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "#items"

    def __init__(self) -> None:
        super().__init__()
        self._period = next(iter(PERIODS))
        self._since: str | timedelta | None = PERIODS[self._period]
        self._section: UsageSection | None = None
        self._sections: dict[UsageSection, list[FactUsage]] = {section: [] for section in USAGE_SECTIONS}
        self._summary, self._trend = Static(id="summary", classes="pane"), Static(id="trend", classes="pane")
        self._list = RowList[FactUsage](self._draw, lambda item: item["handle"], id="items", classes="pane")
        self._detail = TextPane(id="remedy", classes="pane")

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield Horizontal(self._summary, self._trend, id="period")
        yield Container(self._list, self._detail, classes="split")
        yield FittedFooter()

    def on_mount(self) -> None:
        self._trend.border_title = literal("Repeats a week")
        self.watch(self.app, "queue", lambda: self.app.start(self._load))

    def on_cursor_moved(self) -> None:
        item = self._list.current
        place = f"{self._list.cursor + 1:,} of {len(self._list.rows):,}" if item else ""
        self._list.border_subtitle = literal((place, MUTED))
        self._detail.label("Fact ", (brief(item["handle"]) if item else "", PRIMARY))
        self._detail.show(_about(item) if item else [Paragraph(hint("What a fact did, and what it needs."))])
        self.refresh_bindings()

    def why_not(self, action: str) -> str | None:
        if action in ("remedy", "edit", "retire", "scope", "suggest", "copy") and self._list.current is None:
            return "There is no fact in this list. → shows the next."
        return None

    async def action_remedy(self) -> None:
        match self._item["offer"]:
            case "reword":
                await self.action_edit()
            case "suggest":
                await self.action_suggest()
            case "retire":
                await self.action_retire()
            case "connect":
                await self.app.run_action("set_up")
            case _:
                await self.action_scope()

    async def action_scope(self) -> None:
        await editing.scope(self.app, self._item["handle"], self._item["field"])

    async def action_suggest(self) -> None:
        await suggesting.suggest(self.app, [self._item["handle"]])

    async def action_edit(self) -> None:
        await editing.edit(self.app, "fact", self._item["handle"], self._item["text"])

    async def action_retire(self) -> None:
        handle = self._item["handle"]
        await operate(self.app, "Retire the fact", lambda service: service.records.retire([handle]))

    async def action_period(self) -> None:
        choices = [Choice(str(at), name.capitalize(), name) for at, name in enumerate([*PERIODS, "since a date"], 1)]
        chosen = await self.app.push_screen_wait(Menu("Period", hint("Show what memory did:"), choices))
        if chosen in PERIODS:
            await self._show_period(chosen, PERIODS[chosen])
        elif chosen:
            date = Field("Since", note="a date, such as 2027-03-31, or 10d or 2w")
            await self.app.push_screen_wait(Form("Period", [date], self._show_since))

    def action_copy(self) -> None:
        self.copy(self._item["handle"])

    def action_turn(self, step: int) -> None:
        names = list(USAGE_SECTIONS)
        self._section = names[(names.index(self._section or names[0]) + step) % len(names)]
        self._show_section(keep=False)

    @property
    def _item(self) -> FactUsage:
        return self._list.rows[self._list.cursor]

    async def _load(self) -> None:
        await self._show_period(self._period, self._since)

    async def _show_since(self, values: list[str]) -> bool:
        await self._show_period(f"since {values[0].strip()}", values[0].strip())
        return True

    async def _show_period(self, period: str, since: str | timedelta | None) -> None:
        usage = await self.app.call(lambda service: service.facts.usage(since=since, reveal=True), thread="usage")
        is_same = period == self._period and self._section is not None
        self._period, self._since = period, since
        self._summary.border_title = literal(f"What memory did {period}")
        self._summary.update(_in_words(usage))
        shown = WIDE_WEEKS if self.app.size.width >= WIDE else NARROW_WEEKS
        self._trend.update(_trend(usage["weeks"][-shown:]))
        self._sections = {name: [one for one in usage["items"] if name in one["inWords"]] for name in USAGE_SECTIONS}
        if not is_same:
            self._section = next((name for name, items in self._sections.items() if items), "saidAgain")
        self._show_section(keep=is_same)

    def _show_section(self, *, keep: bool) -> None:
        tabs = [
            literal((f"[{tab}]", f"bold {ACCENT}") if name == self._section else (tab, MUTED))
            for name, title in USAGE_SECTIONS.items()
            for tab in [f"{title} {len(self._sections[name]):,}"]
        ]
        self._list.label("Facts: ", literal("  ").join(tabs))
        section = self._section or "saidAgain"
        self._list.show(self._sections[section], hint(_EMPTY[section]), keep=keep)

    def _draw(self, item: FactUsage, width: int) -> Content:
        did = {
            "saidAgain": f"×{item['saidAgain']:,}",
            "paused": f"×{item['paused']:,}" + (f", went ahead ×{item['overridden']:,}" if item["overridden"] else ""),
            "told": f"×{item['served']:,}",
        }.get(self._section or "", "")
        tail = literal((f" {did} ", MUTED), cell(f"→ {_OFFERS[item['offer']][0]}" if item["offer"] else "", 9, CAUTION))
        return literal(cell(item["text"], max(1, width - tail.cell_length)), tail)


def _in_words(usage: Usage) -> Content:
    if not usage["total"]:
        return hint("There are no facts yet. `Esc` goes back: accept a candidate there, or add a fact with `b`.")
    return literal("\n").join([*map(literal, usage["summary"]), *(literal((one, MUTED)) for one in usage["notes"])])


def _trend(weeks: Sequence[UsageWeek]) -> Content:
    """A column for each week, above its count. A week in which nothing was seen has a dot, and not a zero."""
    if not any(week["repeats"] or week["sessions"] for week in weeks):
        period = f"{len(weeks)} weeks" if len(weeks) > 1 else "week"
        return literal((f"No synced session\nbegan in the last\n{period}.", MUTED))
    steps, most = len(BAR_STEPS) - 1, max(1, *(week["repeats"] for week in weeks))
    heights = [ceil(week["repeats"] * BAR_ROWS * steps / most) for week in weeks]
    width = max(WEEK_WIDTH, len(str(most)) + 1)
    bars = [
        "".join(f"{BAR_STEPS[max(0, min(steps, height - row * steps))] * 2:>{width}}" for height in heights)
        for row in reversed(range(BAR_ROWS))
    ]
    counts = "".join(f"{week['repeats'] if week['repeats'] or week['sessions'] else '·':>{width}}" for week in weeks)
    axis = f"{weeks[0]['start'][:10]} ".ljust(len(counts) - len("to now")) + "to now"
    return literal(("\n".join(bars), CAUTION), f"\n{counts}\n", (axis, MUTED))


def _about(item: FactUsage) -> Iterator[Paragraph]:
    """The remedy comes first, so that a short pane shows it."""
    if item["advice"]:
        keys = hint(f" {_OFFERS[item['offer']][1]}") if item["offer"] else ""
        yield Paragraph(literal((item["advice"], CAUTION), keys), literal(("→ ", CAUTION)))
    yield Paragraph(literal((item["text"], "bold")))
    yield Paragraph(literal((item["scope"], PRIMARY) if item["scope"] else ("no scope", MUTED)))
    yield Paragraph()
    yield from (Paragraph(literal(f"{did.capitalize()}.")) for did in item["inWords"].values())
