"""CSV and its relatives. Every value stays exactly as it was typed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from citewell_knowledge.document import Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.decoding import decode
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid
from citewell_knowledge.parsers.sheets.layout import lay_out

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;|,"  # Commas come last, because values hold them most often.
_NO_SEPARATOR = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="(.*)"')  # How exports stop Excel from dropping leading zeros.
_COLUMN_OF_NUMBERS = re.compile(r"[^,\n]+(?:\n+-?[\d. ]+(?:,\d*)?(?: ?[%€])?)++\n*")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 200_000, 500


def parse(job: ParseJob) -> Document:
    text = decode(job.path.read_bytes())
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    if declared := _DECLARED.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS])
    grid = Grid(None, CellBudget(job))
    for number, cells in enumerate(_records(text, separator), 1):
        grid.add(number, enumerate(map(_value, cells)))
    return Document(tuple(lay_out(grid)))


def _read(text: str, separator: str) -> "Reader":
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    if separator == "\t" and _has_a_row_per_line(text):
        # Most programs never quote between tabs, so a stray quotation mark is only text.
        yield from ([*map(_unquoted, line.split("\t"))] for line in text.split("\n"))
        return
    # A quote that is never closed swallows every later line, and so the end mark too.
    reader = _read(f"{text}\n\x1e", separator)
    line = 1
    for cells in reader:
        if cells == ["\x1e"]:
            return
        if cells and cells[-1].endswith("\x1e"):
            raise UnreadableDocument(
                f'The row on line {line} opens a quotation mark (") that is never closed. '
                "Close or remove it and try again."
            )
        yield cells
        line = reader.line_num + 1


def _has_a_row_per_line(text: str) -> bool:
    return len({line.count("\t") for line in text.split("\n") if line}) == 1


def _unquoted(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell.strip())
    return quoted[1].replace('""', '"') if quoted else cell


def _separator(sample: str) -> str:
    """The one that gives most rows the same number of cells; none for a single column."""
    if _COLUMN_OF_NUMBERS.fullmatch(sample) and not any(mark in sample for mark in "\t;|"):
        return _NO_SEPARATOR  # Its commas are decimal ones.

    def regularity(separator: str) -> tuple[float, bool]:
        rows = [row for row in islice(_read(sample, separator), _SAMPLE_ROWS) if row]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0, False
        # Rows may be ragged, so being split at all counts for more than being split alike.
        share = (2 * widths.total() + max(widths.values())) / (3 * len(rows))
        ends_evenly = len(rows) > 1 and len(rows[-1]) == len(rows[-2]) > 1
        is_table = share > 0.5 or len(rows[0]) > 1 or ends_evenly
        return share * is_table, not any('"' in cell for row in rows for cell in row)

    scores = {separator: regularity(separator) for separator in _SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator])
    return best if scores[best][0] else _NO_SEPARATOR


def _value(cell: str) -> str:
    kept = cell.startswith("=") and _KEPT_AS_TEXT.fullmatch(cell)
    return " ".join((kept[1] if kept else cell).split())
