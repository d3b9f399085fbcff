"""Where in a page a reviewer overruled a guard."""

from compound_memory.core.store.overrules import overruled
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.screening import Allowed
from compound_memory.core.wiki.pages import Page
from compound_memory.core.wiki.topics import TOPICS, statement_ref


def allowed_in(snapshot: Snapshot, page: Page) -> list[Allowed]:
    """The stretches for which a guard is overruled: the whole page or single statements, until they are edited."""
    allowed = [Allowed(guard, 0, len(page.text)) for guard in overruled(snapshot, page.locator, page.digest)]
    start = 0
    for line in page.text.split("\n") if page.locator.startswith(f"{TOPICS}/") else ():
        ref = statement_ref(page.locator, line.removeprefix("- ").rpartition(" ^")[0])
        end = start + max(0, line.rfind(" ^"))
        allowed += [Allowed(guard, start, end) for guard in overruled(snapshot, ref)]
        start += len(line) + 1
    return allowed
