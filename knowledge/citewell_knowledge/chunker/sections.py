"""Groups blocks by heading path and page, and decides what of each path a chunk shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from citewell_knowledge.chunker.pieces import Room, compact
from citewell_knowledge.document import SECTION_SEPARATOR, Block, BlockKind, Box, Table

_LONGEST_NAME = 200


@dataclass(slots=True)
class Section:
    """Blocks that may share a chunk. Without any, the path itself is the text."""

    path: tuple[str, ...]
    page: int | None
    sheet: str | None
    blocks: list[Block] = field(default_factory=list)
    boxes: tuple[Box, ...] = ()


class _Outline:
    """The headings that are open at a point of the document."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._open: list[Block] = []
        self.path: tuple[str, ...] = ()

    def enter(self, heading: Block) -> None:
        self._open = [*(h for h in self._open if h.level < heading.level), heading]
        names = [_clip(_name(h), _LONGEST_NAME) for h in self._open]
        # The innermost headings say most about the text, so the outer ones give way first.
        paths = [tuple(names[start:]) for start in range(len(names))]
        while len(paths[-1][0]) > 8:
            paths.append((_clip(paths[-1][0], len(paths[-1][0]) * 2 // 3),))
        self.path = next(filter(self._fits, paths), ())

    def _fits(self, path: tuple[str, ...]) -> bool:
        text = SECTION_SEPARATOR.join(path) + "\n"
        return self._room.holds(text, self._room.count([text])[0])

    def unshown(self, headings: list[Block]) -> list[Block]:
        """Those that the path leaves out or shortens, which must be kept as text instead."""
        return [heading for heading in headings if _name(heading) not in self.path]


def group_sections(blocks: Iterable[Block], path_room: Room) -> Iterator[Section]:
    outline = _Outline(path_room)
    for (page, sheet), on_page in groupby(_by_page(blocks), lambda b: (b.page, b.sheet)):
        sections: list[Section] = []
        waiting: list[Block] = []  # Headings that no text has followed yet.
        for block in on_page:
            if block.kind is BlockKind.HEADING:
                outline.enter(block)
                waiting.append(block)
                continue
            if waiting or not sections:
                sections.append(Section(outline.path, page, sheet, outline.unshown(waiting)))
                waiting = []
            sections[-1].blocks.append(block)
        if waiting and sections and page is not None:
            sections[-1].blocks += waiting  # Too little for a chunk of its own.
        elif waiting:
            boxes = tuple(box for heading in waiting for box in heading.boxes)
            sections.append(Section(outline.path, page, sheet, outline.unshown(waiting), boxes))
        yield from sections


def _by_page(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks that hold anything, with a table that runs over pages cut into one per page."""
    for block in blocks:
        if block.table is not None and block.table.rows:
            for page, rows in groupby(block.table.rows, lambda row: row.page):
                boxes = tuple(box for box in block.boxes if page in (None, box.page))
                table = Table(block.table.header, tuple(rows))
                yield replace(block, page=page or block.page, boxes=boxes, table=table)
        elif block.table is not None or block.text.strip():
            yield block


def _name(heading: Block) -> str:
    return compact(" ".join(heading.text.split()))


def _clip(name: str, length: int) -> str:
    return name if len(name) <= length else name[: length - 1].rstrip() + "…"
