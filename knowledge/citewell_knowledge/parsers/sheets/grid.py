"""A sheet as its user sees it: rows of displayed text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from citewell_knowledge.document import Block, Row
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.limits import SPLIT_IT
from citewell_knowledge.parsers.options import ParseJob

_REPORT_EVERY = 100_000
_EMPTY_CELLS_AS_ONE = 8  # An empty cell between two values costs memory too, though far less.


class CellBudget:
    """Counts a file's cells against the limit, and shows that reading goes on."""

    def __init__(self, job: ParseJob) -> None:
        self._job = job
        self._spent = 0

    def spend(self, cells: int) -> None:
        limit = self._job.options.limits.cells
        before, self._spent = self._spent, self._spent + cells
        if self._spent > limit:
            raise UnreadableDocument(f"The file has more than {limit:,} cells. {SPLIT_IT}")
        if before // _REPORT_EVERY != self._spent // _REPORT_EVERY:
            # The total is unknown until the end, so the fraction only approaches 1.
            self._job.report(self._spent / (self._spent + 10 * _REPORT_EVERY))


class Merge(NamedTuple):
    """Both ends are included. Rows count from 1, and columns from 0."""

    first_row: int
    last_row: int
    first_column: int
    last_column: int


@dataclass(slots=True)
class Grid:
    name: str | None
    budget: CellBudget
    hidden: bool = False
    uncalculated: bool = False
    rows: list[Row] = field(default_factory=list)  # Only those that hold something.
    merges: list[Merge] = field(default_factory=list)
    bold_rows: set[int | None] = field(default_factory=set)
    notes: list[Block] = field(default_factory=list)  # Comments, text boxes and chart titles.

    def add(self, number: int, cells: Iterable[tuple[int, str]], bold: bool = False) -> None:
        """Adds a row from its (column, text) pairs."""
        filled = {column: text for column, text in cells if text}
        if not filled:
            return
        width = max(filled) + 1
        self.budget.spend(len(filled) + (width - len(filled)) // _EMPTY_CELLS_AS_ONE)
        self.rows.append(Row(tuple([filled.get(i, "") for i in range(width)]), number=number))
        if bold:
            self.bold_rows.add(number)
