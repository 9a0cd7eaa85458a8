"""The one document model: every parser returns it, and the chunker sees nothing else."""

from dataclasses import dataclass
from enum import StrEnum

SECTION_SEPARATOR = " > "


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle on a page as displayed, in fractions of its size from the top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list_item"
    CODE = "code"
    TABLE = "table"
    MARGIN = "margin"  # A running header, footer or page number: kept out of chunks.


@dataclass(frozen=True, slots=True)
class Row:
    cells: tuple[str, ...]
    page: int | None = None
    boxes: tuple[Box, ...] = ()
    number: int | None = None  # The row's number in its sheet, from 1.


@dataclass(frozen=True, slots=True)
class Table:
    """`header` is repeated in every chunk of the table; it is empty if the table has none."""

    header: tuple[Row, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True, slots=True)
class Block:
    kind: BlockKind
    text: str = ""  # Plain text. A list item includes its marker; a table's text is its caption.
    level: int = 0  # A heading's level from 1, or a list item's depth from 0.
    page: int | None = None  # The physical page or slide, from 1.
    boxes: tuple[Box, ...] = ()
    table: Table | None = None
    sheet: str | None = None
    row: int | None = None  # The sheet row of a title or note that stands outside any table.


@dataclass(frozen=True, slots=True)
class Document:
    blocks: tuple[Block, ...]  # In reading order.
    title: str | None = None
    page_count: int | None = None
    warnings: tuple[str, ...] = ()  # What could not be read, each with its remedy.


@dataclass(frozen=True, slots=True)
class Chunk:
    """A passage as it is indexed and shown. `text` starts with the section path."""

    text: str
    section: tuple[str, ...] = ()
    page: int | None = None
    boxes: tuple[Box, ...] = ()
    sheet: str | None = None
    rows: tuple[int, int] | None = None  # The first and last sheet row.
    printed_pages: tuple[int, ...] = ()  # The numbers printed on its page, where they differ.

    @property
    def text_to_embed(self) -> str:
        """With the two nearest headings only. The outer ones are the same for many chunks."""
        outer = "".join(name + SECTION_SEPARATOR for name in self.section[:-2])
        return self.text.removeprefix(outer)
