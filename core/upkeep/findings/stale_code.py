"""Facts that name code which is gone or has changed."""

from collections.abc import Iterator
from datetime import datetime

from compound_memory.core.line.anchors import Anchor, Code
from compound_memory.core.line.facts import Fact, load_facts
from compound_memory.core.line.past_declarations import past_anchors
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.secrets import redact
from compound_memory.core.upkeep.findings.model import Finding, confirm_again, retire


def stale_code(snapshot: Snapshot, only: Fact | None = None) -> Iterator[Finding]:
    code = Code(snapshot.root)
    facts = [fact for fact in ([only] if only else load_facts(snapshot)) if fact.state == "active"]
    unanchored = {
        fact.handle: (fact.value, int(datetime.fromisoformat(fact.standing.latest.receipt.completed_at).timestamp()))
        for fact in facts
        if fact.records[0].declarations is None and not fact.standing.last_meta.get("undeclared")
    }
    past = past_anchors(code, unanchored)
    anchored = {fact.handle: [*fact.anchors, *past.get(fact.handle, ())] for fact in facts}
    distinct = {digest_json(anchor): anchor for anchors in anchored.values() for anchor in anchors}
    gone = set(map(digest_json, code.missing(distinct.values())))
    for handle, anchors in anchored.items() if gone else ():
        if missing := _once_each([anchor for anchor in anchors if digest_json(anchor) in gone]):
            kind = missing[0]["kind"]
            yield Finding(
                "stale-code",
                "warning",
                (handle,),
                "It gives a constant a value that the code no longer has. `why` names it."
                if kind == "constant"
                else f"It names a {kind} that the project no longer has. `why` names it.",
                (retire(handle), confirm_again(handle)),
                missing,
                paths=tuple(anchor["path"] for anchor in missing),
                in_words=redact(" ".join(dict.fromkeys(_in_words(code, anchor) for anchor in missing))),
            )


def _once_each(anchors: list[dict[str, str]]) -> list[dict[str, str]]:
    """Drop each constant that is also there as a symbol, so that a dismissal of the symbol still holds."""
    symbols = {anchor["name"] for anchor in anchors if anchor["kind"] == "symbol"}
    return [anchor for anchor in anchors if anchor["kind"] != "constant" or anchor["name"] not in symbols]


def _in_words(code: Code, anchor: Anchor) -> str:
    kind, name, path = anchor["kind"], anchor["name"], anchor["path"]
    if kind == "constant" and (now := ", ".join(next(code.values_now([anchor]))[1][:5])):
        return f"In {path}, {name} was {anchor['value']} when this was approved. Now {name} is {now}."
    if kind == "path":
        return f"It names {path}, which the project no longer has."
    return f"It names the {kind} {name}, which was in {path} and which the project no longer has."
