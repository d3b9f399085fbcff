"""The questions that can stand between a key and an acceptance."""

from typing import TYPE_CHECKING, Any, cast

from compound_memory.app.console.dialogs import Choice, Menu
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.widgets.text import CAUTION, MUTED, brief, literal

if TYPE_CHECKING:
    from compound_memory.app.console.app import Console
    from compound_memory.core.candidates.promotion import Destination

DESTINATIONS = (
    Choice("l", "Line memory", "line", "a short fact, served when it bears on a task"),
    Choice("w", "Wiki", "wiki", "a statement on its type's topic page"),
    Choice("c", "Canonical context", "canonical", "served at the start of every session"),
    Choice("s", "Your self.md", "self", "how your agents work, in every project"),
    Choice("o", "Your operator.md", "operator", "about you, in every project"),
)
LISTED_RIVALS = 9


async def accept(
    console: "Console", opened: dict[str, Any], to: "Destination | None" = None, replaces: tuple[str, ...] = ()
) -> bool:
    """Whether the mark was made. The core says when warnings must be acknowledged first."""
    try:
        await console.state.change_marks(lambda backend: backend.accept(opened, to, replaces, False))
    except CompoundMemoryError as error:
        if error.code != "ACKNOWLEDGEMENT_REQUIRED":
            raise
        intro = literal("This candidate has warnings: ", (", ".join(opened["warnings"]), f"bold {CAUTION}"), ".")
        choices = [Choice("n", "Leave it", None), Choice("y", "Accept it", "yes", "the receipt says that you saw them")]
        if not await Menu("Acknowledge the warnings", intro, choices).ask(console):
            return False
        await console.state.change_marks(lambda backend: backend.accept(opened, to, replaces, True))
    return True


async def choose_destination(console: "Console") -> "Destination | None":
    chosen = await Menu("Accept to", literal(("Where should it be kept?", MUTED)), DESTINATIONS).ask(console)
    return cast("Destination | None", chosen)


async def choose_rivals(console: "Console", rivals: list[dict[str, Any]]) -> tuple[str, ...]:
    """The refs to supersede; none if the reviewer thinks better of it."""
    refs = tuple(rival["ref"] for rival in rivals)
    if len(refs) == 1:
        return refs
    choices = [Choice("s", f"All {len(refs)}", "all")] + [
        Choice(
            str(number) * (number <= LISTED_RIVALS),
            f"{rival['kind']} {brief(rival['ref'])}",
            rival["ref"],
            rival["text"],
        )
        for number, rival in enumerate(rivals, 1)
    ]
    chosen = await Menu("Supersede", literal(("Which does it replace?", MUTED)), choices).ask(console)
    return refs if chosen == "all" else (chosen,) if chosen else ()
