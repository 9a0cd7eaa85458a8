"""Writes tables so that a spreadsheet program takes their text for text, never for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence

Table = Iterable[Sequence[object]]

# Programs skip leading blanks, and some read the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# What XML cannot hold, and an underscore that would read as such an escape (ECMA-376, ST_Xstring).
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CELL_CHARACTERS = 32_767  # Excel's limit.
_CUT = "… [cut: the CSV export has all of it]"


def to_csv(table: Table) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in table)
    return text.getvalue().encode("utf-8-sig")


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_xlsx(sheets: Mapping[str, Table]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(escaped) > _CELL_CHARACTERS:
            escaped = escaped[: _CELL_CHARACTERS - len(_CUT)] + _CUT
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"
        return text

    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "A2"
        for column in "ABCDEFGHIJKLMN":
            sheet.column_dimensions[column].width = 20
        for row in table:
            sheet.append([*map(cell, row)])
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()
