"""Builds a table from cells that may span rows and columns, as in Word, slides and HTML."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from citewell_knowledge.document import Block, BlockKind, Row, Table
from citewell_knowledge.parsers.headers import could_be_header

_LONGEST_LABEL = 150
_DEEPEST_HEADER = 4
_WIDEST_SPAN = 1000


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def table_block(rows: Sequence[Sequence[Cell]], header_rows: int = 0, caption: str = "") -> Block:
    """`rows` lists only the cells that start in each row. Few authors mark a header, so without
    one the first row is taken for it.
    """
    if not 0 < header_rows < len(rows):
        header_rows = _header_depth(rows)
    grid = [Row(cells) for cells in _spread(rows, header_rows)]
    header, body = grid[:header_rows], grid[header_rows:]
    table = Table(*(tuple(row for row in part if any(row.cells)) for part in (header, body)))
    if not (table.header or table.rows):
        return Block(BlockKind.PARAGRAPH, caption)
    return Block(BlockKind.TABLE, caption, table=table)


def flat_text(blocks: Iterable[Block]) -> str:
    """Blocks on one line, as the text of a cell or a note."""
    parts: list[str] = []
    for block in blocks:
        parts.append(block.text)
        if block.table is not None:
            rows = (*block.table.header, *block.table.rows)
            parts.append("; ".join(", ".join(filter(None, row.cells)) for row in rows))
    return " ".join(" ".join(parts).split())


def _header_depth(rows: Sequence[Sequence[Cell]]) -> int:
    if len(rows) < 2 or any(len(cell.text) > _LONGEST_LABEL for cell in rows[0]):
        return 0
    depth = 1
    while depth < min(_DEEPEST_HEADER, len(rows) - 1) and _leads_on(rows, depth):
        depth += 1
    return depth


def _leads_on(rows: Sequence[Sequence[Cell]], depth: int) -> bool:
    """Whether the last header row is blank, or has groups that the next row divides."""
    row, below = rows[depth - 1], rows[depth]
    if not could_be_header(Row(tuple(cell.text for cell in below))):
        return False
    grouped = any(cell.columns > 1 for cell in row) and len(below) > len(row)
    labels_a_row = depth > 1 and grouped and below[0].text and not row[0].text
    reaches_down = any(cell.rows > 1 for cell in row)
    return (grouped and not labels_a_row) or reaches_down or not any(cell.text for cell in row)


def _spread(rows: Sequence[Sequence[Cell]], header_rows: int) -> Iterator[tuple[str, ...]]:
    """A merged cell labels every row that it covers and, in a header, every column."""
    hanging: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row it covers.
    for number, row in enumerate(rows):
        hanging = {column: held for column, held in hanging.items() if held[1] >= number}
        texts = {column: text for column, (text, _) in hanging.items()}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            repeats = number < header_rows and len(row) > 1
            for offset in range(min(cell.columns, _WIDEST_SPAN)):
                texts[column] = cell.text if repeats or not offset else ""
                if cell.rows > 1:
                    hanging[column] = (texts[column], number + cell.rows - 1)
                column += 1
        yield tuple(texts.get(index, "") for index in range(max(texts, default=-1) + 1))
