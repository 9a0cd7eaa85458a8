"""Strings from PDFium. pypdfium2's own readers fail on the ill-formed ones that files contain."""

import ctypes
from collections.abc import Callable
from typing import Any


def read_string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call a function that ends with a UTF-16 buffer and its size, and returns the size needed."""
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "ignore").replace("\0", "")
