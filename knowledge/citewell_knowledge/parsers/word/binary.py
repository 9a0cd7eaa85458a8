"""Prepares a binary .doc, following Microsoft's [MS-DOC]."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, pairwise, product
from struct import pack, unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.decoding import decode, one_line
from citewell_knowledge.parsers.word.prepared import Prepared, comment_text, margins

_WORD_6_AND_95 = range(101, 106)
_FAST_SAVED, _ENCRYPTED, _SECOND_TABLE = 0x0004, 0x0100, 0x0200
_EIGHT_BIT = 1 << 30
_FIELD_CODE = "\x13[^\x13\x14\x15]*[\x14\x15]"
# The text stream holds these one after another.
_STORIES = (
    "body",
    "footnotes",
    "margins",
    "macros",
    "comments",
    "endnotes",
    "boxes",
    "margin boxes",
)
_UNSEEN = (0x0800, 0x083C)  # The properties of a tracked deletion and of hidden text.
# Italics become a shadow, raised text italic (see `raised`), and a double strike a single one.
_SWAPS = {
    pack("<HB", old, value): pack("<HB", new, value)
    for old, new, value in [
        (0x0836, 0x0839, 0x01),
        (0x0836, 0x0839, 0x81),
        (0x0836, 0x0839, 0x00),
        (0x0836, 0x0839, 0x80),
        (0x2A48, 0x0836, 0x01),
        (0x2A53, 0x0837, 0x01),
    ]
}
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, None, 3)  # By a property's top three bits; None is variable.
_PAGE = 512
_OPTIONAL_HYPHEN = b"\x1f"


class _Piece(NamedTuple):
    """A stretch of text: its character positions, and where its bytes are."""

    first: int
    last: int
    offset: int
    width: int  # Bytes per character.


def prepare_doc(data: bytes) -> Prepared:
    file = io.BytesIO(data)
    with OleFileIO(file, write_mode=True) as ole:
        stream = bytearray(ole.openstream("WordDocument").read())
        version, flags = unpack_from("<2xH6xH", stream)
        if flags & _ENCRYPTED:
            raise UnreadableDocument(CORRUPT_OR_LOCKED)
        if version in _WORD_6_AND_95:
            return Prepared(None, _word_6_paragraphs(stream, flags))
        table_name = "1Table" if flags & _SECOND_TABLE else "0Table"
        table = ole.openstream(table_name).read()
        pieces = list(_pieces(stream, table))
        unseen = []
        original = bytes(stream)  # Runs share their properties, which must be swapped only once.
        for span, at in _character_properties(original, table):
            setting = original[at : at + 3]
            stream[at : at + 3] = _SWAPS.get(setting, setting)
            if unpack_from("<H", setting)[0] in _UNSEEN and setting[2] & 1:
                unseen.append(span)
        _blank(stream, pieces, unseen)
        changed = {"WordDocument": bytes(stream), table_name: _with_swapped_styles(stream, table)}
        for name, content in changed.items():
            with suppress(OSError):  # Raised after writing, if a stream has sectors to spare.
                ole.write_stream(name, content)
        return Prepared(file.getvalue(), _asides(stream, pieces))


def _word_6_paragraphs(stream: bytearray, flags: int) -> list[Block]:
    """Word 6 and 95 store the text plainly, in a code page that they do not name."""
    if flags & _FAST_SAVED:
        raise UnreadableDocument(
            "This is a fast-saved Word 6 or 95 file. Save it as .docx and try again."
        )
    start, end = unpack_from("<II", stream, 0x18)
    text = re.sub(_FIELD_CODE.encode(), b"", stream[start:end])
    lines = decode(re.sub(b"[\x00-\x08\x0e-\x1f]", b" ", text)).split("\n")
    return [Block(BlockKind.PARAGRAPH, line) for line in map(one_line, lines) if line]


def _asides(stream: bytearray, pieces: list[_Piece]) -> list[Block]:
    lengths = unpack_from(f"<{len(_STORIES)}I", stream, 0x4C)
    spans = dict(zip(_STORIES, pairwise(accumulate(lengths, initial=0)), strict=True))

    def paragraphs(story: str) -> Iterator[str]:
        text, removed = "".join(_text(stream, piece, *spans[story]) for piece in pieces), 1
        while removed:  # Fields nest.
            text, removed = re.subn(_FIELD_CODE, "", text)
        return filter(None, map(one_line, re.split("[\r\x07]", text)))

    texts = (*paragraphs("boxes"), *map(comment_text, paragraphs("comments")))
    return [*(Block(BlockKind.PARAGRAPH, text) for text in texts), *margins(paragraphs("margins"))]


def _text(stream: bytearray, piece: _Piece, start: int, end: int) -> str:
    offset = piece.offset + max(start - piece.first, 0) * piece.width
    length = max(min(piece.last, end) - max(piece.first, start), 0)
    data = stream[offset : offset + length * piece.width]
    return data.decode("cp1252" if piece.width == 1 else "utf-16-le", "ignore")


def _pieces(stream: bytearray, table: bytes) -> Iterator[_Piece]:
    position, size = unpack_from("<II", stream, 0x1A2)
    if not size:
        return
    while table[position] == 1:  # Formatting comes before the piece table.
        position += 3 + unpack_from("<H", table, position + 1)[0]
    count = (unpack_from("<I", table, position + 1)[0] - 4) // 12
    bounds = unpack_from(f"<{count + 1}I", table, position + 5)
    for index, (first, last) in enumerate(pairwise(bounds)):
        (offset,) = unpack_from("<I", table, position + 11 + 4 * count + 8 * index)
        if offset & _EIGHT_BIT:
            yield _Piece(first, last, (offset - _EIGHT_BIT) // 2, 1)
        else:
            yield _Piece(first, last, offset, 2)


def _character_properties(stream: bytes, table: bytes) -> Iterator[tuple[tuple[int, int], int]]:
    """For each property of each run: the byte range of the run, and where the property is."""
    position, size = unpack_from("<II", stream, 0xFA)
    count = max(size - 4, 0) // 8
    for number in unpack_from(f"<{count}I", table, position + 4 * (count + 1)) if count else ():
        offset = (number & 0x3FFFFF) * _PAGE
        page = stream[offset : offset + _PAGE]
        runs = page[-1]
        for index, span in enumerate(pairwise(unpack_from(f"<{runs + 1}I", page))):
            start = 2 * page[4 * (runs + 1) + index]
            at, end = start + 1, min(start + 1 + page[start], _PAGE)
            while start and at + 2 < end:
                yield span, offset + at
                code, operand = unpack_from("<HB", page, at)
                at += 2 + (_OPERAND_BYTES[code >> 13] or 1 + operand)


def _with_swapped_styles(stream: bytearray, table: bytes) -> bytes:
    start, size = unpack_from("<II", stream, 0xA2)
    styles = table[start : start + size]
    for old, new in _SWAPS.items():
        styles = styles.replace(old, new)
    return table[:start] + styles + table[start + size :]


def _blank(stream: bytearray, pieces: list[_Piece], spans: list[tuple[int, int]]) -> None:
    """Overwrites text with a character that never shows, so that no position changes."""
    for piece, (start, end) in product(pieces, spans):
        piece_end = piece.offset + (piece.last - piece.first) * piece.width
        for at in range(max(start, piece.offset), min(end, piece_end), piece.width):
            if int.from_bytes(stream[at : at + piece.width], "little") >= ord(" "):
                stream[at : at + piece.width] = _OPTIONAL_HYPHEN.ljust(piece.width, b"\0")
