"""What a PDF page shows besides text: the lines that may frame tables, and its pictures."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from citewell_knowledge.parsers.layout.model import Rect
from citewell_knowledge.parsers.pdf import bulk
from citewell_knowledge.parsers.pdf.geometry import display_matrix, spanned

_THIN = 3.0  # Points. A shape thinner than this is a line.
_MOST_SEGMENTS = 4000  # For each page. The rest of a map or a drawing is not looked at.
_DEEPEST = 8


@dataclass(slots=True)
class Drawings:
    rules: list[Rect] = field(default_factory=list)
    # The rules that are thin objects of their own: no shape's edge, and no stroke used as shading.
    hairlines: list[Rect] = field(default_factory=list)
    picture_area: float = 0  # In square points.
    outlines: int = 0  # Segments of low shapes, which is what text turned into curves becomes.


def read_drawings(page: pypdfium2.PdfPage) -> Drawings:
    reader = _Reader()
    indexes = range(pdfium.FPDFPage_CountObjects(page.raw))
    objects = list(map(bulk.page_object, repeat(bulk.address(page.raw)), indexes))
    reader.read(objects, display_matrix(page), 0)
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found = Drawings()
        self._segments_left = _MOST_SEGMENTS
        self._fill, self._stroke = ctypes.c_int(), ctypes.c_int()
        self._modes = ctypes.addressof(self._fill), ctypes.addressof(self._stroke)

    def read(self, objects: list[int], matrix: PdfMatrix, depth: int) -> None:
        drawn = [
            (thing, kind)
            for thing, kind in zip(objects, map(bulk.object_kind, objects), strict=True)
            if kind != pdfium.FPDF_PAGEOBJ_TEXT
        ]
        a, b, c, d, e, f = matrix.get()
        sides = iter(bulk.object_bounds([thing for thing, _ in drawn]))
        for (thing, kind), x0, y0, x1, y1 in zip(drawn, sides, sides, sides, sides, strict=True):
            left, right = a * x0 + c * y0 + e, a * x1 + c * y1 + e
            top, bottom = b * x0 + d * y0 + f, b * x1 + d * y1 + f
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                known = len(self.found.rules)
                if self._add_if_thin(left, top, right, bottom, _THIN):
                    self.found.hairlines += self.found.rules[known:]
                else:
                    self._read_shape(thing, abs(right - left), abs(bottom - top), matrix)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.found.picture_area += abs((right - left) * (bottom - top))
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
                form = ctypes.cast(thing, pdfium.FPDF_PAGEOBJECT)
                indexes = range(pdfium.FPDFFormObj_CountObjects(form))
                inside = list(map(bulk.form_object, repeat(thing), indexes))
                self.read(inside, _own_matrix(form).multiply(matrix), depth + 1)

    def _read_shape(self, path: int, width: float, height: float, matrix: PdfMatrix) -> None:
        count = bulk.segment_count(path)
        if count > 8 and height < 40:
            self.found.outlines += count
        if (count > 5 and min(width, height) < 9) or count > self._segments_left:
            return
        bulk.draw_mode(path, *self._modes)
        # The edges of a filled rectangle are no rules: shading often covers only part of a cell.
        if self._stroke.value or count > 5:
            for points in _straight_figures(
                ctypes.cast(path, pdfium.FPDF_PAGEOBJECT), count, matrix
            ):
                self._segments_left -= len(points)
                if self._stroke.value:
                    for start, end in pairwise(points):
                        self._add_if_thin(*start, *end, 1)
                else:
                    self._add_if_thin(*spanned(*points), _THIN)

    def _add_if_thin(self, x0: float, y0: float, x1: float, y1: float, thin: float) -> bool:
        flat, upright = abs(y1 - y0) <= thin, abs(x1 - x0) <= thin
        if flat and not upright:
            self.found.rules.append(Rect(min(x0, x1), (y0 + y1) / 2, max(x0, x1), (y0 + y1) / 2))
        elif upright and not flat:
            self.found.rules.append(Rect((x0 + x1) / 2, min(y0, y1), (x0 + x1) / 2, max(y0, y1)))
        return flat or upright


def _own_matrix(thing: Any) -> PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(thing, matrix)
    return PdfMatrix.from_raw(matrix)


def _straight_figures(
    path: Any, count: int, matrix: PdfMatrix
) -> Iterator[list[tuple[float, float]]]:
    """The corners of each of a path's figures, up to its first curve."""
    matrix = _own_matrix(path).multiply(matrix)
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            return
        if kind == pdfium.FPDF_SEGMENT_MOVETO and points:
            yield points
            points = []
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
    if points:
        yield points
