"""Tables whose cells are drawn with lines."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from citewell_knowledge.parsers.layout.lines import (
    find_lines,
    join_lines,
    main_style,
    make_run,
    merge_runs,
)
from citewell_knowledge.parsers.layout.model import Grid, Rect, Run, Word, union
from citewell_knowledge.parsers.layout.patterns import is_amount

_SLACK = 2.5  # Points by which drawn lines may miss each other.
_MOST_RULES = 600  # More make a drawing.

Cell = tuple[int, int]  # Row and column.


def merge_rules(rules: Iterable[Rect]) -> tuple[list[Rect], list[Rect]]:
    """The horizontal and the vertical lines, each whole however many pieces it was drawn in."""
    across: list[tuple[float, float, float]] = []
    down: list[tuple[float, float, float]] = []
    for left, top, right, bottom in rules:
        if right - left > bottom - top:
            across.append((top, left, right))
        else:
            down.append((left, top, bottom))
    return (
        [Rect(start, at, end, at) for at, start, end in _merge_collinear(across)],
        [Rect(at, start, at, end) for at, start, end in _merge_collinear(down)],
    )


def _merge_collinear(
    pieces: list[tuple[float, float, float]],
) -> Iterator[tuple[float, float, float]]:
    tracks = _distinct(at for at, _, _ in pieces)
    by_track = defaultdict(list)
    for at, start, end in pieces:
        by_track[tracks[bisect(tracks, at) - 1]].append((start, end))
    for at, spans in by_track.items():
        (start, end), *rest = sorted(spans)
        for following, reach in rest:
            if following > end + _SLACK:
                yield at, start, end
                start = following
            end = max(end, reach)
        yield at, start, end


def _distinct(positions: Iterable[float], slack: float = _SLACK) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > slack:
            kept.append(position)
    return kept


def find_ruled_tables(
    runs: list[Run], across: list[Rect], down: list[Rect]
) -> tuple[list[Grid], list[Run]]:
    """The tables, and the runs that are in none."""
    grids = []
    if len(across) + len(down) <= _MOST_RULES:
        for lattice in sorted(_lattices(across, down), key=lambda lattice: lattice.area):
            inside = [run for run in runs if lattice.holds(run)]
            if len(inside) > 2 and (grid := lattice.read(inside)):
                grids.append(grid)
                runs = [run for run in runs if not lattice.holds(run)]
    return grids, runs


def _lattices(across: list[Rect], down: list[Rect]) -> Iterator["_Lattice"]:
    groups: list[tuple[set[Rect], list[Rect]]] = []
    for rule in down:
        crossed = {
            other
            for other in across
            if rule.top - _SLACK <= other.top <= rule.bottom + _SLACK
            and other.left - _SLACK <= rule.left <= other.right + _SLACK
        }
        if crossed and rule.bottom - rule.top > 2 * _SLACK:
            joined = [group for group in groups if group[0] & crossed]
            groups = [group for group in groups if not group[0] & crossed]
            verticals = [rule, *(other for group in joined for other in group[1])]
            groups.append((crossed.union(*(group[0] for group in joined)), verticals))
    for horizontals, verticals in groups:
        lattice = _Lattice(list(horizontals), verticals)
        if len(lattice.xs) > 2 and len(lattice.ys) > 2 and lattice.is_regular:
            yield lattice


class _Lattice:
    def __init__(self, across: list[Rect], down: list[Rect]) -> None:
        self._across, self._down = across, down
        self._bounds = left, top, right, bottom = union(*across, *down)
        self.area = (right - left) * (bottom - top)
        self.xs = _distinct([left, right, *(rule.left for rule in down)], 2 * _SLACK)
        self.ys = _distinct([top, bottom, *(rule.top for rule in across)], 2 * _SLACK)

    @property
    def is_regular(self) -> bool:
        """A table's inner lines mostly run right through it; those of boxes and drawings do not."""
        left, top, right, bottom = self._bounds
        down = sum(
            rule.bottom - rule.top for rule in self._down if self.xs[1] <= rule.left < self.xs[-1]
        )
        across = sum(
            rule.right - rule.left for rule in self._across if self.ys[1] <= rule.top < self.ys[-1]
        )
        return (
            min(
                down / (bottom - top) / (len(self.xs) - 2),
                across / (right - left) / (len(self.ys) - 2),
            )
            > 0.4
        )

    def holds(self, run: Run) -> bool:
        left, top, right, bottom = self._bounds
        return (
            top < (run.top + run.bottom) / 2 < bottom and left < (run.left + run.right) / 2 < right
        )

    def read(self, runs: list[Run]) -> Grid | None:
        owners = self._merged_cells(runs)
        contents: dict[Cell, list[Run]] = defaultdict(list)
        for run in runs:
            row = _slot(self.ys, (run.top + run.bottom) / 2)

            def owner(word: Word, row: int = row) -> Cell:
                return owners[row, _slot(self.xs, (word.left + word.right) / 2)]

            for cell, group in groupby(run.words, owner):
                words = list(group)
                whole = len(words) == len(run.words)
                contents[cell].append(run if whole else make_run(words, run.order))
        rows = sorted({row for row, _ in contents})
        columns = sorted({column for _, column in contents})
        sparse = len(contents) < 0.25 * len(set(owners.values()))  # As the grid of a chart is.
        if len(rows) < 2 or len(columns) < 2 or sparse or _hides_rows(contents):
            return None
        texts = {cell: _cell_text(inside) for cell, inside in contents.items()}
        table = []
        for row in rows:
            cells = [_shown(texts, owners[row, column], (row, column)) for column in columns]
            table.append((cells, Rect(self.xs[0], self.ys[row], self.xs[-1], self.ys[row + 1])))
        first = [run for (row, _), inside in contents.items() if row == rows[0] for run in inside]
        headed = main_style(first) != main_style(runs) and not any(map(is_amount, table[0][0]))
        return Grid(table, headed, main_style(runs), min(run.order for run in runs))

    def _merged_cells(self, runs: list[Run]) -> dict[Cell, Cell]:
        """Each cell's top left partner among those that no line separates it from."""
        owners: dict[Cell, Cell] = {}
        for row, (top, bottom) in enumerate(pairwise(self.ys)):
            walls = {
                bisect(self.xs, rule.left) - 1
                for rule in self._down
                if rule.top < (top + bottom) / 2 < rule.bottom
            }
            level = [run for run in runs if top < (run.top + run.bottom) / 2 < bottom]
            walls |= {
                column
                for column, x in enumerate(self.xs)
                if column not in walls and _parts(x, level)
            }
            roofs = [rule for rule in self._across if 0 <= rule.top - top <= 2 * _SLACK]
            for column, (left, right) in enumerate(pairwise(self.xs)):
                if column and column not in walls:
                    owners[row, column] = owners[row, column - 1]
                elif row and not any(rule.left < (left + right) / 2 < rule.right for rule in roofs):
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = row, column
        return owners


def _parts(x: float, runs: list[Run]) -> bool:
    """Whether texts stand on both sides of an undrawn cell border, and none runs across it."""
    sides = {(run.left > x, run.right > x) for run in runs}
    return sides == {(False, False), (True, True)}


def _slot(edges: list[float], position: float) -> int:
    return min(max(bisect(edges, position) - 1, 0), len(edges) - 2)


def _cell_text(runs: list[Run]) -> str:
    return join_lines(merge_runs(line).text for line in find_lines(runs))


def _shown(texts: dict[Cell, str], owner: Cell, cell: Cell) -> str:
    """A short label that spans rows is repeated in each, so that every row stands alone."""
    text = texts.get(owner, "")
    return text if owner == cell or (owner[1] == cell[1] and len(text) <= 80) else ""


def _hides_rows(contents: dict[Cell, list[Run]]) -> bool:
    """Whether the lines only frame a table whose rows of figures are set apart by position."""
    figures = [sum(is_amount(run.text) for run in runs) for runs in contents.values()]
    return sum(count for count in figures if count > 2) > max(5, sum(figures) / 2)
