"""Tables that show their columns only by aligning text."""

from collections.abc import Iterator
from itertools import pairwise

from citewell_knowledge.parsers.layout.aligned_cells import (
    Column,
    covered_by,
    read_table,
    starts_each_column,
)
from citewell_knowledge.parsers.layout.model import Grid, Line, Rect, union
from citewell_knowledge.parsers.layout.patterns import CAPTION, LEADER, SENTENCE_END, is_amount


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
            yield read_table(lines[index:stop], columns, rules)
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


def _find_columns(lines: list[Line], between_rules: bool) -> list[Column] | None:
    """The columns, if these lines are a table. The fullest lines are trusted first."""
    full = sorted((line for line in reversed(lines) if len(line) > 1), key=len, reverse=True)
    columns: list[Column] = []
    spanning = 0
    for run in (run for line in full for run in line):
        match covered_by(columns, run):
            case []:
                columns.append(Column(run.left, run.right))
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
    filled = cells / (len(columns) * len(full))
    regular = spanning <= 0.2 * cells and filled >= (0.35 if len(full) > 8 else 0.5)
    if len(full) == 2:
        regular = regular and not spanning and cells >= 2 * len(columns) - 1
    return columns if regular else None


def _without_strays(columns: list[Column], lines: list[Line]) -> list[Column]:
    """Join neighbours that no line fills both of, such as a centred title over flush figures."""
    users: list[set[int]] = [set() for _ in columns]
    for number, line in enumerate(lines):
        for run in line:
            if len(covered := covered_by(columns, run)) == 1:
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


def _is_heading_of(line: Line, below: Line, columns: list[Column]) -> bool:
    """Whether a line above the table names some of its columns."""
    first = line[0]
    if _distance(line, below) > 2.2 or first.style.size > 1.1 * below[0].style.size:
        return False
    if first.style.bold and starts_each_column(first, columns):
        return True
    over_the_figures = first.left > columns[0].right and not SENTENCE_END.search(line[-1].text)
    return over_the_figures and len(first.text) < 60 and not CAPTION.match(first.text)
