"""A PDF's text, under a heading for each page. Nothing is rendered, and no script runs."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing
from threading import Lock

import pypdfium2 as pdfium
from pypdfium2 import raw

from compound_memory.core.documents.converters import UnreadableError
from compound_memory.core.documents.converters.page_headings import page_heading

MAX_PAGES = 2000
NEARLY_WHITE = 250

_PDFIUM = Lock()  # It is not safe in two threads, and the console reads in several.
_MARKUP = re.compile(r"^(?=#|```|~~~|[-=]+$)|(?<=<)(?=!--)")
_BREAKS_A_WORD = re.compile("[\x02\ufffe]")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")


def convert(content: bytes) -> str:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise UnreadableError(f"has {len(document):,} pages, and the limit is {MAX_PAGES:,}. Split it.")
            pages = [_text_of(page) for page in document]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise UnreadableError("is encrypted. Save a copy without its password.") from None
        raise UnreadableError("is damaged, or is no PDF. Export it again.") from None
    if not any(pages):
        raise UnreadableError("has no text: it seems to be scanned. Run it through OCR first.")
    return "\n".join(f"{page_heading(number)}\n\n{text}\n" for number, text in enumerate(pages, 1) if text)


def _text_of(page: pdfium.PdfPage) -> str:
    with closing(page):
        for item in list(_unseen(page)):
            raw.FPDFPageObj_SetIsActive(item, False)
        with closing(page.get_textpage()) as words:
            return "".join(_lines(words)).strip()


def _lines(words: pdfium.PdfTextPage) -> Iterator[str]:
    """A page's lines. A gap, or type of another size, starts a paragraph."""
    last_bottom = last_height = 0.0
    for line in re.finditer(r"\S[^\r\n]*", words.get_text_range(errors="replace")):
        first = raw.FPDFText_GetCharIndexFromTextIndex(words, line.start())
        _, bottom, _, top = words.get_charbox(max(0, first), loose=True)
        height = top - bottom
        apart = last_bottom - top > 0.6 * height or abs(height - last_height) > 0.2 * height
        text = _CONTROL.sub("", _BREAKS_A_WORD.sub("", line[0])).strip()
        yield ("\n\n" if apart else "\n") + _MARKUP.sub(r"\\", text)
        # A word that is broken over two lines joins them, so the line may end lower than it began.
        last = raw.FPDFText_GetCharIndexFromTextIndex(words, line.start() + len(line[0].rstrip()) - 1)
        last_bottom, last_height = words.get_charbox(max(0, last), loose=True)[1], height


def _unseen(page: pdfium.PdfPage) -> Iterator[pdfium.PdfObject]:
    """Text off the page, and text that leaves no ink. The invisible words over a scan are what the scan shows."""
    items = list(page.get_objects())
    scans = [item.get_bounds() for item in items if item.type == raw.FPDF_PAGEOBJ_IMAGE]
    shapes = (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING)
    grounds = scans + [item.get_bounds() for item in items if item.type in shapes and not _is_white(item)]
    for item in items:
        if item.type != raw.FPDF_PAGEOBJ_TEXT:
            continue
        if raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            needs = scans
        elif _is_white(item):
            needs = grounds
        elif item.level == 0:  # Deeper ones are measured within their form.
            needs = [page.get_bbox()]
        else:
            continue
        left, bottom, right, top = item.get_bounds()
        if not any(left <= box[2] and box[0] <= right and bottom <= box[3] and box[1] <= top for box in needs):
            yield item


def _is_white(item: pdfium.PdfObject) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    known = raw.FPDFPageObj_GetFillColor(item, red, green, blue, alpha)
    return bool(known) and (alpha.value == 0 or min(red.value, green.value, blue.value) >= NEARLY_WHITE)
