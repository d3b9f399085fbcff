"""The playground: type a task, and see what an agent would get for it. Nothing is logged as served."""

from collections.abc import Iterator
from functools import partial

from textual import work
from textual.app import ComposeResult
from textual.containers import Vertical

from compound_memory.app.console.actions import bindings
from compound_memory.app.console.screens import Page
from compound_memory.app.console.status_line import StatusLine
from compound_memory.core.agents.moments import MOMENTS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.recall.results import BudgetPart, HookPreview, Pack
from compound_memory.core.service import Service
from compound_memory.widgets.diffs import ADDED, KEPT, REMOVED, short_ids
from compound_memory.widgets.fields import LineField
from compound_memory.widgets.footer import FittedFooter
from compound_memory.widgets.lines import Lines
from compound_memory.widgets.text import BAD, CAUTION, MUTED, PRIMARY, cell, counted, hint, literal, meter
from compound_memory.widgets.text_pane import Paragraph, TextPane

NEARLY_FULL = 0.9
LEFT_OUT = 5
_PARTS: dict[BudgetPart, str] = {
    "totalCharacters": "total",
    "lineCharacters": "facts",
    "wikiCharacters": "wiki",
    "citationCharacters": "citations",
    "instructionCharacters": "guidance",
}

PACK = "Pack"
# By its name: the hook that a tab shows, and what is typed for it. Those that use what was typed come first.
_TABS = {PACK: ("", "Task")} | {
    f"{moment.name.capitalize()} hook": (moment.name, moment.playground)
    for moment in sorted(MOMENTS.values(), key=lambda moment: (moment.gives_start_pack, moment.may_pause))
    if moment.playground
}


class Playground(Page):
    PLACE = "playground"
    BINDINGS = bindings(PLACE)
    AUTO_FOCUS = "LineField"

    def __init__(self) -> None:
        super().__init__()
        self._task_field = LineField(placeholder="add retries to the upload client")
        self._budget, self._pack = TextPane(id="budget", classes="pane"), TextPane(id="pack", classes="pane")
        self._budget.can_focus = self._pack.can_focus = False
        self._budget.display = False
        self._tab = PACK

    def compose(self) -> ComposeResult:
        yield StatusLine()
        yield Vertical(self._task_field, id="task", classes="pane")
        yield self._budget
        yield self._pack
        yield FittedFooter()

    def on_mount(self) -> None:
        self._budget.label("Budget, in characters")
        self.watch(self.app, "queue", self.on_input_changed)

    def scrolled(self) -> Lines:
        return self._pack

    def on_input_changed(self) -> None:
        event, typed = _TABS[self._tab]
        self.query_one("#task").border_title = literal(typed)
        tabs = (literal((name, "underline" if name == self._tab else MUTED)) for name in _TABS)
        self._pack.label(literal("  ").join(tabs))
        self._show(event)

    def action_next_moment(self) -> None:
        names = list(_TABS)
        self._tab = names[(names.index(self._tab) + 1) % len(names)]
        self.on_input_changed()

    @work(exclusive=True)
    async def _show(self, event: str) -> None:
        await (self._show_hook(event) if event else self._show_pack())

    async def _show_hook(self, event: str) -> None:
        self._budget.display = False
        try:
            added, words = await self.app.call(partial(_preview, event, self._task_field.value.strip()), thread="pack")
        except CompoundMemoryError as error:
            self._pack.show([Paragraph(literal((error.message, BAD)))])
            return
        self._pack.show(_hook_lines(added, words))
        self._pack.border_subtitle = literal(f"{len(added['text']):,}", (f" of {added['budget']:,} characters", MUTED))

    async def _show_pack(self) -> None:
        task = self._task_field.value.strip()
        try:
            built = await self.app.call(partial(_build, task), thread="pack") if task else None
            instead = hint("Type a task above, as you would give it to an agent.")
        except CompoundMemoryError as error:
            built, instead = None, literal((error.message, BAD))
        self._budget.display = built is not None
        if built is None:
            self._pack.border_subtitle = literal()
            self._pack.show([Paragraph(instead)])
            return
        pack, text = built
        self._budget.show(_bars(pack, max(10, min(60, self.size.width - 36))))
        self._pack.show(_lines(pack, text))
        left_out = "".join(f" · {number:,} {reason}" for reason, number in pack["omitted"].items())
        left_out = left_out.replace("unranked", "unrelated")
        self._pack.border_subtitle = literal(counted(len(pack["items"]), "item"), (left_out, MUTED))


def _build(task: str, service: Service) -> tuple[Pack, str]:
    pack = service.recall.context(task, touch=False)
    return pack, service.recall.render(pack)


def _preview(event: str, typed: str, service: Service) -> tuple[HookPreview, dict[str, str]]:
    """What a hook would add, and by locator the words of the facts that it leaves out."""
    first, _, adds = typed.partition(" ")
    if MOMENTS[event].precedes_call:
        files = [first.removesuffix(":")] if first.endswith(":") else []
    else:
        files = [typed] if typed and not adds else []
    added = service.recall.preview_hook(typed, event=event, files=files, command="" if files else typed, adds=adds)
    locators = [entry["locator"] for entry in added["excluded"][:LEFT_OUT]]
    named = service.browsing.about(*(locator.removeprefix("line-memory:") for locator in locators))
    return added, {locator: about["text"] or "" for locator, about in zip(locators, named, strict=True)}


def _hook_lines(added: HookPreview, words: dict[str, str]) -> Iterator[Paragraph]:
    warnings = list(added["warnings"])
    if not added["enabled"]:
        warnings.append("This hook is turned off in the settings.")
    yield from (Paragraph(literal((f"! {warning}", CAUTION))) for warning in warnings)
    if not added["items"]:
        yield Paragraph(hint("This hook would add nothing. Unasked, memory speaks only when it clearly applies."))
    for item in added["items"]:
        yield Paragraph(literal(item["text"]), ADDED)
        yield Paragraph(literal((f"{short_ids(item['locator'])}  ", PRIMARY), (item.get("why", ""), MUTED)), KEPT)
    if added["excluded"]:
        yield from (Paragraph(), Paragraph(literal(("Nearest of what is left out", "bold"))))
    for entry in added["excluded"][:LEFT_OUT]:
        if text := words[entry["locator"]]:
            yield Paragraph(literal(text), REMOVED)
        yield Paragraph(literal((f"{short_ids(entry['locator'])}  ", PRIMARY), (entry.get("why", ""), MUTED)), KEPT)
    if added["text"]:
        yield from (Paragraph(), Paragraph(literal(("As the agent gets it", "bold"))))
        yield from (Paragraph(literal((line, MUTED)), KEPT) for line in added["text"].splitlines())


def _bars(pack: Pack, width: int) -> Iterator[Paragraph]:
    for part, name in _PARTS.items():
        used, limit = pack["used"][part], pack["budget"][part]
        bar = meter(used / max(1, limit), width, CAUTION if used > limit * NEARLY_FULL else PRIMARY)
        yield Paragraph(literal(cell(name, 10, MUTED), bar, f" {used:>6,}", (f" of {limit:,}", MUTED)))


def _lines(pack: Pack, text: str) -> Iterator[Paragraph]:
    yield from (Paragraph(literal((f"! {warning}", CAUTION))) for warning in pack["warnings"])
    if not pack["items"]:
        yield Paragraph(hint("Nothing in memory bears on this task. Try other words, or approve more."))
        return
    for line in text.splitlines():
        if line.startswith("> "):
            yield Paragraph(literal(line[2:]), literal(("> ", MUTED)))
        else:
            yield Paragraph(literal((short_ids(line), PRIMARY if line.startswith("[quoted") else MUTED)))
