"""The header, rows and cells of a table whose lines and columns are known."""

from dataclasses import dataclass
from itertools import pairwise

from citewell_knowledge.parsers.layout.lines import join_lines, main_style, make_run
from citewell_knowledge.parsers.layout.model import Grid, Line, Rect, Run, union
from citewell_knowledge.parsers.layout.patterns import LEADER, is_amount


@dataclass(slots=True)
class Column:
    left: float
    right: float


@dataclass(slots=True)
class _Row:
    cells: list[str]
    area: Rect
    size: float
    bold: bool
    label_is_full: bool  # Its first cell fills the column, so it may go on in the next line.

    @property
    def has_amounts(self) -> bool:
        return any(map(is_amount, self.cells[1:]))

    def absorb(self, other: "_Row") -> None:
        self.cells = [join_lines(pair) for pair in zip(self.cells, other.cells, strict=True)]
        self.area = union(self.area, other.area)


def covered_by(columns: list[Column], run: Run) -> list[int]:
    return [
        index
        for index, column in enumerate(columns)
        if run.left < column.right and column.left < run.right
    ]


def read_table(lines: list[Line], columns: list[Column], rules: list[Rect]) -> Grid:
    runs = [run for line in lines for run in line]
    area = union(*runs)
    wide = 0.6 * (area.right - area.left)
    dividers = [
        rule.top
        for rule in rules
        if area.top < rule.top < area.bottom
        and min(rule.right, area.right) - max(rule.left, area.left) > wide
    ]
    rows = [_place(line, columns, spread=False) for line in lines]
    depth = _header_depth(rows, dividers)
    header = [_place(line, columns, spread=True) for line in lines[:depth]]
    for row in header[1:]:
        header[0].absorb(row)
    table = [(row.cells, row.area) for row in header[:1] + _unwrapped(rows[depth:], dividers)]
    return Grid(table, depth > 0, main_style(runs), min(run.order for run in runs))


def _place(line: Line, columns: list[Column], spread: bool) -> _Row:
    """`spread` repeats a text in every column that it spans, as a header needs."""
    cells = [""] * len(columns)
    for run in (piece for whole in line for piece in _split_at_columns(whole, columns)):
        middle = (run.left + run.right) / 2
        covered = covered_by(columns, run) or [
            min(
                range(len(columns)),
                key=lambda index: abs((columns[index].left + columns[index].right) / 2 - middle),
            )
        ]
        figures = columns[1].left + columns[-1].right
        if (
            spread
            and len(line) == 1
            and len(covered) > 1
            and abs(2 * middle - figures) < 5 * run.style.size
        ):
            covered = list(range(1, len(columns)))  # Centred over all of them.
        for index in covered if spread and covered[0] else covered[:1]:
            cells[index] = f"{cells[index]} {run.text}".strip()
    style, labels = main_style(line), columns[0]
    full = line[0].right > labels.left + 0.75 * (labels.right - labels.left)
    return _Row(
        [LEADER.sub(" ", cell).strip() for cell in cells],
        union(*line),
        style.size,
        style.bold,
        full,
    )


def _split_at_columns(run: Run, columns: list[Column]) -> list[Run]:
    """Neighbouring cells can stand so close that they were taken for one run."""
    if len(run.words) == 1 or len(covered_by(columns, run)) < 2:
        return [run]
    flush = starts_each_column(run, columns)
    groups = [[run.words[0]]]
    for before, word in pairwise(run.words):
        wide = word.left - before.right > 0.4 * run.style.size
        if any(
            (wide and before.right < following.left + 1 and column.right - 1 < word.left)
            or (flush and abs(word.left - following.left) < 2)
            for column, following in pairwise(columns)
        ):
            groups.append([])
        groups[-1].append(word)
    return [make_run(group, run.order) for group in groups]


def starts_each_column(run: Run, columns: list[Column]) -> bool:
    return len(columns) > 2 and all(
        any(abs(word.left - column.left) < 2 for word in run.words) for column in columns
    )


def _divided(above: _Row, below: _Row, dividers: list[float]) -> bool:
    top, bottom = above.area.bottom - above.size / 2, below.area.top + below.size / 2
    return any(top < divider < bottom for divider in dividers)


def _header_depth(rows: list[_Row], dividers: list[float]) -> int:
    """How many lines the header takes."""
    figures = next((index for index, row in enumerate(rows[:10]) if row.has_amounts), None)
    if figures is not None:
        while figures and not any(rows[figures - 1].cells[1:]):
            figures -= 1  # A label that opens a group of rows.
        if sum(all(row.cells) for row in rows[:figures]) <= 3 and (figures < 5 or rows[0].bold):
            return figures
    for depth in range(1, min(len(rows), 5)):
        if _divided(rows[depth - 1], rows[depth], dividers) or rows[0].bold != rows[depth].bold:
            return depth
    return 0


def _unwrapped(rows: list[_Row], dividers: list[float]) -> list[_Row]:
    """Join the lines of cells whose text wraps."""
    divided = [_divided(above, below, dividers) for above, below in pairwise(rows)]
    gaps = [(below.area.top - above.area.bottom) / below.size for above, below in pairwise(rows)]
    ruled = sum(divided) >= max(2, len(rows) / 8)
    spaced = max(gaps, default=0) - min(gaps, default=0) > 0.3
    joined = rows[:1]
    for row, apart, gap in zip(rows[1:], divided, gaps, strict=True):
        close = ruled or (spaced and gap < min(gaps) + 0.15) or gap < 0
        if not apart and gap < 1 and _continues(joined[-1], row, close):
            joined[-1].absorb(row)
        else:
            joined.append(row)
    return joined


def _continues(above: _Row, row: _Row, close: bool) -> bool:
    label = row.cells[0]
    if any(is_amount(one) and other for one, other in zip(above.cells, row.cells, strict=True)):
        return False
    if above.has_amounts and row.has_amounts:
        return False
    if not any(above.cells[1:]) and label:
        hanging = above.label_is_full and row.area.left > above.area.left + 1
        return (label[0].islower() or hanging) and not above.cells[0].endswith(":")
    if not label:
        return True
    if above.has_amounts or row.has_amounts:
        return label[0].islower() and not row.has_amounts
    filled = [cell for cell in row.cells if cell]
    wrapped = any(cell[0].islower() or cell[0] == "(" for cell in filled)
    return (close and wrapped) or (len(filled) == 1 and (close or wrapped))
