"""What a PDF's fonts say about the text that is set in them."""

import ctypes
import re
from functools import lru_cache
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

_BOLD = re.compile(
    r"bold|black|heavy|demi|-medi(?!um)|[-a-z]Bd\b|^(?:CM|SF)\w*BX|^CMB\d", re.IGNORECASE
)
_NAMES_ITS_WEIGHT = re.compile(r"regu|roman|light|book|medium|italic|thin", re.IGNORECASE)
_MONOSPACED = re.compile(
    r"courier|mono(?!type)|consol|menlo|typewriter|(?<!uni)code|^(?:cm|sf|ec|t\w?x)\w{0,2}tt|NimbusMon",
    re.IGNORECASE,
)
_SUBSET_TAG = re.compile(r"^[A-Z]{6}\+")
_FORCE_BOLD = 1 << 18


class Font(NamedTuple):
    name: str
    bold: bool
    monospaced: bool


def describe(handle: Any) -> Font:
    buffer = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(handle, buffer, len(buffer))
    flags, weight = pdfium.FPDFFont_GetFlags(handle), pdfium.FPDFFont_GetWeight(handle)
    return _font(buffer.value, max(flags, 0), weight)


@lru_cache(1000)
def _font(base_name: bytes, flags: int, weight: int) -> Font:
    name = _SUBSET_TAG.sub("", base_name.decode("latin-1"))
    # The weight is estimated from a stem width that many producers get wrong.
    heavy = weight >= 600 and not _NAMES_ITS_WEIGHT.search(name)
    bold = bool(_BOLD.search(name) or flags & _FORCE_BOLD or heavy)
    return Font(name, bold, bool(_MONOSPACED.search(name)))
