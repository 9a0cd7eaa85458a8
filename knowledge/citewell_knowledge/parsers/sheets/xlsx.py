"""Streams the sheets of an xlsx or xlsm file.

openpyxl's streaming mode hides merged cells, comments and text boxes, and its loader refuses
ISO Strict files and unusual styles, so it supplies only the format's tables and cell addresses.
"""

from collections.abc import Iterator
from typing import NamedTuple

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple
from openpyxl.utils.escape import unescape

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import (
    Container,
    Element,
    attribute,
    is_on,
    name_of,
    paragraph_text,
)
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.drawings import drawing_blocks
from citewell_knowledge.parsers.marks import strike
from citewell_knowledge.parsers.sheets.date_formats import serial_of
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid, Merge
from citewell_knowledge.parsers.sheets.number_formats import display

_EAST_ASIAN_DATES = dict.fromkeys((*range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")
_ACCOUNTING = {44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)'}
BUILT_IN_CODES = {**BUILTIN_FORMATS, **_EAST_ASIAN_DATES, **_ACCOUNTING}


class _Style(NamedTuple):
    code: str = "General"
    bold: bool = False
    struck: bool = False


_PLAIN = _Style()


def read_xlsx(container: Container, budget: CellBudget) -> Iterator[Grid]:
    part = container.main_part()
    workbook, relations = container.xml(part), container.relations(part)
    reader = _SheetReader(container, part, workbook)
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        grid = Grid(sheet.get("name"), budget, hidden=sheet.get("state", "visible") != "visible")
        if not grid.hidden:
            sheet_part = relations[attribute(sheet, "id")].part
            reader.fill(grid, sheet_part)
            grid.notes += _notes(container, sheet_part)
        yield grid


class _SheetReader:
    def __init__(self, container: Container, part: str, workbook: Element) -> None:
        self._container = container
        self._from_1904 = attribute(workbook.find("{*}workbookPr"), "date1904") in ("1", "true")
        self._strings: list[str] = []
        self._partly_struck: dict[int, str] = {}  # Strings of several runs, in a struck-out cell.
        for strings in container.related(part, "sharedStrings"):
            for item in container.elements(strings, "si"):
                if len(item) > 1:
                    self._partly_struck[len(self._strings)] = _text(item, struck=True)
                self._strings.append(_text(item))
        self._styles = {
            str(index): style
            for styles in container.related(part, "styles")
            for index, style in enumerate(_styles(container.xml(styles)))
        }

    def fill(self, grid: Grid, part: str) -> None:
        number = 0
        for element in self._container.elements(part, "row", "mergeCell"):
            if name_of(element) == "row":
                number = int(element.get("r") or number + 1)
                self._add_row(grid, number, element)
            elif ":" in (area := element.get("ref", "")):
                (top, left), (bottom, right) = map(coordinate_to_tuple, area.split(":"))
                grid.merges.append(Merge(top, bottom, left - 1, right - 1))

    def _add_row(self, grid: Grid, number: int, row: Element) -> None:
        cells = []
        column, bold = 0, True
        for cell in row:
            address = cell.get("r")
            column = (
                column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            )
            if len(cell):
                style = self._styles.get(cell.get("s", "0"), _PLAIN)
                text = self._shown(cell, style.code, grid)
                text = self._struck_out(cell, text) if style.struck else text
                cells.append((column - 1, text))
                bold = bold and (style.bold or not text)
        grid.add(number, cells, bold)

    def _struck_out(self, cell: Element, text: str) -> str:
        """The cell's font does not reach the runs that have one of their own."""
        if cell.get("t") == "inlineStr":
            return _text(cell, struck=True)
        index = int(cell.findtext("{*}v") or -1) if cell.get("t") == "s" else -1
        return self._partly_struck.get(index) or strike(text.replace("~~", ""))

    def _shown(self, cell: Element, code: str, grid: Grid) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return _text(cell)
        last = cell[-1]
        value = last.text if str(last.tag).endswith("}v") else cell.findtext("{*}v")
        if not value:
            formula = kind != "str" and cell.findtext("{*}f")
            grid.uncalculated |= bool(formula)
            return f"={formula}" if formula else ""
        if kind == "n":
            return display(value, code, self._from_1904)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "d":
            return value if code == "General" else display(serial_of(value), code)
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        return one_line(unescape(value))


def _text(element: Element, struck: bool = False) -> str:
    return one_line(unescape(paragraph_text(element, struck)))


def _styles(sheet: Element) -> Iterator[_Style]:
    codes = BUILT_IN_CODES | {
        int(item.get("numFmtId", "0")): item.get("formatCode", "General")
        for item in sheet.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = {
        str(index): (is_on(font.find("{*}b")), is_on(font.find("{*}strike")))
        for index, font in enumerate(sheet.iterfind("{*}fonts//{*}font"))
    }
    for style in sheet.iterfind("{*}cellXfs/{*}xf"):
        code = codes.get(int(style.get("numFmtId", "0")), "General")
        yield _Style(code, *fonts.get(style.get("fontId", ""), ()))


def _notes(container: Container, sheet: str) -> Iterator[Block]:
    for drawing in container.related(sheet, "drawing"):
        # A chart's values are in the cells already, so only its titles are read.
        for part in (drawing, *container.related(drawing, "chart", "diagramData")):
            yield from drawing_blocks(container.xml(part))
    comments: dict[str, list[str]] = {}
    for part in container.related(sheet, "threadedComment"):
        for reply in container.xml(part).iter("{*}threadedComment"):
            comments.setdefault(reply.get("ref", ""), []).append(reply.findtext("{*}text") or "")
    for part in container.related(sheet, "comments"):
        for note in container.xml(part).iter("{*}comment"):
            # Beside a thread, the note is only a notice for older versions of Excel.
            comments.setdefault(note.get("ref", ""), [_text(note)])
    for address, texts in comments.items():
        text = one_line(f"Comment on {address}: {' '.join(texts)}")
        yield Block(BlockKind.PARAGRAPH, text, row=coordinate_to_tuple(address)[0])
