"""From a PDF page's own coordinates to those of the page as displayed."""

import pypdfium2
from pypdfium2 import PdfMatrix

from citewell_knowledge.parsers.layout.model import Rect


def display_matrix(page: pypdfium2.PdfPage) -> PdfMatrix:
    """To points from the top left corner of the cropped and rotated page."""
    left, bottom, right, top = page.get_bbox()
    return {
        0: PdfMatrix(1, 0, 0, -1, -left, top),
        90: PdfMatrix(0, 1, 1, 0, -bottom, -left),
        180: PdfMatrix(-1, 0, 0, 1, right, -bottom),
        270: PdfMatrix(0, -1, -1, 0, top, right),
    }[page.get_rotation()]


def spanned(*points: tuple[float, float]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))
