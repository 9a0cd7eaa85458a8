"""Tables that run over pages become one table, under the header of their first page."""

from collections.abc import Iterable
from dataclasses import replace

from citewell_knowledge.document import Block, BlockKind, Row, Table
from citewell_knowledge.parsers.layout.patterns import is_amount


def join_tables(blocks: Iterable[Block]) -> list[Block]:
    joined: list[Block] = []
    pieces: dict[int, list[tuple[Block, tuple[Row, ...]]]] = {}  # By the table's place in `joined`.
    current: int | None = None
    for block in blocks:
        if block.table is None:
            if block.kind is not BlockKind.MARGIN and not _says_continued(block.text):
                current = None
        elif (
            current is not None
            and (rows := _continuation(joined[current], pieces[current][-1][0], block)) is not None
        ):
            pieces[current].append((block, rows))
            continue
        else:
            current, headed = len(joined), _with_header(block.table)
            block = replace(block, table=headed)
            pieces[current] = [(block, headed.rows)]
        joined.append(block)
    for index, found in pieces.items():
        if len(found) > 1 and (table := joined[index].table):
            rows = tuple(row for _, rows in found for row in rows)
            boxes = tuple(box for block, _ in found for box in block.boxes)
            joined[index] = replace(joined[index], boxes=boxes, table=Table(table.header, rows))
    return joined


def _says_continued(text: str) -> bool:
    return len(text) < 80 and "continued" in text.casefold()


def _with_header(table: Table) -> Table:
    """Nothing marks the header of many tables, but a first row of short labels is one."""
    if table.header or len(table.rows) < 2:
        return table
    cells = table.rows[0].cells
    if all(cells[1:]) and not any(is_amount(cell) or len(cell) > 60 for cell in cells):
        return Table(table.rows[:1], table.rows[1:])
    return table


def _names_figures(rows: tuple[Row, ...]) -> bool:
    """Whether the first row has words where the next ones have figures, as a header does."""
    first, *rest = (row.cells for row in rows[:3])
    figures = any(all(is_amount(cell) for cell in column) for column in zip(*rest, strict=True))
    return (
        figures
        and all(first)
        and not any(any(map(str.isdigit, cell)) or len(cell) < 2 for cell in first)
    )


def _continuation(first: Block, last: Block, block: Block) -> tuple[Row, ...] | None:
    """The rows that `block` adds to the table that began as `first` and ran on as `last`."""
    if not (first.table and block.table and last.page and block.page == last.page + 1):
        return None
    known, rows = (
        (*first.table.header, *first.table.rows[:1]),
        block.table.header + block.table.rows,
    )
    if len(rows[0].cells) != len(known[0].cells):
        return None
    depth = len(first.table.header)
    if depth and [row.cells for row in rows[:depth]] == [row.cells for row in known[:depth]]:
        return rows[depth:]
    if block.table.header or _names_figures(rows):
        return None
    if last.boxes and block.boxes:
        before, after = last.boxes[-1], block.boxes[0]
        if abs((before.right - before.left) - (after.right - after.left)) > 0.15:
            return None
    return rows
