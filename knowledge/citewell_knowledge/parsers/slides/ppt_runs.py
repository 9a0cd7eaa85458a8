"""Finds the raised characters in a binary PowerPoint text's StyleTextPropAtom."""

from struct import unpack_from

# The size in bytes of each optional field, by the bits that announce it.
_BEFORE_TABS = {
    0xF: 2,
    0x20: 4,
    **dict.fromkeys((0x10, 0x40, 0x80, 0x100, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000), 2),
}
_AFTER_TABS = dict.fromkeys((0x10000, 0xE0000, 0x200000), 2)
_TABS = 0x100000
_POSITION = 0x80000
_BEFORE_POSITION = {
    0x40000: 4,
    **dict.fromkeys((0xFFFF, 0x10000, 0x20000, 0x200000, 0x400000, 0x800000), 2),
}


def style_changes(data: memoryview, length: int) -> list[tuple[int, bool, bool]]:
    """(start, raised, struck) for each run of a text that has `length` UTF-16 units."""
    at = _paragraph_bytes(data, length)
    changes, start = [], 0
    while start < length:
        count, mask = unpack_from("<II", data, at)
        at += 8 + _size(mask, _BEFORE_POSITION)
        raised = mask & _POSITION and unpack_from("<h", data, at)[0] > 0
        at += _size(mask, {_POSITION: 2})
        changes.append((start, bool(raised), False))  # The format cannot strike text out.
        start += count
    return changes


def _paragraph_bytes(data: memoryview, length: int) -> int:
    """The paragraphs' formats come first, and cover a last paragraph mark that the text lacks."""
    at = covered = 0
    while covered <= length:
        count, mask = unpack_from("<I2xI", data, at)
        at += 10 + _size(mask, _BEFORE_TABS)
        if mask & _TABS:
            at += 2 + 4 * unpack_from("<H", data, at)[0]
        at += _size(mask, _AFTER_TABS)
        covered += count
    return at


def _size(mask: int, fields: dict[int, int]) -> int:
    return sum(size for bits, size in fields.items() if mask & bits)
