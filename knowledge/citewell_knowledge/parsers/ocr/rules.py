"""The lines drawn on a scanned page, which show where the cells of its tables are."""

import cv2
import numpy as np
from PIL import Image

from citewell_knowledge.parsers.layout.model import Frame, Rect

_PIXELS_PER_UNIT = 2
_SHORTEST = 24  # In the frame's units: longer than the strokes of letters.
_THICKEST = 5


def find_rules(image: Image.Image, frame: Frame) -> list[Rect]:
    west, north, east, south = frame.bounds
    shrunk = image.convert("L").resize(_pixels(frame.width, frame.height), Image.Resampling.BOX)
    (a, b), (c, d) = frame.upright(1, 0), frame.upright(0, 1)
    matrix = np.array([[a, c, -west * _PIXELS_PER_UNIT], [b, d, -north * _PIXELS_PER_UNIT]])
    upright = cv2.warpAffine(
        np.asarray(shrunk),
        matrix,
        _pixels(east - west, south - north),
        borderMode=cv2.BORDER_REPLICATE,
    )
    # Only thin dark strokes: the edge of a dark area is no line.
    ink = (cv2.morphologyEx(upright, cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8)) > 35).astype(
        np.uint8
    )
    rules = []
    length = _SHORTEST * _PIXELS_PER_UNIT + 1
    for kernel in ((1, length), (length, 1)):
        strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(kernel, np.uint8))
        for stroke in cv2.connectedComponentsWithStats(strokes)[2][1:]:
            x, y, width, height = (float(side) / _PIXELS_PER_UNIT for side in stroke[:4])
            x, y = x + west, y + north
            # What skew is left widens a line's outline, and makes it miss its neighbours' ends.
            slant = min(width, height)
            if stroke[4] / _PIXELS_PER_UNIT**2 / max(width, height) < _THICKEST and slant < 12:
                x, y = x + width / 2, y + height / 2
                reach = max(width, height) / 2 + slant / 2 + 1
                across = Rect(x - reach, y, x + reach, y)
                rules.append(across if width > height else Rect(x, y - reach, x, y + reach))
    return rules


def _pixels(width: float, height: float) -> tuple[int, int]:
    return max(1, round(width * _PIXELS_PER_UNIT)), max(1, round(height * _PIXELS_PER_UNIT))
