"""Reads a binary PowerPoint 97-2003 file slide by slide, following Microsoft's [MS-PPT].

Libraries give its text without saying which slide it is on, and a citation needs that.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import zip_longest
from struct import unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.marks import marked, split_runs
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.slides.ppt_runs import style_changes
from citewell_knowledge.parsers.slides.slide import Slide
from citewell_knowledge.parsers.tables import Cell, table_block


class _Type(IntEnum):
    SLIDE_ATOM = 0x03EF
    SLIDE_PERSIST = 0x03F3
    PLACEHOLDER = 0x0BC3
    TEXT_HEADER = 0x0F9F
    TEXT_CHARS = 0x0FA0
    TEXT_STYLES = 0x0FA1
    TEXT_BYTES = 0x0FA8
    SLIDE_LIST = 0x0FF0
    SHAPE_GROUP = 0xF003
    SHAPE = 0xF004
    CHILD_ANCHOR = 0xF00F


_ENCRYPTED = 0xF3D1C4DF
_SLIDES, _NOTES = 0, 2  # Instances of SLIDE_LIST.
_TITLE_TEXTS = (0, 6)
_MARGIN_PLACEHOLDERS = (7, 8, 9, 10)  # Date, slide number, footer and header.


class _Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    data: memoryview

    def children(self) -> Iterator["_Record"]:
        position = 0
        while self.is_container and position + 8 <= len(self.data):
            child = _record_at(self.data, position)
            yield child
            position += 8 + len(child.data)

    def find(self, wanted: _Type) -> Iterator["_Record"]:
        for child in self.children():
            yield from [child] if child.type == wanted else child.find(wanted)

    def number(self, offset: int = 0) -> int:
        return int(unpack_from("<i", self.data, offset)[0])


@dataclass(slots=True)
class _Page:
    """A slide or notes page: its drawing, and the outline text that is stored apart from it."""

    drawing: _Record
    outline: list[_Record] = field(default_factory=list)


def read_ppt(job: ParseJob) -> list[Slide]:
    with OleFileIO(str(job.path)) as ole:
        token, last_edit = unpack_from("<II", ole.openstream("Current User").read(), 12)
        stream = memoryview(ole.openstream("PowerPoint Document").read())
    if token == _ENCRYPTED:
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    offsets = _live_offsets(stream, last_edit)
    document = _record_at(stream, offsets[_record_at(stream, last_edit).number(16)])
    notes = _pages(document, _NOTES, stream, offsets)
    slides = []
    for page in _pages(document, _SLIDES, stream, offsets).values():
        slide = _slide(page)
        for atom in page.drawing.find(_Type.SLIDE_ATOM):
            if notes_page := notes.get(atom.number(16)):
                blocks = _slide(notes_page).body
                slide.notes += (b.text for b in blocks if b.kind is not BlockKind.MARGIN)
        slides.append(slide)
    return slides


def _record_at(data: memoryview, position: int) -> _Record:
    flags, kind, size = unpack_from("<HHI", data, position)
    return _Record(kind, flags >> 4, flags & 0xF == 0xF, data[position + 8 : position + 8 + size])


def _live_offsets(stream: memoryview, edit_offset: int) -> dict[int, int]:
    """Where each object's latest version is. Each save appends, so deleted slides linger."""
    offsets: dict[int, int] = {}
    seen = {0}
    while edit_offset not in seen:
        seen.add(edit_offset)
        edit = _record_at(stream, edit_offset)
        directory = _record_at(stream, edit.number(12)).data
        words = iter(unpack_from(f"<{len(directory) // 4}I", directory))
        for entry in words:
            for index, offset in zip(range(entry >> 20), words, strict=False):
                offsets.setdefault((entry & 0xFFFFF) + index, offset)
        edit_offset = edit.number(8)
    return offsets


def _pages(
    document: _Record, instance: int, stream: memoryview, offsets: dict[int, int]
) -> dict[int, _Page]:
    """By id, in the order of the presentation."""
    pages: dict[int, _Page] = {}
    for listing in document.find(_Type.SLIDE_LIST):
        page = None
        for record in listing.children() if listing.instance == instance else ():
            if record.type == _Type.SLIDE_PERSIST:
                page = pages[record.number(12)] = _Page(
                    _record_at(stream, offsets[record.number()])
                )
            elif page:
                page.outline.append(record)
    return pages


def _slide(page: _Page) -> Slide:
    slide = Slide()
    _add_text(slide, page.outline, BlockKind.PARAGRAPH)
    for group in page.drawing.find(_Type.SHAPE_GROUP):
        _add_group(slide, group)
    return slide


def _add_group(slide: Slide, group: _Record) -> None:
    if rows := _table_rows(group):
        slide.body.append(table_block(rows))
        return
    for child in group.children():
        if child.type == _Type.SHAPE_GROUP:
            _add_group(slide, child)
            continue
        is_margin = any(p.data[4] in _MARGIN_PLACEHOLDERS for p in child.find(_Type.PLACEHOLDER))
        _add_text(slide, _atoms(child), BlockKind.MARGIN if is_margin else BlockKind.PARAGRAPH)


def _table_rows(group: _Record) -> list[list[Cell]]:
    """A table is stored as a group of text boxes that stand in a grid."""
    cells: dict[tuple[int, int], str] = {}
    for shape in group.children():
        anchor = next(shape.find(_Type.CHILD_ANCHOR), None) if shape.type == _Type.SHAPE else None
        if text := one_line(" ".join(text for _, text in _texts(_atoms(shape)))):
            if anchor is None or (anchor.number(4), anchor.number()) in cells:
                return []
            cells[anchor.number(4), anchor.number()] = text
    tops, lefts = (sorted({corner[axis] for corner in cells}) for axis in (0, 1))
    if min(len(tops), len(lefts)) < 2 or 2 * len(cells) <= len(tops) * len(lefts):
        return []
    return [[Cell(cells.get((top, left), "")) for left in lefts] for top in tops]


def _atoms(record: _Record) -> list[_Record]:
    return [atom for c in record.children() for atom in (_atoms(c) if c.is_container else [c])]


def _add_text(slide: Slide, atoms: list[_Record], kind: BlockKind) -> None:
    is_title = False
    for atom, text in _texts(atoms):
        if atom.type == _Type.TEXT_HEADER:
            is_title = atom.number() in _TITLE_TEXTS
        elif is_title and not slide.title:
            slide.title = one_line(text)
        else:
            lines = map(one_line, text.split("\r"))
            # A lone asterisk stands for a date or slide number that is filled in on display.
            slide.body += (Block(kind, line) for line in lines if line not in ("", "*"))


def _texts(atoms: list[_Record]) -> Iterator[tuple[_Record, str]]:
    """Each atom with its text, marked by the formats in the atom after it."""
    for atom, after in zip_longest(atoms, atoms[1:]):
        text = _text(atom)
        if text and after and after.type == _Type.TEXT_STYLES:
            with suppress(struct.error):  # Formats that are cut short do not cost the text.
                changes = style_changes(after.data, len(text.encode("utf-16-le")) // 2)
                text = marked(split_runs(text, changes))
        yield atom, text


def _text(atom: _Record) -> str:
    if atom.type == _Type.TEXT_CHARS:
        return bytes(atom.data).decode("utf-16-le", "ignore")
    return bytes(atom.data).decode("latin-1") if atom.type == _Type.TEXT_BYTES else ""
