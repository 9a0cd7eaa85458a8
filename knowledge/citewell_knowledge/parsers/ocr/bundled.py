"""OCR with the two models in RapidOCR's wheel: one finds lines of text, the other reads them.

They are run directly, not through RapidOCR's pipeline, which costs about twice as much: it finds
lines at full resolution, pads them into batches, and tests each one for being upside down.
"""

import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from importlib.resources import files
from statistics import fmean, median
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from citewell_knowledge.parsers.layout.model import Frame, Style, Word
from citewell_knowledge.parsers.ocr.reading import Reading, new_frame

Pixels = NDArray[Any]
Quad = NDArray[np.float32]  # Four corners, clockwise from the top left as the line is read.

_SEARCH_PIXELS = 750_000  # Enough to find the lines of an ordinary page.
_SMALL_LINE = 12  # Lines this low, in searched pixels, call for a closer look.
_LINE_HEIGHT = 48  # Fixed by the model.
_NARROWED = 0.8  # Time grows with a line's width, and narrowed print reads as well.
_NARROWEST_LETTER = 11.5  # Pixels. The model reads in steps of 8, and drops letters below this.
_SURE = 0.95
_LEGIBLE = 0.8
_GUESSED = 0.5


class _Line(NamedTuple):
    quad: Quad
    text: str
    confidence: float

    @property
    def legible(self) -> bool:
        """Of a script that it lacks, the model returns nothing, or a few look-alikes."""
        width, height = _size(self.quad)
        read = self.confidence >= _LEGIBLE and len(self.text) > 0.45 * width / height - 1
        return read or width < 3 * height

    def is_worth_keeping(self, least: float) -> bool:
        doubtful = len(self.text) < 2 or least == _SURE  # Icons pass for single letters.
        return self.legible and self.confidence >= _SURE if doubtful else self.confidence >= least


class _Models:
    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from rapidocr.ch_ppocr_det.utils import DBPostProcess

        def load(name: str, threads: int) -> Any:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads
            options.enable_mem_pattern = False  # Every input has another size.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            return onnxruntime.InferenceSession(str(files("rapidocr") / "models" / name), options)

        self.cores = min(os.cpu_count() or 1, 8)
        self._finder = load("PP-OCRv6_det_small.onnx", self.cores)
        self._reader = load("PP-OCRv6_rec_small.onnx", 1)  # Several lines are read at once.
        self._outlines = DBPostProcess(0.3, 0.5, 3000, unclip_ratio=1.6, use_dilation=True)
        known = self._reader.get_modelmeta().custom_metadata_map["character"]
        self._alphabet = ["", *known.splitlines(), " "]

    def find_lines(self, pixels: Pixels, scale: float) -> list[Quad]:
        height, width = (max(32, round(side * scale / 32) * 32) for side in pixels.shape[:2])
        heat = self._finder.run(None, _tensor(pixels, width, height))[0]
        quads, _ = self._outlines(heat, pixels.shape[:2])
        return [quad.astype(np.float32) for quad in quads]

    def read_line(self, line: Pixels, narrowed: float) -> tuple[str, float]:
        """The text and the model's confidence in it."""
        width = round(line.shape[1] * _LINE_HEIGHT / line.shape[0] * narrowed)
        odds = self._reader.run(None, _tensor(line, min(max(width, 24), 6000), _LINE_HEIGHT))[0][0]
        best = odds.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (best != np.append(0, best[:-1])))
        text = "".join(self._alphabet[index] for index in best[steps]).strip()
        return text, float(odds[steps, best[steps]].mean()) if text else 0.0


_models = cache(_Models)


def _tensor(pixels: Pixels, width: int, height: int) -> dict[str, Pixels]:
    shrinking = cv2.INTER_AREA if height < pixels.shape[0] else cv2.INTER_LINEAR
    resized = cv2.resize(pixels, (width, height), interpolation=shrinking)
    return {"x": resized[..., ::-1].transpose(2, 0, 1)[None].astype(np.float32) / 127.5 - 1}


def read(image: Image.Image, page: int, alive: Callable[[], None]) -> Reading:
    pixels = np.asarray(image.convert("RGB"))
    directions = [
        _read_lines(pixels, _right_way_up(pixels, quads), alive)
        for quads in _by_direction(_find_lines(pixels))
    ]
    widths = [(_size(line.quad)[0], line.legible) for lines in directions for line in lines]
    unread = sum(width for width, legible in widths if not legible) / (
        sum(width for width, _ in widths) or 1
    )
    # On a page that is mostly beyond the model, its guesses would only be noise.
    least = _GUESSED if unread < 0.5 else _SURE
    kept = ([line for line in lines if line.is_worth_keeping(least)] for lines in directions)
    return Reading([_frame(lines, page, image.size) for lines in kept if lines], unread)


def _read_lines(pixels: Pixels, quads: list[Quad], alive: Callable[[], None]) -> list[_Line]:
    usual_height = median(_size(quad)[1] for quad in quads)
    lines = []
    pool = ThreadPoolExecutor(_models().cores)
    try:
        for line in pool.map(partial(_read_line, pixels, usual_height), quads):
            lines.append(line)
            alive()
    finally:
        pool.shutdown(cancel_futures=True)
    return lines


def _find_lines(pixels: Pixels) -> list[Quad]:
    scale = min(math.sqrt(_SEARCH_PIXELS / (pixels.shape[0] * pixels.shape[1])), 2)
    quads = _models().find_lines(pixels, scale)
    if quads and median(min(_size(quad)) for quad in quads) * scale < _SMALL_LINE:
        return _models().find_lines(pixels, scale * 1.7)
    return quads


def _size(quad: Quad) -> tuple[float, float]:
    return max(math.dist(quad[0], quad[1]), 1), max(math.dist(quad[0], quad[3]), 1)


def _by_direction(quads: list[Quad]) -> Iterator[list[Quad]]:
    """Lines that run across the picture and lines that run down it, the main direction first."""
    sizes = [_size(quad) for quad in quads]
    sideways = sum(width - height for width, height in sizes) < 0
    main: list[Quad] = []
    others: list[Quad] = []
    for quad, (width, height) in zip(quads, sizes, strict=True):
        crosswise = width > 2.5 * height if sideways else height > 2.5 * width
        turned = np.roll(quad, -1, axis=0) if sideways != crosswise else quad
        (others if crosswise else main).append(turned)
    return filter(None, (main, others))


def _right_way_up(pixels: Pixels, quads: list[Quad]) -> list[Quad]:
    sample = sorted(quads, key=lambda quad: abs(_size(quad)[0] / _size(quad)[1] - 12))[:3]

    def legibility(turns: int) -> tuple[float, float]:
        found = [
            _models().read_line(_crop(pixels, np.roll(quad, turns, axis=0)), 1) for quad in sample
        ]
        return fmean(sure for _, sure in found), sum(len(text) * sure**4 for text, sure in found)

    confidence, as_found = legibility(0)
    if confidence >= 0.98 or legibility(2)[1] <= 1.1 * as_found:
        return quads
    return [np.roll(quad, 2, axis=0) for quad in quads]


def _crop(pixels: Pixels, quad: Quad) -> Pixels:
    width, height = map(round, _size(quad))
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    matrix = cv2.getPerspectiveTransform(np.ascontiguousarray(quad), corners)
    return cv2.warpPerspective(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _read_line(pixels: Pixels, usual_height: float, quad: Quad) -> _Line:
    picture, (width, height) = _crop(pixels, quad), _size(quad)
    # A loose outline shrinks the print within it, which needs no further narrowing.
    narrowed = _NARROWED * min(max(height / usual_height, 1), 1.25)
    text, confidence = _models().read_line(picture, narrowed)
    crowded = width * narrowed * _LINE_HEIGHT / height < _NARROWEST_LETTER * len(text)
    if crowded or confidence < _SURE:
        again, second = _models().read_line(picture, narrowed * 1.3)
        if crowded or second > confidence:
            return _Line(quad, again, second)
    return _Line(quad, text, confidence)


def _frame(lines: list[_Line], page: int, size: tuple[int, int]) -> Frame:
    """The frame follows the lines' own direction, which also straightens a skewed scan."""
    along = np.sum([(quad[1] - quad[0]) * _size(quad)[0] for quad, _, _ in lines], axis=0)
    frame, scale = new_frame(page, size, math.degrees(math.atan2(along[1], along[0])))
    frame.in_writing_order = False
    for quad, text, _ in lines:
        xs, ys = zip(*(frame.upright(x * scale, y * scale) for x, y in quad.tolist()), strict=True)
        height = _size(quad)[1] * scale
        margin = 0.25 * height  # The outline leaves room around the ink.
        style = Style(0.75 * height)
        left, right = min(xs) + margin, max(xs) - margin
        frame.words.append(Word(text, left, max(left, right), fmean(ys) + 0.3 * style.size, style))
    return frame
