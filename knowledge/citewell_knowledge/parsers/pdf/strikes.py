"""Lines drawn through text, which a text layer omits: a deleted clause would read as current."""

from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter

import pypdfium2
import pypdfium2.raw as pdfium

from citewell_knowledge.parsers.layout.model import Frame, Rect, Word
from citewell_knowledge.parsers.pdf.forms import annotations
from citewell_knowledge.parsers.pdf.geometry import display_matrix, spanned

_BASELINE = attrgetter("baseline")
_LARGEST_RISE = 20  # Points between a baseline and the line through a large heading.


def through_text(frame: Frame, lines: list[Rect]) -> list[Rect]:
    """Those that begin and end with the text that they cross. A chart's grid runs on past it."""
    level = [line for line in lines if line.top == line.bottom]
    words = sorted(frame.words, key=_BASELINE) if level else []
    found = []
    for line in level:
        first = bisect(words, line.top, key=_BASELINE)
        below = words[first : bisect(words, line.top + _LARGEST_RISE, first, key=_BASELINE)]
        if crossed := [word for word in below if crosses(line, word)]:
            size, length = crossed[0].style.size, line.right - line.left
            covered = sum(min(w.right, line.right) - max(w.left, line.left) for w in crossed)
            if (
                length > 0.9 * size  # Shorter lines are mostly parts of a drawing.
                and min(word.left for word in crossed) < line.left + 0.6 * size
                and max(word.right for word in crossed) > line.right - 0.6 * size
                and covered > 0.6 * length
            ):
                found.append(line)
    return found


def crosses(line: Rect, word: Word) -> bool:
    rise = (word.baseline - line.top) / word.style.size
    return 0.15 < rise < 0.5 and line.left < word.right and word.left < line.right


def annotated(page: pypdfium2.PdfPage) -> Iterator[Rect]:
    """The lines that a reviewer struck through text, on the displayed page."""
    quad = pdfium.FS_QUADPOINTSF()
    for annotation in annotations(page):
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            matrix = display_matrix(page)
            for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, quad)
                corners = (quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3)
                left, top, right, bottom = spanned(*(matrix.on_point(*xy) for xy in corners))
                yield Rect(left, (top + bottom) / 2, right, (top + bottom) / 2)
