"""The words of a PDF page, with their places and styles.

This is the hot loop of ingestion. PDFium is asked only about the two ends of each word, and words
that follow each other at an ordinary distance in one font become a single `Word`.
"""

import ctypes
import math
import re
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from citewell_knowledge.parsers.layout.model import Frame, Rect, Style, Word
from citewell_knowledge.parsers.layout.patterns import CURRENCIES, RIGHT_TO_LEFT
from citewell_knowledge.parsers.marks import Run, marked
from citewell_knowledge.parsers.pdf import bulk, fonts
from citewell_knowledge.parsers.pdf.exponents import find_exponents
from citewell_knowledge.parsers.pdf.geometry import display_matrix
from citewell_knowledge.parsers.pdf.strikes import crosses

_HYPHEN = "\ufffe"  # PDFium's mark for one at a line's end; no space or line break follows it.
_WORD = re.compile(f"[^ \r\n\t\xa0\u3000{_HYPHEN}{RIGHT_TO_LEFT}]+{_HYPHEN}?|[{RIGHT_TO_LEFT}]+")
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
_ANGLE_STEP = 15  # Directions closer than this are one; a scan's text layer is slightly askew.

_Matrix = tuple[float, ...]


class _Setting(NamedTuple):
    style: Style
    frame: Frame
    matrix: _Matrix  # From the page's coordinates to the frame's.
    space: float  # The widest gap within a phrase; 0 to keep words apart.


def read_words(page: pypdfium2.PdfPage, number: int, strikes: Sequence[Rect] = ()) -> list[Frame]:
    """One frame for each direction of writing, the fullest first. `strikes` are in that one."""
    text_page = page.get_textpage()
    try:
        frames = _Reader(page, text_page, number, strikes).read()
    finally:
        text_page.close()
    if len(frames) > 1:
        frames.sort(key=lambda frame: -sum(len(word.text) for word in frame.words))
    return frames


class _Reader:
    def __init__(
        self,
        page: pypdfium2.PdfPage,
        text_page: pypdfium2.PdfTextPage,
        number: int,
        strikes: Sequence[Rect],
    ) -> None:
        self._text_page, self._address = text_page.raw, bulk.address(text_page.raw)
        self._number, self._strikes = number, strikes
        self._size: tuple[float, float] = page.get_size()
        self._display = display_matrix(page)
        self._frames: dict[int, tuple[Frame, _Matrix]] = {}
        self._settings: dict[tuple[int, float, float, float, float, float], _Setting] = {}
        self._matrix, self._x, self._y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._text = self._read_text()
        self._mixed = bool(_RIGHT_TO_LEFT.search(self._text))
        self._exponents = find_exponents(text_page, self._text)

    def read(self) -> list[Frame]:
        if spans := [match.span() for match in _WORD.finditer(self._text)]:
            self._read_spans(spans)
        return [frame for frame, _ in self._frames.values()]

    def _read_spans(self, spans: list[tuple[int, int]]) -> None:
        text, starts = self._text, [start for start, _ in spans]
        firsts = bulk.character_boxes(self._address, starts)
        lasts = bulk.character_boxes(self._address, [stop - 1 for _, stop in spans])
        owners = list(map(bulk.text_object, repeat(self._address), starts))
        typefaces = list(map(bulk.font_of, owners))
        count, index, owner = len(spans), 0, -1
        while index < count:
            (start, stop), font, at = spans[index], typefaces[index], 4 * index
            if owners[index] != owner:
                owner = owners[index]
                setting = self._setting(start, owner, font, firsts[at : at + 4])
            if (
                setting.style.size > 16
                and firsts[at + 1] - firsts[at + 3] > 1.8 * (lasts[at + 1] - lasts[at + 3]) > 0
            ):
                self._read_spans([(start, start + 1), (start + 1, stop)])  # A drop cap.
                index += 1
                continue
            floor, space = lasts[at + 3], setting.space
            index += 1
            while (
                index < count
                and 0 <= firsts[at + 4] - lasts[at + 2] < space
                and abs(lasts[at + 7] - floor) < space
                and typefaces[index] == font
                and starts[index] == stop + 1
                and text[stop + 1] not in CURRENCIES
            ):
                stop, index, at = spans[index][1], index + 1, at + 4
            self._add(start, stop, lasts[at : at + 4], setting)

    def _add(self, start: int, stop: int, last: list[float], setting: _Setting) -> None:
        style, frame, (a, b, c, d, e, f), _ = setting
        pdfium.FPDFText_GetCharOrigin(self._text_page, start, self._x, self._y)
        x, y, content = self._x.value, self._y.value, self._text[start:stop]
        left, baseline = a * x + c * y + e, b * x + d * y + f
        right = a * last[2 if a > 0 else 0] + c * last[1 if c > 0 else 3] + e
        if self._mixed and _RIGHT_TO_LEFT.match(content):
            content, left, right = self._right_to_left(start, stop, setting.matrix)
        elif stop - start > 1 and not -0.5 < (right - left) / style.size < 1.6 * (stop - start):
            middle = (start + stop) // 2  # No space marks a jump within it: look at its halves.
            self._read_spans([(start, middle), (middle, stop)])
            return
        west, north, east, south = frame.bounds
        if right > west and left < east and north < baseline < south + style.size:
            spaced = not self._mixed and self._text[start - 1] == " "
            word = Word(content, left, max(left, right), baseline, style, spaced)
            if self._exponents or self._strikes:
                self._mark(word, range(start, stop), setting.matrix)
            frame.words.append(word)

    def _mark(self, word: Word, indexes: range, matrix: _Matrix) -> None:
        strikes = [line for line in self._strikes if crosses(line, word)]
        if strikes or any(at in indexes for at in self._exponents):
            ends = self._ends(indexes, matrix)
            middles = [(one + other) / 2 for one, other in zip(ends[::2], ends[1::2], strict=True)]
            word.text = marked(
                Run(letter, at in self._exponents, any(s.left < x < s.right for s in strikes))
                for letter, at, x in zip(word.text, indexes, middles, strict=True)
            )

    def _ends(self, indexes: range, matrix: _Matrix) -> list[float]:
        """Where each character begins and ends along its line."""
        a, _, c, _, e, _ = matrix
        boxes = bulk.character_boxes(self._address, indexes)
        return [a * x + c * y + e for x, y in zip(boxes[::2], boxes[1::2], strict=True)]

    def _read_text(self) -> str:
        """One character for each of PDFium's indexes."""
        count = max(pdfium.FPDFText_CountChars(self._text_page), 0)
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        written = pdfium.FPDFText_GetText(self._text_page, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * written].decode("utf-16-le", "surrogatepass")
        if len(text) == written == count:
            return text
        return "".join(
            _HYPHEN
            if (code := pdfium.FPDFText_GetUnicode(self._text_page, index)) == 2
            and pdfium.FPDFText_IsHyphen(self._text_page, index) == 1
            else chr(min(code, 0x10FFFF))
            for index in range(count)
        )

    def _setting(self, index: int, owner: int, font: int, box: list[float]) -> _Setting:
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._text_page, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._text_page, index)
        key = font, matrix.a * size, matrix.b * size, matrix.c * size, matrix.d * size, size
        if key not in self._settings:
            self._settings[key] = self._new_setting(owner, *key[:5], box)
        return self._settings[key]

    def _new_setting(
        self, owner: int, handle: int, a: float, b: float, c: float, d: float, box: list[float]
    ) -> _Setting:
        font, display = fonts.describe(ctypes.cast(handle, pdfium.FPDF_FONT)), self._display
        turn = math.atan2(a * display.b + b * display.d, a * display.a + b * display.c)
        angle = round(math.degrees(turn) / _ANGLE_STEP) * _ANGLE_STEP % 360
        size = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        if not font.name or size < 1:  # A Type 3 font draws its glyphs at any scale it likes.
            extent = max(box[1] - box[3], box[2] - box[0])
            size = size if 0.2 * size < extent < 2.5 * size else extent
        style = Style(max(round(size, 1), 0.5), font.bold, font.monospaced, font.name)
        # Bold words stay apart, because the cells of a table's header often stand close.
        joins = a > 0 and b == 0 and not (font.bold or self._mixed)
        space = joins * style.size * (0.7 if font.monospaced else 0.42)
        return _Setting(style, *(self._frames.get(angle) or self._new_frame(angle, owner)), space)

    def _new_frame(self, angle: int, owner: int) -> tuple[Frame, _Matrix]:
        frame = Frame(self._number, *self._size, angle)
        mode = pdfium.FPDFTextObj_GetTextRenderMode(ctypes.cast(owner, pdfium.FPDF_PAGEOBJECT))
        frame.sizes_estimated = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE  # A scanner's OCR.
        a, b, c, d, e, f = self._display.get()
        matrix = (*frame.upright(a, b), *frame.upright(c, d), *frame.upright(e, f))
        self._frames[angle] = frame, matrix
        return frame, matrix

    def _right_to_left(self, start: int, stop: int, matrix: _Matrix) -> tuple[str, float, float]:
        """The word and its ends. PDFium also reverses the letters within a ligature: undo that."""
        ends = self._ends(range(start, stop), matrix)
        glyphs: list[str] = []
        for index, letter in enumerate(self._text[start:stop]):
            if index and ends[2 * index : 2 * index + 2] == ends[2 * index - 2 : 2 * index]:
                glyphs[-1] = letter + glyphs[-1]
            else:
                glyphs.append(letter)
        return "".join(glyphs), min(ends), max(ends)
