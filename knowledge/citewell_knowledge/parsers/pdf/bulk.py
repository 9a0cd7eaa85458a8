"""PDFium's functions for loops over every word or object of a page.

These take and return plain addresses and keep the interpreter's lock, which makes a call several
times cheaper than through the checked bindings. Callers drive them with `map`.
"""

import ctypes
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from ctypes import c_int, c_void_p
from itertools import repeat
from typing import Any

import pypdfium2.raw as pdfium


def _plain(function: Any, result: Any, *arguments: Any) -> Callable[..., int]:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(function))


def address(handle: Any) -> int:
    return ctypes.cast(handle, c_void_p).value or 0


text_object = _plain(pdfium.FPDFText_GetTextObject, c_void_p, c_void_p, c_int)
font_of = _plain(pdfium.FPDFTextObj_GetFont, c_void_p, c_void_p)
page_object = _plain(pdfium.FPDFPage_GetObject, c_void_p, c_void_p, c_int)
form_object = _plain(pdfium.FPDFFormObj_GetObject, c_void_p, c_void_p, ctypes.c_ulong)
object_kind = _plain(pdfium.FPDFPageObj_GetType, c_int, c_void_p)
segment_count = _plain(pdfium.FPDFPath_CountSegments, c_int, c_void_p)
draw_mode = _plain(pdfium.FPDFPath_GetDrawMode, c_int, c_void_p, c_void_p, c_void_p)
_loose_box = _plain(pdfium.FPDFText_GetLooseCharBox, c_int, c_void_p, c_int, c_void_p)
_bounds = _plain(pdfium.FPDFPageObj_GetBounds, c_int, *[c_void_p] * 5)

_FLOAT = ctypes.sizeof(ctypes.c_float)


def character_boxes(text_page: int, indexes: Sequence[int]) -> list[float]:
    """Left, top, right and bottom of each character in turn, as high as its font."""
    return _four_each(
        len(indexes), lambda places: map(_loose_box, repeat(text_page), indexes, places[0])
    )


def object_bounds(objects: Sequence[int]) -> list[float]:
    """Left, bottom, right and top of each object in turn."""
    return _four_each(len(objects), lambda places: map(_bounds, objects, *places))


def _four_each(count: int, calls: Callable[[list[range]], Iterable[int]]) -> list[float]:
    floats = memoryview(bytearray(4 * _FLOAT * count + _FLOAT)).cast("f")
    start = ctypes.addressof(ctypes.c_float.from_buffer(floats))
    stop = start + 4 * _FLOAT * count
    deque(calls([range(start + side * _FLOAT, stop, 4 * _FLOAT) for side in range(4)]), 0)
    return floats[:-1].tolist()  # type: ignore[return-value]
