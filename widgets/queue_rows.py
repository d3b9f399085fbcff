"""The queue's columns, its orders and its filter. A row holds metadata only, so none of this can show a claim."""

from collections.abc import Callable, Sequence

from textual.content import Content

from compound_memory.core.service.results import Mark, Row
from compound_memory.widgets.text import ACCENT, BAD, CAUTION, GOOD, MUTED, PRIMARY, age, brief, cell, literal, meter

WIDE = 108
FUZZY_CUTOFF = 75

RELATION_STYLES = {"conflicts": BAD, "invalid": BAD, "supersedes": CAUTION, "repeats": PRIMARY, "resembles": MUTED}
# Each is a sort key. Rows that tie stay in the core's order.
ORDERS: dict[str, Callable[[Row], float | str]] = {
    "by priority": lambda row: 0,
    "confidence": lambda row: -row.confidence,
    "least confident": lambda row: row.confidence,
    "newest": lambda row: row.said_at or "",
    "oldest": lambda row: row.said_at or "undated",
    "sources": lambda row: -row.sources,
    "warnings": lambda row: -row.warning_count,
    "type": lambda row: row.type,
}

# Each column's name and width when wide, then when narrow.
_COLUMNS = (
    ("id", 11, "id", 8),
    ("type", 15, "type", 11),
    ("confidence", 12, "how sure", 9),
    ("warnings", 9, "warnings", 9),
    ("said by", 9, "by", 5),
    ("sources", 8, "sources", 8),
    ("age", 4, "age", 3),
    ("relation", 14, "relation", 13),
)
_SHORT_NAMES = {"assistant": "asst", "document": "doc"}
MARKS = {
    "accept": ("✓", GOOD),
    "reject": ("✗", BAD),
    "defer": ("»", CAUTION),
    "supersede": ("✗", BAD),
    "reopen": ("↺", PRIMARY),
}


def in_order(rows: Sequence[Row], order: str) -> list[Row]:
    return sorted(rows, key=ORDERS[order], reverse=order == "newest")


def heading(width: int) -> Content:
    wide = width >= WIDE
    names = [cell(*(column[:2] if wide else column[2:]), f"bold {MUTED}") for column in _COLUMNS]
    return literal("   ", literal(" ").join(names), (" checksum decision" if wide else "", f"bold {MUTED}"))


def queue_row(row: Row, width: int, now: str, mark: Mark | None, selected: bool) -> Content:
    wide = width >= WIDE
    care = "private" if row.is_private else "sensitive" if row.sensitivity != "none" else ""
    warnings = f"! {care if row.is_private else row.warning_count}" if row.warning_count else care
    relation = row.relation if wide or row.state == "pending" or row.invalid else row.state
    values = (
        (f"{brief(row.candidate_id, 8 if wide else 6)}@{row.version}", PRIMARY),
        (row.type, ""),
        (f"{row.confidence:.2f}", ""),
        (warnings, f"bold {CAUTION}") if warnings else ("none", MUTED),
        (row.said_by if wide else _SHORT_NAMES.get(row.said_by, row.said_by), "" if row.said_by == "human" else MUTED),
        (str(row.sources), "" if row.sources > 1 else MUTED),
        (age(row.said_at, now) if row.said_at else "-", MUTED),
        (relation + (f" ×{len(row.repeats) + 1}" if row.repeats else ""), RELATION_STYLES.get(relation, MUTED)),
    )
    sizes = (column[1] if wide else column[3] for column in _COLUMNS)
    cells = [cell(text, size, style) for (text, style), size in zip(values, sizes, strict=True)]
    if wide:
        cells[2] = literal(f"{row.confidence:.2f} ", meter(row.confidence, 6), " ")
        cells.append(cell(brief(row.digest), 8, MUTED))
        cells.append(mark_label(mark) if mark else literal(("" if row.state == "pending" else row.state, MUTED)))
    return literal(("●" if selected else " ", ACCENT), mark_sign(mark), literal(" ").join(cells))


def short_row(row: Row, mark: Mark | None) -> Content:
    """A narrow row, for the list beside an open candidate."""
    style = MUTED if mark else RELATION_STYLES.get(row.relation, "")
    return literal(mark_sign(mark), (f"{brief(row.candidate_id, 6)} ", MUTED), (row.type, style))


def mark_sign(mark: Mark | None) -> Content:
    sign, style = ("=", PRIMARY) if mark and mark.into else MARKS.get(mark.action if mark else "", (" ", ""))
    return literal((f"{sign} ", f"bold {style}"))


def place_name(to: str) -> str:
    return {"line": "team", "personal": "mine"}.get(to, to)


def mark_label(mark: Mark) -> Content:
    if mark.into:
        return literal(("merged", PRIMARY))
    verb = "supersede" if mark.replaces else "close" if mark.action == "supersede" else mark.action
    place = f" → {place_name(mark.to)}" if mark.to and not mark.replaces else f": {mark.reason}" if mark.reason else ""
    return literal((verb + place, MARKS.get(mark.action, ("", ""))[1]))


def matching(rows: Sequence[Row], query: str, marks: Callable[[Row], Mark | None]) -> list[Row]:
    """The rows of which every word of `query` begins an id or a digest, or is close to a word of the metadata."""
    from rapidfuzz.fuzz import ratio

    described = [(row, _words_of(row, marks(row))) for row in rows]
    vocabulary = set[str]().union(*(words for _, words in described))
    for wanted in query.lower().split():
        near = {word for word in vocabulary if word.startswith(wanted)} or {
            word
            for word in vocabulary
            if word[:1].isalpha() and max(ratio(wanted, word), ratio(wanted, word[: len(wanted)])) >= FUZZY_CUTOFF
        }
        prefix = f"sha256:{wanted.removeprefix('sha256:').partition('@')[0]}"
        by_id = len(wanted) > 2 or not near
        described = [
            (row, words) for row, words in described if not near.isdisjoint(words) or (by_id and _has_id(row, prefix))
        ]
    return [row for row, _ in described]


def _words_of(row: Row, mark: Mark | None) -> set[str]:
    words = {row.type, row.state, row.relation, row.said_by, row.scope, row.sensitivity, f"{row.confidence:.2f}"}
    words |= {"marked", mark.action} if mark else {"unmarked"}
    held = (
        ("warnings", row.warning_count),
        ("repeats", row.repeats),
        ("private", row.is_private),
        ("mine", row.is_personal),
    )
    return words | {word for word, holds in held if holds}


def _has_id(row: Row, prefix: str) -> bool:
    return any(one.candidate_id.startswith(prefix) or one.digest.startswith(prefix) for one in (row, *row.repeats))
