"""The headings by which a PDF's text keeps its page numbers. They are read without the PDF library."""

import re

_HEADING = re.compile(r"## Page (\d{1,5})")


def page_heading(number: int) -> str:
    return f"## Page {number}"


def page_starts(text: str) -> list[tuple[int, int]]:
    """The line at which each page starts, with the page's number."""
    headings = ((line, _HEADING.fullmatch(words)) for line, words in enumerate(text.split("\n"), 1))
    return [(line, int(heading[1])) for line, heading in headings if heading]
