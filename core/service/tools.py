"""What agents may do: read governed memory, or propose. Nothing here approves, or shows a pending candidate."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from compound_memory.core.candidates.proposals import propose
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.recall.render import TAG, inert
from compound_memory.core.recall.results import Quoted
from compound_memory.core.service.area import Area
from compound_memory.core.service.health import Health
from compound_memory.core.service.recall import Recall
from compound_memory.core.service.results import AgentProposal
from compound_memory.core.store.snapshot import snapshot_of

RECEIVED = "Received. A new candidate stays pending, and out of memory, until a person approves it."
_ABOUT = ("sourceRef", "locator", "trust", "trustClass", "scope", "state", "marks", "verified", "provenance")


class Answer(NamedTuple):
    text: str
    structured: Mapping[str, object]


class AgentTools(Area):
    def context(self, task: str, budget: int) -> Answer:
        pack = self._recall().context(task, budget=budget)
        # Some clients give the model the structured result, so it leaves the diagnostics out.
        items = [_pick(item, "text", "citation", *_ABOUT) for item in pack["items"]]
        return Answer(
            Recall.render(pack), _pick(pack, "id", "instructions", "truncated", "warnings") | {"items": items}
        )

    def search(self, query: str, limit: int) -> Answer:
        found = self._recall().search(query, limit=limit)
        blocks = [_quoted(result, result["snippet"]) for result in found["results"]]
        summary = f"{found['count']} of {found['total']}{'' if found['totalIsExact'] else ' or more'} results."
        return Answer(_framed(blocks, summary), found)

    def get(self, source_ref: str, max_characters: int, offset: int) -> Answer:
        found = self._recall().get(source_ref, max_characters=max_characters, offset=offset)
        summary = f"Truncated; nextOffset is {found['nextOffset']}." if found["truncated"] else "End of text."
        return Answer(_framed([_quoted(found, found["content"])], summary), found)

    def status(self) -> Answer:
        report = Health(self._workspace).status()
        return Answer(json.dumps(report), report)

    def propose(self, claim: str, scope: str, quote: str, type: str = "decision", **applies: object) -> Answer:
        self._require_set_up()
        proposal = propose(self._workspace, claim, type=type, scope=scope, quote=quote, by_agent=True, applies=applies)
        # New, waiting or rejected, the reply is the same: otherwise an agent could probe the queue with guesses.
        reply: AgentProposal = {"status": "received", "message": RECEIVED}
        if proposal["knownAs"]:
            reply = {"status": "known", "message": "Memory already holds this."}
        return Answer(reply["message"], reply)

    def _recall(self) -> Recall:
        self._require_set_up()
        return Recall(self._workspace.paths, self._workspace.home, self._workspace.clock)

    def _require_set_up(self) -> None:
        if not self._workspace.paths.settings.exists():
            snapshot_of(self._workspace).refuse_if_left_out()
            message = f"{self._workspace.root} has no memory yet. Ask the user to run `compound-memory use`."
            raise CompoundMemoryError("NOT_SET_UP", message)


def _pick(values: Mapping[str, object], *keys: str) -> dict[str, object]:
    return {key: values[key] for key in keys}


def _quoted(about: Quoted, text: str) -> str:
    labels = dict.fromkeys(["quoted-data", about["trustClass"], about["scope"], about["state"], *about["marks"]])
    names = dict.fromkeys([about["sourceRef"], about["locator"]])
    heading = inert(f"[{', '.join(labels)}] {' '.join(names)}").replace("\n", " ")
    return "\n> ".join([heading, *inert(text).split("\n")])


def _framed(blocks: list[str], summary: str) -> str:
    """Wrap a reply in the pack's tag, so that it is not proposed again when it comes back in a transcript."""
    return "\n".join([f"<{TAG}>", *blocks, f"</{TAG}>", summary])
