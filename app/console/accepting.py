"""The questions that can stand between a key and an acceptance."""

from collections.abc import Sequence
from typing import cast

from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.app.console.state import StoreApp
from compound_memory.core.service.results import SHARED_DESTINATIONS, Destination, Rival, Row
from compound_memory.widgets.text import CAUTION, MUTED, brief, counted, literal

DESTINATIONS = (
    Choice("l", "Team", "line", "a short fact, shared through git"),
    Choice("m", "Mine", "personal", "the same, for you alone in this project"),
    Choice("w", "Wiki", "wiki", "a statement on its type's topic page"),
    Choice("c", "Entry", "canonical", "served at the start of every session"),
    Choice("s", "Your self.md", "self", "how your agents work, in every project"),
    Choice("o", "Your operator.md", "operator", "about you, in every project"),
)
LISTED_RIVALS = 9
NO_WARNING, SEEN, OTHERS = "no warning", "seen", "others"


async def accept(
    app: StoreApp,
    rows: Sequence[Row],
    to: Destination | None = None,
    replaces: tuple[str, ...] = (),
    *,
    in_bulk: bool = False,
) -> bool:
    """Whether the reviewer is done with these rows."""
    if in_bulk:
        rows = await _without_missing_code(app, _fit_for_bulk(app, rows, to), to)
    # Of one that was never shown, the core says that it must be read first.
    shown = await app.call(lambda service: service.triage.shown_among(rows))
    private = [row for row in shown if _would_share_private(row, to)]
    if private and not await _wants_to_share(app, private):
        return False
    answer = await _acknowledge(app, rows, may_split=True)
    chosen = [row for row in rows if not row.warning_count] if answer == OTHERS else rows
    if answer:
        await app.change_marks(
            lambda service: service.triage.accept(chosen, to, replaces, answer == SEEN, share_private=bool(private))
        )
    return bool(answer)


async def may_merge(app: StoreApp, rows: Sequence[Row]) -> bool:
    """Asked before the merge is worded, since its wording is saved at once and may take in the private words."""
    private = [one for row in rows for one in (row, *row.repeats) if one.is_private]
    return not private or all(row.is_personal for row in rows) or await _wants_to_share(app, private)


async def merge(app: StoreApp, rows: Sequence[Row]) -> bool:
    """After `may_merge`."""
    everyone = [one for row in rows for one in (row, *row.repeats)]
    is_private = any(row.is_private for row in everyone)
    if answer := await _acknowledge(app, everyone, may_split=False):
        await app.change_marks(lambda service: service.triage.merge(rows, answer == SEEN, share_private=is_private))
    return bool(answer)


def other_owner(app: StoreApp, rows: Sequence[Row]) -> Destination:
    """The team if all these are marked or proposed as the user's, and else the user."""
    places = {(mark.to if (mark := app.mark_of(row)) else None) or row.usual_destination for row in rows}
    return "line" if places == {"personal"} else "personal"


def _would_share_private(row: Row, to: Destination | None) -> bool:
    return row.is_private and (to or row.usual_destination) in SHARED_DESTINATIONS


def _fit_for_bulk(app: StoreApp, rows: Sequence[Row], to: Destination | None) -> list[Row]:
    """The rows that can be accepted together. A notification counts those that need a choice of their own."""
    if private := sum(_would_share_private(row, to) for row in rows):
        advice = "P on one alone offers to share it."
        app.notify(f"Not accepted: {counted(private, 'candidate')} from a private file. {advice}", severity="warning")
    if long := sum(row.needs_rewording for row in rows):
        app.notify(
            f"Not accepted: {counted(long, 'candidate')} too long for a fact. e rewords one.", severity="warning"
        )
    return [row for row in rows if not (_would_share_private(row, to) or row.needs_rewording)]


async def _without_missing_code(app: StoreApp, rows: Sequence[Row], to: Destination | None) -> list[Row]:
    for_here = [row for row in rows if (to or row.usual_destination) not in ("self", "operator")]
    if missing := await app.call(lambda service: service.triage.missing(for_here)):
        words = f"{counted(len(missing), 'candidate')} naming code that this checkout lacks"
        app.notify(f"Not accepted: {words}. a on one alone accepts it.", severity="warning")
    return [row for row in rows if row.key not in missing]


async def _wants_to_share(app: StoreApp, rows: Sequence[Row]) -> bool:
    claims = (await app.call(lambda service: service.triage.words([row.key for row in rows]))).values()
    lines = [literal((one["privateSource"] or "", f"bold {CAUTION}"), f"  {one['assertion']}") for one in claims]
    choices = [
        Choice("n", "Keep it private", None, "a accepts it as yours"),
        Choice("s", "Share it with the team", "share", "it goes to git, and to any model that memory goes to"),
    ]
    return bool(await app.push_screen_wait(Menu("This comes from a private file", literal("\n").join(lines), choices)))


async def _acknowledge(app: StoreApp, rows: Sequence[Row], *, may_split: bool) -> str | None:
    """None leaves them all. The core refuses a warned claim that was not acknowledged."""
    if not (warned := [row.key for row in rows if row.warning_count and row.state != "accepted"]):
        return NO_WARNING
    if len(rows) == 1 and not await app.call(lambda service: service.triage.shown_among(rows)):
        return NO_WARNING  # The core says that it must be read first.
    claims = (await app.call(lambda service: service.triage.words(warned))).values()
    lines = [literal((", ".join(one["warnings"]), f"bold {CAUTION}"), f"  {one['assertion']}") for one in claims]
    choices = [Choice("n", "Leave it" if len(rows) == 1 else "Leave them", None)]
    if may_split and len(warned) < len(rows):
        choices.append(Choice("o", "Accept only the others", OTHERS))
    accept = "Accept it" if len(rows) == 1 else "Accept them all"
    choices.append(Choice("y", accept, SEEN, "the receipt says that you saw the warnings"))
    title = "Acknowledge the warnings"
    if len(rows) > 1:
        title += f" of {counted(len(warned), 'candidate')}"
    return await app.push_screen_wait(Menu(title, literal("\n").join(lines), choices))


async def choose_destination(app: StoreApp) -> Destination | None:
    chosen = await app.push_screen_wait(Menu("Accept to", literal(("Where should it be kept?", MUTED)), DESTINATIONS))
    return cast("Destination | None", chosen)


async def choose_rivals(app: StoreApp, rivals: list[Rival]) -> tuple[str, ...]:
    """The refs to supersede; none if the reviewer thinks better of it."""
    refs = tuple(rival["ref"] for rival in rivals)
    if len(refs) == 1:
        return refs
    choices = [Choice("s", f"All {len(refs)}", "all")] + [
        Choice(
            str(number) if number <= LISTED_RIVALS else "",
            f"{rival['kind']} {brief(rival['ref'])}",
            rival["ref"],
            rival["text"],
        )
        for number, rival in enumerate(rivals, 1)
    ]
    chosen = await app.push_screen_wait(Menu("Supersede", literal(("Which does it replace?", MUTED)), choices))
    return refs if chosen == "all" else (chosen,) if chosen else ()
