"""The parts of a binary .doc that anydoc does not read, following Microsoft's [MS-DOC]."""

import io
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from struct import unpack_from

from olefile import OleFileIO

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.decoding import decode, one_line
from citewell_knowledge.parsers.word.asides import Aside, comment, margins

_WORD_6_AND_95 = range(101, 106)
_FAST_SAVED, _ENCRYPTED, _SECOND_TABLE = 0x0004, 0x0100, 0x0200
_EIGHT_BIT = 1 << 30
_FIELD_CODE = re.compile("\x13[^\x13\x14\x15]*[\x14\x15]")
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


class BinaryDocument:
    def __init__(self, data: bytes) -> None:
        with OleFileIO(io.BytesIO(data)) as ole:
            self._stream: bytes = ole.openstream("WordDocument").read()
            version, self._flags = unpack_from("<2xH6xH", self._stream)
            if self._flags & _ENCRYPTED:
                raise UnreadableDocument(CORRUPT_OR_LOCKED)
            self.predates_word_97 = version in _WORD_6_AND_95
            name = "1Table" if self._flags & _SECOND_TABLE else "0Table"
            self._table: bytes = ole.openstream(name).read() if ole.exists(name) else b""

    def old_text(self) -> list[Block]:
        """The paragraphs of a Word 6 or 95 file, which are stored as plain text."""
        if self._flags & _FAST_SAVED:
            raise UnreadableDocument(
                "This is a fast-saved Word 6 or 95 file. Save it as .docx and try again."
            )
        start, end = unpack_from("<II", self._stream, 0x18)
        text = re.sub(b"\x13[^\x13\x14\x15]*[\x14\x15]", b"", self._stream[start:end])
        lines = decode(re.sub(b"[\x00-\x08\x0e-\x1f]", b" ", text)).split("\n")
        return [Block(BlockKind.PARAGRAPH, line) for line in map(one_line, lines) if line]

    def asides(self) -> Iterator[Aside]:
        lengths = unpack_from(f"<{len(_STORIES)}I", self._stream, 0x4C)
        spans = dict(zip(_STORIES, pairwise(accumulate(lengths, initial=0)), strict=True))
        for text in self._paragraphs(*spans["boxes"]):
            yield Aside(Block(BlockKind.PARAGRAPH, text))
        yield from map(comment, self._paragraphs(*spans["comments"]))
        yield from margins(self._paragraphs(*spans["margins"]))

    def _paragraphs(self, start: int, end: int) -> Iterator[str]:
        text = "".join(self._pieces(start, end))
        while (shorter := _FIELD_CODE.sub("", text)) != text:  # Fields nest.
            text = shorter
        return filter(None, map(one_line, re.split("[\r\x07]", text)))

    def _pieces(self, start: int, end: int) -> Iterator[str]:
        """The text between two character positions, which the piece table maps to bytes."""
        position, size = unpack_from("<II", self._stream, 0x1A2)
        if not size or start == end:
            return
        while self._table[position] == 1:  # Formatting comes before the piece table.
            position += 3 + unpack_from("<H", self._table, position + 1)[0]
        count = (unpack_from("<I", self._table, position + 1)[0] - 4) // 12
        bounds = unpack_from(f"<{count + 1}I", self._table, position + 5)
        for index, (first, last) in enumerate(pairwise(bounds)):
            skipped, length = max(start - first, 0), min(last, end) - max(first, start)
            if length <= 0:
                continue
            (offset,) = unpack_from("<I", self._table, position + 11 + 4 * count + 8 * index)
            if offset & _EIGHT_BIT:
                offset = (offset - _EIGHT_BIT) // 2 + skipped
                yield self._stream[offset : offset + length].decode("cp1252", "ignore")
            else:
                offset += 2 * skipped
                yield self._stream[offset : offset + 2 * length].decode("utf-16-le", "ignore")
