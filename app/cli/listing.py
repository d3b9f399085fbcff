"""Printing lists as tables."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from compound_memory.app.cli.output import note, print_json, say
from compound_memory.core.service.results import CandidateSummary, Listing, ReportedFinding

T = TypeVar("T")

QUEUE_HEADER = ("CANDIDATE", "STATE", "TYPE", "CONFIDENCE", "SAID BY", "SOURCES", "WARNINGS", "RELATION")


def print_list(
    args: argparse.Namespace,
    listing: Listing[T],
    header: Sequence[str],
    row: Callable[[T], Sequence[object]],
    empty: str,
) -> int:
    if args.json:
        print_json(listing)
    else:
        print_rows(listing["items"], listing["total"], header, row, empty)
    return 0


def print_rows(
    items: list[T], total: int, header: Sequence[str], row: Callable[[T], Sequence[object]], empty: str
) -> None:
    if not items:
        note(empty)
        return
    print_table([header, *map(row, items)])
    if total > len(items):
        say(f"{len(items):,} of {total:,} shown. --limit shows more.")


def print_table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[" ".join(str("" if cell is None else cell).split()) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for line in cells:
        say("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def queue_row(item: CandidateSummary) -> tuple[object, ...]:
    name = f"{brief(item['candidateId'])}@{item['version']}"
    counts = (item["independentSources"], item["warningCount"])
    held = {item["relation"]: True, "private": item["private"], "too long": item["needsRewording"]}
    relation = ", ".join(word for word, holds in held.items() if holds)
    return (name, item["state"], item["type"], f"{item['confidence']:.2f}", item["saidBy"], *counts, relation)


def print_findings(findings: list[ReportedFinding], total: int) -> None:
    for finding in findings:
        refs = " ".join(" ".join(brief(ref).split()) for ref in finding["refs"])
        say(f"{finding['severity']}: {finding['kind']} {finding['findingId']}  {refs}\n    {finding['detail']}")
        for remedy in finding["remedies"]:
            say(f"    {remedy['command']}")
    if total > len(findings):
        say(f"{len(findings):,} of {total:,} findings shown. --limit shows more.")


def brief(ref: str) -> str:
    """Enough of a digest to name it in a command."""
    return ref.removeprefix("sha256:")[:12] if ref.startswith("sha256:") else ref


def minute(moment: str | None) -> str:
    return (moment or "")[:16].replace("T", " ")
