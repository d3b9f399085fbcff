"""Says what a pack left out, and why each thing is in or out. It never repeats the text of what was left out."""

from __future__ import annotations

from compound_memory.core.recall.ranking import Hit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compound_memory.core.recall.results import Exclusion, Exclusions

LISTED = 25
LISTED_WHEN_EXPLAINING = 200

_REASONS = {
    "low-relevance": "It matches the task far less well than the best item.",
    "duplicate-claim": "An item in the pack says the same.",
    "stale-code": "It names code that is gone. Edit it, or dismiss its finding.",
    "already-loaded": "The agent loads a rules file that says it.",
    "already-served": "It is in the pack already.",
    "contradicted": "A [!contradiction] callout disputes it.",
    "expired": "Its expiry date has passed.",
    "origin-unavailable": "Its source was purged.",
    "status-unclear": "It is a decision record whose status does not say that it stands.",
    "conflicted": "It has git's conflict markers.",
    "secret": "It holds a secret.",
    "instruction-like": "It tries to instruct the agent that reads it.",
    "unreviewed": "No receipt vouches for it, and the settings withhold such pages.",
    "changed-rule": "Its words have changed in the file that it was taken from or is published in.",
    "lost-context": "It was taken from a list without its heading.",
    "unapproved": "Nobody has ever approved this page, so no hook adds it.",
    "max-files": "It comes after the pages that --max-files allows.",
    "total-budget": "It does not fit in --budget.",
}
_MARKS = {
    "stale": "It ranks lower because it is due for review, or what it names or was taken from has changed.",
    "unreviewed": "It ranks lower because no receipt vouches for it.",
    "disputed": "An open finding sets it against another item.",
}


def exclusions(left_out: list[tuple[Hit, str]], unplaced: list[tuple[str, str]], *, explain: bool) -> Exclusions:
    """One entry for each locator and reason: the first few listed, and all of them counted."""
    entries: dict[tuple[str, str], Hit | None] = {}
    for hit, reason in left_out:
        entries.setdefault((hit.section.about["locator"], reason), hit)
    entries.update(dict.fromkeys(unplaced))
    by_reason: dict[str, list[tuple[int, str, str, Hit | None]]] = {}
    for (locator, reason), example in entries.items():
        group = by_reason.setdefault(reason, [])
        group.append((len(group), locator, reason, example))
    # The reasons take turns, so that a common one cannot push a rare one off the list.
    turns = sorted((entry for group in by_reason.values() for entry in group), key=lambda entry: entry[0])
    listed: list[Exclusion] = []
    for _, locator, reason, example in turns[: LISTED_WHEN_EXPLAINING if explain else LISTED]:
        listed.append({"locator": locator, "reason": reason})
        if explain:
            listed[-1]["why"] = why_excluded(reason, example)
    return {
        "excluded": listed,
        "excludedTotal": len(entries),
        "omitted": {reason: len(group) for reason, group in by_reason.items()},
    }


def why_included(given: str, matched: list[str], score: float, marks: list[str]) -> str:
    cause = f"It matches {', '.join(matched)}" if matched else "It stands next to a passage that matches"
    return " ".join([given or f"{cause} (score {score:.2f}).", *(_MARKS[mark] for mark in marks)])


def why_excluded(reason: str, hit: Hit | None) -> str:
    why = _REASONS.get(reason) or (f"It does not fit in --{reason}." if "-budget" in reason else f"It is {reason}.")
    if hit is None or not hit.terms:
        return why
    return f"{why} Line {hit.line} matches {', '.join(sorted(hit.terms))} (score {hit.score:.2f})."
