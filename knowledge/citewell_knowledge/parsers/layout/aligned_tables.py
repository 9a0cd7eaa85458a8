"""Tables that show their columns only by aligning text."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from citewell_knowledge.parsers.layout.lines import join_lines, main_style, make_run
from citewell_knowledge.parsers.layout.model import Grid, Line, Rect, Run, union
from citewell_knowledge.parsers.layout.patterns import CAPTION, LEADER, SENTENCE_END, is_amount


@dataclass(slots=True)
class _Column:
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


def find_aligned_tables(lines: list[Line], rules: list[Rect]) -> Iterator[list[Line] | Grid]:
    """The tables, and the stretches of other lines between them, from top to bottom."""
    done = index = 0
    while index < len(lines):
        if len(lines[index]) == 1:
            index += 1
            continue
        stop = _table_end(lines, index)
        closed = _closing_rule(lines, index, stop, rules)
        stop = closed or stop
        if stop - index > 1 and (columns := _find_columns(lines[index:stop], bool(closed))):
            while index > done and _is_heading_of(lines[index - 1], lines[index], columns):
                index -= 1
            if index > done:
                yield lines[done:index]
            yield _read(lines[index:stop], columns, rules)
            done = stop
        index = stop
    if done < len(lines):
        yield lines[done:]


def _distance(above: Line, below: Line) -> float:
    """Between baselines, in font sizes."""
    return (below[0].baseline - above[0].baseline) / min(above[0].style.size, below[0].style.size)


def _table_end(lines: list[Line], start: int) -> int:
    last, stop = lines[start], start + 1  # The last line with several cells.
    labels = figures = 0
    for index in range(start + 1, len(lines)):
        line, first = lines[index], lines[index][0]
        distance = _distance(lines[index - 1], line)
        if distance > (5 if _line_up(last, line) else 3.2) or CAPTION.match(first.text):
            break
        if len(line) > 1:
            numeric = any(is_amount(run.text) for run in line[1:])
            if (
                figures > 1
                and not numeric
                and (labels or distance > 1.7)
                and not _line_up(last, line)
            ):
                break  # The header of another table.
            last, stop, labels, figures = line, index + 1, 0, figures + numeric
        elif first.style.size > 1.15 * max(run.style.size for run in last):
            break
        elif first.left > last[0].right:
            if stop == index and distance < 1.9:
                stop = index + 1
        elif first.right > last[1].left or (labels := labels + 1) > 4:
            break
        elif stop == index and distance < 1.5 and (first.text[0].islower() or not figures):
            stop = index + 1
    return stop


def _closing_rule(lines: list[Line], start: int, stop: int, rules: list[Rect]) -> int | None:
    """Where the table ends, if it has a rule above it and one just as long below."""
    head, size = union(*lines[start]), lines[start][0].style.size
    spanning = [rule for rule in rules if rule.left < head.left + 2 and head.right - 2 < rule.right]
    opening = next((rule for rule in spanning if 0 < head.top + 2 - rule.top < 3 * size), None)
    if opening is None:
        return None
    alike = [
        rule.top
        for rule in spanning
        if abs(rule.left - opening.left) + abs(rule.right - opening.right) < 4
    ]
    for index in range(max(stop - 1, start + 1), min(len(lines), stop + 12)):
        first = lines[index][0]
        prose = first.left < lines[start][0].right and first.right > lines[start][1].left
        if index >= stop and (prose or _distance(lines[index - 1], lines[index]) > 3.2):
            break
        limit = min(
            [
                first.bottom + 1.5 * size,
                *(line[0].baseline for line in lines[index + 1 : index + 2]),
            ]
        )
        if any(first.baseline < top < limit for top in alike):
            return index + 1
    return None


def _line_up(one: Line, other: Line) -> bool:
    return len(one) == len(other) and all(
        abs(a.left - b.left) < 1 or abs(a.right - b.right) < 1
        for a, b in zip(one, other, strict=True)
    )


def _covered(columns: list[_Column], run: Run) -> list[int]:
    return [
        index
        for index, column in enumerate(columns)
        if run.left < column.right and column.left < run.right
    ]


def _find_columns(lines: list[Line], between_rules: bool) -> list[_Column] | None:
    """The columns, if these lines are a table. The fullest lines are trusted first."""
    full = sorted((line for line in reversed(lines) if len(line) > 1), key=len, reverse=True)
    columns: list[_Column] = []
    spanning = 0
    for run in (run for line in full for run in line):
        match _covered(columns, run):
            case []:
                columns.append(_Column(run.left, run.right))
            case [index]:
                column = columns[index]
                column.left, column.right = min(column.left, run.left), max(column.right, run.right)
            case _:
                spanning += 1
    columns = _without_strays(sorted(columns, key=lambda column: column.left), full)
    cells = sum(map(len, full))
    if len(columns) < 2 or _is_contents([line for line in lines if len(line) > 1]):
        return None
    if not between_rules and (len(full) < 2 or cells < 6):
        return None
    regular = spanning <= 0.2 * cells and cells >= 0.5 * len(columns) * len(full)
    if len(full) == 2:
        regular = regular and not spanning and cells >= 2 * len(columns) - 1
    return columns if regular else None


def _without_strays(columns: list[_Column], lines: list[Line]) -> list[_Column]:
    """Join neighbours that no line fills both of, such as a centred title over flush figures."""
    users: list[set[int]] = [set() for _ in columns]
    for number, line in enumerate(lines):
        for run in line:
            if len(covered := _covered(columns, run)) == 1:
                users[covered[0]].add(number)
    while True:
        pairs = [
            (columns[index + 1].left - columns[index].right, index)
            for index in range(len(columns) - 1)
            if not users[index] & users[index + 1]
        ]
        if not pairs:
            return columns
        _, index = min(pairs)
        columns[index].right = columns.pop(index + 1).right
        users[index] |= users.pop(index + 1)


def _is_contents(lines: list[Line]) -> bool:
    """Titles with rising page numbers are a list, not a table."""
    pages = [
        int(line[-1].text) for line in lines if len(line[-1].text) < 5 and line[-1].text.isdecimal()
    ]
    if len(pages) < max(3, 0.7 * len(lines)) or any(len(line) > 3 for line in lines):
        return False
    titled = sum(not is_amount(line[-2].text) and len(line[-2].text) > 8 for line in lines)
    leaders = any(LEADER.search(line[-2].text) for line in lines)
    rising = sum(before <= after for before, after in pairwise(pages)) >= 0.9 * (len(pages) - 1)
    return rising and pages[-1] != pages[0] and (leaders or titled > 0.7 * len(lines))


def _is_heading_of(line: Line, below: Line, columns: list[_Column]) -> bool:
    """Whether a line above the table names some of its columns."""
    first = line[0]
    if _distance(line, below) > 2.2 or first.style.size > 1.1 * below[0].style.size:
        return False
    if first.style.bold and _starts_each_column(first, columns):
        return True
    over_the_figures = first.left > columns[0].right and not SENTENCE_END.search(line[-1].text)
    return over_the_figures and len(first.text) < 60 and not CAPTION.match(first.text)


def _read(lines: list[Line], columns: list[_Column], rules: list[Rect]) -> Grid:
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


def _place(line: Line, columns: list[_Column], spread: bool) -> _Row:
    """`spread` repeats a text in every column that it spans, as a header needs."""
    cells = [""] * len(columns)
    for run in (piece for whole in line for piece in _split_at_columns(whole, columns)):
        middle = (run.left + run.right) / 2
        covered = _covered(columns, run) or [
            min(
                range(len(columns)),
                key=lambda index: abs((columns[index].left + columns[index].right) / 2 - middle),
            )
        ]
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


def _split_at_columns(run: Run, columns: list[_Column]) -> list[Run]:
    """Neighbouring cells can stand so close that they were taken for one run."""
    if len(run.words) == 1 or len(_covered(columns, run)) < 2:
        return [run]
    flush = _starts_each_column(run, columns)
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


def _starts_each_column(run: Run, columns: list[_Column]) -> bool:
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
