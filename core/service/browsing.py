"""Reading whatever a person opens."""

from compound_memory.core.candidates.inspection import show_candidate
from compound_memory.core.checks.published import BEHIND, EDITED, plan_publish
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.secrets import redact
from compound_memory.core.history.explaining import sentence
from compound_memory.core.history.lineage import unexplained, why
from compound_memory.core.history.listings import list_entries, list_facts, list_pages
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import MINE, Item, ListedPage, OpenFinding, Why
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables.quotes import of_candidate
from compound_memory.core.wiki.pages import load_page


class Browsing(Area):
    def items(self, *, retired: bool = False) -> dict[str, list[Item]]:
        """The facts, pages and entries, by kind."""
        with self._reading() as snapshot:
            facts, pages = list_facts(snapshot, retired), list_pages(snapshot, retired)
            entries = list_entries(snapshot, retired)
        return {
            "fact": [
                Item(fact["handle"], MINE if fact["personal"] else "", fact["value"], fact["status"]) for fact in facts
            ],
            "page": [Item(page["locator"], "", page["title"], _page_status(page)) for page in pages],
            "entry": [Item(e["entryId"], f"{e['target']}.{e['key']}", e["value"], e["status"]) for e in entries],
        }

    def about(self, *refs: str) -> list[Why]:
        """The provenance of each ref, whatever it names. A page comes with its redacted text."""
        with self._reading() as snapshot:
            return [_about(snapshot, ref) for ref in refs]

    def explain(self, finding: OpenFinding) -> tuple[str, list[Why]]:
        """What is wrong in a sentence, and the provenance of each thing that it concerns."""
        sides = self.about(*finding["subjects"])
        said = sentence(finding, sides)
        if finding["kind"] in (BEHIND, EDITED):
            sides = [{**unexplained(finding["subjects"][0], "file", "published"), "text": self._publishing()}]
        return said, sides

    def _publishing(self) -> str:
        """The rules that `publish` would put in and take out, of the files or of memory."""
        try:
            preview = self._operation("plan_publish", None, plan_publish).preview()
        except CompoundMemoryError as error:
            return error.message
        lines = []
        for step in preview["steps"]:
            before, after = ((text or "").splitlines() for text in (step["before"], step["after"]))
            lines += [f"{step['action']} {step['ref']}", *(f"  out: {line}" for line in before if line not in after)]
            lines += [f"  in:  {line}" for line in after if line not in before]
        return "\n".join([*lines, "", *preview["notes"]])


def _page_status(page: ListedPage) -> str:
    return "unreviewed" if page["status"] == "active" and not page["verified"] else page["status"]


def _about(snapshot: Snapshot, ref: str) -> Why:
    try:
        if page := load_page(snapshot, ref):
            return {**why(snapshot, ref), "body": redact(page.text)}
        if ref in snapshot.ledger.standings:
            return why(snapshot, ref)
        shown = show_candidate(snapshot, ref)
    except CompoundMemoryError:
        return unexplained(ref, "reference", "not in memory")
    answer = unexplained(ref, "candidate", shown["state"])
    answer |= {"text": shown["assertion"], "saidBy": shown["saidBy"]}
    answer["evidence"] = [
        {**quote.fields(), "available": True} for quote in of_candidate(snapshot, shown["candidateId"])
    ]
    return answer
