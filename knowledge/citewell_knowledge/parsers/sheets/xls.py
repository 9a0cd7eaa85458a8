"""The two formats that are named xls: Excel 97-2003's binary one, and its XML."""

import io
from collections.abc import Iterator
from pathlib import Path

import xlrd

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import Element, attribute, parse_xml
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.marks import marked, split_runs, strike
from citewell_knowledge.parsers.sheets.date_formats import serial_of
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid, Merge
from citewell_knowledge.parsers.sheets.number_formats import display
from citewell_knowledge.parsers.sheets.xlsx import BUILT_IN_CODES

_REGIONAL_DATES = (14, 22)
_NAMED_CODES = {"Percent": "0.00%", "Fixed": "0.00", "Standard": "#,##0.00"}


def read_xls(path: Path, budget: CellBudget) -> Iterator[Grid]:
    with xlrd.open_workbook(
        file_contents=path.read_bytes(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    ) as book:
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            grid = Grid(sheet.name, budget, hidden=bool(sheet.visibility))
            for row in range(0 if grid.hidden else sheet.nrows):
                cells = sheet.row(row)
                fonts = (book.xf_list[c.xf_index].font_index for c in cells if c.value != "")
                bold = all(book.font_list[font].weight >= 700 for font in fonts)
                runs = sheet.rich_text_runlist_map
                shown = (_marked(c, runs.get((row, i), []), book) for i, c in enumerate(cells))
                grid.add(row + 1, enumerate(shown), bold)
            for top, bottom, left, right in sheet.merged_cells:
                grid.merges.append(Merge(top + 1, bottom, left, right - 1))
            for (row, column), note in sheet.cell_note_map.items():
                text = one_line(f"Comment on {xlrd.cellname(row, column)}: {note.text}")
                grid.notes.append(Block(BlockKind.PARAGRAPH, text, row=row + 1))
            book.unload_sheet(index)
            yield grid


def _marked(cell: xlrd.sheet.Cell, runs: list[tuple[int, int]], book: xlrd.Book) -> str:
    """`runs` are where the font changes within the cell, and to which."""
    own = book.xf_list[cell.xf_index].font_index
    if not runs:
        return strike(_shown(cell, book), bool(book.font_list[own].struck_out))
    fonts = ((start, book.font_list[index]) for start, index in [(0, own), *runs])
    changes = [(start, font.escapement == 1, bool(font.struck_out)) for start, font in fonts]
    return one_line(marked(split_runs(cell.value, changes)))


def _shown(cell: xlrd.sheet.Cell, book: xlrd.Book) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        key = book.xf_list[cell.xf_index].format_key
        own = (
            key not in _REGIONAL_DATES
            and key in book.format_map
            and book.format_map[key].format_str
        )
        return display(cell.value, own or BUILT_IN_CODES.get(key, "General"), bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, ""))
    return one_line(cell.value)


def read_spreadsheet_xml(path: Path, budget: CellBudget) -> Iterator[Grid]:
    workbook = parse_xml(path.read_bytes().lstrip())
    codes = {
        attribute(style, "ID"): attribute(style.find("{*}NumberFormat"), "Format")
        for style in workbook.iter("{*}Style")
    }
    for sheet in workbook.iter("{*}Worksheet"):
        visibility = sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""
        grid = Grid(attribute(sheet, "Name"), budget, hidden="Hidden" in visibility)
        number = 0
        for row in sheet.iterfind("{*}Table/{*}Row"):
            number = int(attribute(row, "Index") or number + 1)
            cells, column = [], 0
            for cell in row.iterfind("{*}Cell"):
                column = int(attribute(cell, "Index") or column + 1) - 1
                cells.append((column, _shown_xml(cell, codes.get(attribute(cell, "StyleID"), ""))))
                down, across = (
                    int(attribute(cell, f"Merge{way}", "0")) for way in ("Down", "Across")
                )
                if down or across:
                    grid.merges.append(Merge(number, number + down, column, column + across))
                column += across + 1
            grid.add(number, cells)
        yield grid


def _shown_xml(cell: Element, code: str) -> str:
    data = cell.find("{*}Data")
    text = "" if data is None else one_line("".join(data.itertext()))
    if code in _NAMED_CODES or code.istitle():  # Other names, such as "Short Date", are regional.
        code = _NAMED_CODES.get(code, "")
    if attribute(data, "Type") == "DateTime":
        return display(serial_of(text), code) if code else text.partition("T00:00:00")[0]
    return display(text, code or "General") if attribute(data, "Type") == "Number" else text
