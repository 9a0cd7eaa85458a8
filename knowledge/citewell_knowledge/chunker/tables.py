"""Writes a table's rows in few tokens, so that every value can still be tied to its column."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from citewell_knowledge.chunker.pieces import NO_LEAD, Lead, Piece, Room, compact, split
from citewell_knowledge.document import Block, Row, Table

_SEPARATOR = " | "
_LONGEST_GAP = 2  # After more empty cells than this, a value is named by its column instead.


def table_pieces(block: Block, table: Table, room: Room) -> Iterator[Piece]:
    """A piece per row under the header; a row too wide for that becomes `column: value` pairs."""
    columns = sorted(
        {i for row in (*table.header, *table.rows) for i, cell in enumerate(row.cells) if cell}
    )
    labels = _labels(table.header, columns)
    caption = compact(block.text)
    heading = "".join(f"{line}\n" for line in (caption, _line(labels, ())) if line)
    lead = Lead(heading, room.count([heading])[0])
    lines = [_line(_cells(row, columns), labels) for row in table.rows]
    counts = room.count(lines)
    under_lead = room.less(lead.tokens, len(lead.text))
    repeatable = room.share(2).holds(lead.text, lead.tokens)
    fitting = [repeatable and under_lead.holds(*line) for line in zip(lines, counts, strict=True)]

    header_boxes = tuple(box for row in table.header for box in row.boxes if box.page == block.page)
    if not any(line and fits for line, fits in zip(lines, fitting, strict=True)):
        number = table.header[0].number if table.header else None
        yield from split(Piece(heading.strip(), 0, header_boxes or block.boxes, number), room)
    for row, line, tokens, fits in zip(table.rows, lines, counts, fitting, strict=True):
        boxes = header_boxes + row.boxes if row.boxes else block.boxes
        if line and fits:
            yield Piece(line, tokens, boxes, row.number, lead)
        elif line:
            cells = zip(labels, _cells(row, columns), strict=True)
            pairs = [_labelled(label, cell, room) for label, cell in cells if cell]
            yield from _record(pairs, Piece("", 0, boxes, row.number), room)


def _record(pairs: list[str], piece: Piece, room: Room) -> list[Piece]:
    """A row that may span chunks, each of which repeats the row's first cell."""
    key = pairs[0] + _SEPARATOR
    lead = Lead(key, room.count([key])[0])
    if len(pairs) == 1 or not room.share(4).holds(lead.text, lead.tokens):
        lead = NO_LEAD
    piece.lead = lead
    piece.text = _SEPARATOR.join(pairs if lead is NO_LEAD else pairs[1:])
    return split(piece, room.less(lead.tokens, len(lead.text)))


def _labelled(label: str, cell: str, room: Room) -> str:
    return f"{label[: room.characters // 10]}: {cell}" if label else cell


def _cells(row: Row, columns: Sequence[int]) -> list[str]:
    width = len(row.cells)
    return [compact(" ".join(row.cells[i].split())) if i < width else "" for i in columns]


def _labels(header: Sequence[Row], columns: Sequence[int]) -> list[str]:
    """Each column's name: its stacked header cells, from the top down."""
    stacks = zip_longest(*(_cells(row, columns) for row in header))
    labels = [" / ".join(dict.fromkeys(filter(None, stack))) for stack in stacks]
    return labels or [""] * len(columns)


def _line(cells: Sequence[str], labels: Sequence[str]) -> str:
    written: list[str] = []
    gap = 0
    for index, cell in enumerate(cells):
        if not cell:
            gap += 1
            continue
        if gap <= _LONGEST_GAP or not labels:
            written += [""] * gap + [cell]
        elif labels[index]:
            written.append(f"{labels[index]}: {cell}")
        else:
            written += ["", cell]
        gap = 0
    return _SEPARATOR.join(written).replace("|  |", "| |").strip()
