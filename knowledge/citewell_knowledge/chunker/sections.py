"""Groups blocks by heading path and page, and decides what of each path a chunk shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from citewell_knowledge.chunker.pieces import Room, compact
from citewell_knowledge.document import SECTION_SEPARATOR, Block, BlockKind, Table

_LONGEST_NAME = 200
_SWARM = 6  # Sections on one page.
_TINY = 100  # Characters.


@dataclass(slots=True)
class Section:
    """Blocks that may share a chunk. Without any, the path itself is the text."""

    path: tuple[str, ...]
    page: int | None
    sheet: str | None
    headings: list[Block]  # Those that begin here and show in the path.
    blocks: list[Block]


class _Outline:
    """The headings that are open at a point of the document."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._open: list[Block] = []
        self._path: tuple[str, ...] = ()

    def enter(self, heading: Block) -> None:
        self._open = [*(h for h in self._open if h.level < heading.level), heading]
        names = [_clip(_name(h), _LONGEST_NAME) for h in self._open]
        # The innermost headings say most about the text, so the outer ones give way first.
        paths = [tuple(names[start:]) for start in range(len(names))]
        while len(paths[-1][0]) > 8:
            paths.append((_clip(paths[-1][0], len(paths[-1][0]) * 2 // 3),))
        self._path = next(filter(self._fits, paths), ())

    def _fits(self, path: tuple[str, ...]) -> bool:
        text = SECTION_SEPARATOR.join(path) + "\n"
        most_tokens = len(text.encode(errors="replace"))
        return self._room.holds(text, most_tokens) or self._room.holds(
            text, *self._room.count([text])
        )

    def section(self, headings: list[Block], page: int | None, sheet: str | None) -> Section:
        """Those of its new headings that the path leaves out or shortens are kept as text."""
        unshown = [heading for heading in headings if _name(heading) not in self._path]
        return Section(
            self._path, page, sheet, [h for h in headings if _name(h) in self._path], unshown
        )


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
                sections.append(outline.section(waiting, page, sheet))
                waiting = []
            sections[-1].blocks.append(block)
        if waiting and sections and page is not None:
            sections[-1].blocks += waiting  # Too little for a chunk of its own.
        elif waiting:
            sections.append(outline.section(waiting, page, sheet))
        yield from _folded(sections) if page and len(sections) > _SWARM else sections


def _folded(sections: list[Section]) -> list[Section]:
    """On a page that is crowded with labels, each tiny section joins the one before it."""
    kept = sections[:1]
    for section in sections[1:]:
        if any(b.table for b in section.blocks) or sum(len(b.text) for b in section.blocks) > _TINY:
            kept.append(section)
        else:
            kept[-1].blocks += section.headings + section.blocks
    return kept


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
