"""Tells header rows from titles and data, by the kinds of values in and around them."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from citewell_knowledge.document import Row

_DIGITS = r"\d[\d.,'’ ]*"
_NUMBER = re.compile(
    rf"(?:[A-Z]{{3}} )?[-−+($€£¥₹ ]*[.,]?{_DIGITS}(?:[eE][-+]?\d+)?[-%)$€£¥₹₽ ]*(?:[A-Z]{{3}})?"
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(
    r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{1,2}[-. ]+[^\W\d]{3,9}[-., ]+\d{2,4}"
    r"|[^\W\d]{3,9}\.? \d{1,2},? \d{4}|\d{1,2}:\d\d)(?:[ T:][\d:. +APMZ-]*)?"
)
_NO_VALUE = re.compile(
    r"[-–—?.]*|n/?a|n\.a\.|null|none|nan|tb[acd]|unknown|#[\w/]+[!?]?", re.IGNORECASE
)


class Kind(Enum):
    TEXT = auto()
    PERIOD = auto()  # A year or date, which may head a column as well as fill one.
    NUMBER = auto()


def filled(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if cell]


def kinds(row: Row) -> dict[int, Kind]:
    """By column, for the cells that hold a value."""
    cells = enumerate(cell.strip("~") for cell in row.cells)  # A struck-out number is a number.
    return {i: _kind(cell) for i, cell in cells if not _NO_VALUE.fullmatch(cell)}


def _kind(cell: str) -> Kind:
    if _YEAR.fullmatch(cell) or _DATE.fullmatch(cell):
        return Kind.PERIOD
    return Kind.NUMBER if _NUMBER.fullmatch(cell) else Kind.TEXT


def could_be_header(row: Row) -> bool:
    return Kind.NUMBER not in kinds(row).values()


def stands_out(row: Row, data: Sequence[Row]) -> bool:
    """Whether the row has labels in the columns where `data` has numbers or dates."""
    own = kinds(row)
    periods = sum(kind is Kind.PERIOD for kind in own.values())
    others = [kinds(other) for other in data]
    verdicts = []
    for column, kind in own.items():
        seen = {other[column] for other in others if column in other}
        if seen and Kind.TEXT not in seen:
            # One number that looks like a year is chance; several are column heads.
            verdicts.append(kind is Kind.TEXT or (periods > 1 and Kind.PERIOD not in seen))
    if len(verdicts) == 1 and _blends_in(row, data):
        return False  # One word among figures, such as "pending", makes no header.
    return could_be_header(row) and bool(verdicts) and all(verdicts)


def _blends_in(row: Row, data: Sequence[Row]) -> bool:
    """Whether the row's words look like entries: in mixed letter case, or like those near them."""
    words = {i: row.cells[i] for i, kind in kinds(row).items() if kind is Kind.TEXT}
    return len({word[0].islower() for word in words.values()}) > 1 or any(
        _outline(word) == _outline(other.cells[column])
        for column, word in words.items()
        for other in data
        if column < len(other.cells)
    )


def _outline(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a table's first row is plainly one more row of figures."""
    own = kinds(row)
    figures = [row.cells[i] for i, kind in own.items() if kind is Kind.NUMBER]
    counts_columns = len(figures) > 2 and figures == [str(n + 1) for n in range(len(figures))]
    return bool(figures) and not counts_columns and all(kinds(other) == own for other in below[:1])
