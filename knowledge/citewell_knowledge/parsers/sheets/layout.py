"""Finds the titles, notes and tables in a grid, and each table's header."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from citewell_knowledge.document import Block, BlockKind, Row, Table
from citewell_knowledge.parsers.headers import (
    Kind,
    could_be_header,
    filled,
    is_data,
    kinds,
    stands_out,
)
from citewell_knowledge.parsers.sheets.grid import Grid, Merge

_LOOK_AROUND = 5
_LONGEST_PREAMBLE = 20
_DEEPEST_HEADER = 4
_LONGEST_TITLE = 100


def lay_out(grid: Grid) -> list[Block]:
    blocks = [*_Layout(grid).blocks(grid.rows), *grid.notes]
    return [replace(block, sheet=grid.name) for block in blocks]


class _Layout:
    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._merges_from: dict[int, list[Merge]] = defaultdict(list)
        for merge in grid.merges:
            self._merges_from[merge.first_row].append(merge)

    def blocks(self, rows: list[Row]) -> Iterator[Block]:
        if all(map(_is_line, rows)):
            yield from _single_column(rows)
            return
        for index, region in enumerate(self._regions(rows)):
            for part in _side_by_side(region):
                yield from self._region(part, follows_table=index > 0)

    def _regions(self, rows: list[Row]) -> Iterator[list[Row]]:
        """Each table with the lines above it. Empty rows alone never end a table."""
        start = 0
        recent: list[Row] = []  # The last rows of the current table that have several cells.
        columns: set[int] = set()
        end = 0  # Just past the last of those rows.
        for index, row in enumerate(rows):
            if _is_line(row):
                continue
            is_apart = recent and _number(row) > _number(recent[-1]) + 1
            if is_apart and self._opens_table(rows[index : index + _LOOK_AROUND], recent, columns):
                # Lines right under a table belong to it, unless they also touch the next one.
                touching = end
                while touching < index and _touch(rows[touching - 1], rows[touching]):
                    touching += 1
                cut = touching if touching < index or not _touch(rows[index - 1], row) else end
                yield rows[start:cut]
                start, recent, columns = cut, [], set()
            recent = [*recent[1 - _LOOK_AROUND :], row]
            columns.update(filled(row))
            end = index + 1
        yield rows[start:]

    def _opens_table(self, rows: list[Row], recent: list[Row], columns: set[int]) -> bool:
        first, *below = rows
        own, bold = set(filled(first)), self._grid.bold_rows
        if not below or not could_be_header(first):
            return len(own - columns) > len(columns)
        data = recent[1:]  # The first may be the header.
        if not data:  # A header with an empty row under it, or a line of facts above a table.
            return stands_out(first, below) or bool(own - columns) or not could_be_header(recent[0])
        return (
            stands_out(first, data[-3:])
            or stands_out(first, below[:3])
            or bool(own - columns)
            or (first.number in bold and not bold & {data[-1].number, below[0].number})
        )

    def _region(self, rows: list[Row], follows_table: bool) -> Iterator[Block]:
        start = self._table_start(rows)
        end = len(rows)
        while end > start + 1 and _is_line(rows[end - 1]):
            end -= 1
        while end < len(rows) and _touch(rows[end - 1], rows[end]):
            end += 1
        above, table = list(map(_note, rows[:start])), rows[start:end]
        if above and len(above[0].text) <= _LONGEST_TITLE and _is_line(rows[0]):
            above[0] = replace(above[0], kind=BlockKind.HEADING, level=2)
        elif follows_table and self._grid.name:
            # Ends the title of the table above, which is not this one's.
            yield Block(BlockKind.HEADING, self._grid.name, 1)
        yield from above
        depth = self._header_depth(table)
        table = self._unmerged(table, depth)
        yield Block(BlockKind.TABLE, table=_trimmed(_grouped(table[:depth]), table[depth:]))
        yield from map(_note, rows[end:])

    def _table_start(self, rows: list[Row]) -> int:
        """Skips titles, and lines of facts such as `Printed: | 2 May` above a wider header."""
        first = next((i for i, row in enumerate(rows) if not _is_line(row)), 0)
        start = first
        for index in range(first + 1, min(first + _LONGEST_PREAMBLE, len(rows) - 1)):
            widest = max(len(filled(row)) for row in rows[first:index])
            is_wider = len(filled(rows[index])) > widest and widest <= 3
            if is_wider and could_be_header(rows[index]):
                below = rows[index + 1 : index + _LOOK_AROUND]
                if len(filled(rows[index])) >= 2 * widest or stands_out(rows[index], below):
                    start = index
                break
        while start and self._groups_columns(rows[start - 1], rows[start]):
            start -= 1
        return start

    def _groups_columns(self, row: Row, below: Row) -> bool:
        """Whether the row names groups of the columns that are named right below it."""
        if not (_touch(row, below) and could_be_header(row) and could_be_header(below)):
            return False
        own, under = filled(row), filled(below)
        merges = self._merges_from.get(_number(row), ())
        if len(own) == 1:
            return own[0] > under[0]
        return bool(merges) or (own != list(range(under[0], under[0] + len(own))) and own != under)

    def _header_depth(self, rows: list[Row]) -> int:
        is_bold = rows[0].number in self._grid.bold_rows
        if len(rows) < 2 or (is_data(rows[0], rows[1:2]) and not is_bold):
            return 0
        depth = 1
        while depth < min(_DEEPEST_HEADER, len(rows) - 1) and not _is_line(rows[depth]):
            above, row = rows[depth - 1], rows[depth]
            merged = self._merges_from.get(_number(above)) and self._groups_columns(above, row)
            sparse = len(filled(above)) * 2 <= len(filled(row)) and self._groups_columns(above, row)
            if not (merged or sparse or stands_out(row, rows[depth + 1 : depth + _LOOK_AROUND])):
                break
            depth += 1
        return depth

    def _unmerged(self, rows: list[Row], depth: int) -> list[Row]:
        """A merged cell labels every row that it covers and, in the header, every column."""
        rows = list(rows)
        for index, row in enumerate(rows):
            for merge in self._merges_from.get(_number(row), ()):
                text = "".join(row.cells[merge.first_column : merge.first_column + 1])
                last = merge.last_column if index < depth else merge.first_column
                first_row = bisect_left(rows, merge.first_row, key=_number)
                for i in range(
                    first_row, bisect_right(rows, merge.last_row, key=_number) * bool(text)
                ):
                    self._grid.budget.spend(last + 1 - merge.first_column)
                    rows[i] = _with(rows[i], range(merge.first_column, last + 1), text)
        return rows


def _side_by_side(rows: list[Row]) -> Iterator[list[Row]]:
    """Cuts at an empty column only where tables of different length stand on its two sides.

    Otherwise it is a spacer, and a cut would part values from their row's label.
    """
    wide = [row for row in rows if not _is_line(row)]
    used = sorted({column for row in wide for column in filled(row)})
    for position in range(2, len(used) - 1):
        column = used[position]
        if column == used[position - 1] + 1:
            continue
        left = [replace(row, cells=row.cells[:column]) for row in rows if any(row.cells[:column])]
        right = [_blanked(row, column) for row in rows if any(row.cells[column:])]
        is_labelled = all(kinds(row).get(column) is Kind.TEXT for row in right)
        is_solid = len(right) > 2 and all(map(_touch, right[1:], right[2:]))
        if (
            is_labelled
            and is_solid
            and wide[-1].number not in {left[-1].number} & {right[-1].number}
        ):
            yield left
            yield from _side_by_side(right)
            return
    yield rows


def _single_column(rows: list[Row]) -> list[Block]:
    is_list = len(rows) > 2 and len({len(row.cells) for row in rows}) == 1
    if is_list and len(rows[0].cells[-1]) <= _LONGEST_TITLE:
        return [Block(BlockKind.TABLE, table=_trimmed(rows[:1], rows[1:]))]
    return list(map(_note, rows))


def _grouped(header: list[Row]) -> list[Row]:
    """Without merged cells, as in CSV, a group's name stands over its first column only."""
    for index, row in enumerate(header[:-1]):
        cells = [*row.cells, *[""] * (len(header[-1].cells) - len(row.cells))]
        for column in filled(header[-1]):
            if column and not cells[column] and header[-1].cells[column - 1]:
                cells[column] = cells[column - 1]
        header[index] = replace(row, cells=tuple(cells))
    return header


def _trimmed(header: Sequence[Row], rows: Sequence[Row]) -> Table:
    """Leaves out the columns that are empty throughout."""
    used = sorted({column for row in (*header, *rows) for column in filled(row)})
    if len(used) == max(len(row.cells) for row in (*header, *rows)):
        return Table(tuple(header), tuple(rows))

    def narrowed(row: Row) -> Row:
        return replace(row, cells=tuple(row.cells[i] for i in used if i < len(row.cells)))

    return Table(tuple(map(narrowed, header)), tuple(map(narrowed, rows)))


def _with(row: Row, columns: range, text: str) -> Row:
    cells = [*row.cells, *[""] * (columns.stop - len(row.cells))]
    cells[columns.start : columns.stop] = [text] * len(columns)
    return replace(row, cells=tuple(cells))


def _blanked(row: Row, until: int) -> Row:
    return _with(row, range(until), "")


def _note(row: Row) -> Block:
    return Block(BlockKind.PARAGRAPH, " ".join(filter(None, row.cells)), row=row.number)


def _is_line(row: Row) -> bool:
    return len(row.cells) - row.cells.count("") == 1


def _touch(above: Row, below: Row) -> bool:
    return _number(above) + 1 == _number(below)


def _number(row: Row) -> int:
    return row.number or 0
