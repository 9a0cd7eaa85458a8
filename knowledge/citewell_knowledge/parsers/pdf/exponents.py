"""Raised digits, which a text layer runs into the number before them: 10³ would read as 103."""

import ctypes
import re

import pypdfium2
import pypdfium2.raw as pdfium

from citewell_knowledge.parsers.pdf import bulk

_DIGITS = re.compile(r"\d[-−–+]?\d+(?![.,]?\d)")


def find_exponents(text_page: pypdfium2.PdfTextPage, text: str) -> list[int]:
    """The raised characters' places in the page's text."""
    spans = [match.span() for match in _DIGITS.finditer(text)]
    ends = [at for start, stop in spans for at in (start, stop - 1)]
    boxes = bulk.character_boxes(bulk.address(text_page.raw), ends)
    heights = [top - bottom for top, bottom in zip(boxes[1::4], boxes[3::4], strict=True)]
    found: list[int] = []
    for (start, stop), first, last in zip(spans, heights[::2], heights[1::2], strict=True):
        if last < 0.85 * first:  # Old-style figures differ in height too, but share a baseline.
            level = _baseline(text_page, start)
            found += [
                at
                for at in range(start + 1, stop)
                if 0.1 * first < _baseline(text_page, at) - level < 0.8 * first
            ]
    return found


def _baseline(text_page: pypdfium2.PdfTextPage, index: int) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(text_page.raw, index, x, y)
    return y.value
