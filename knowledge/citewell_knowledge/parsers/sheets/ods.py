"""Streams the sheets of an OpenDocument workbook, which stores each cell's text as displayed."""

from collections.abc import Iterator

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import Container, Element, attribute, name_of
from citewell_knowledge.parsers.open_document import Styles
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid, Merge

_MOST_COLUMNS = 16_384


def read_ods(container: Container, budget: CellBudget) -> Iterator[Grid]:
    hidden: set[str] = set()
    bold: set[str] = set()
    styles = Styles(container)
    columns: list[str] = []  # For each, the style of the cells that name none.
    grid, number = Grid(None, budget), 1
    wanted = ("style", "shapes", "table-column", "table-row", "table")
    for element in container.elements("content.xml", *wanted):
        name = name_of(element)
        if name == "style":
            styles.add(element)
            if attribute(element.find("{*}table-properties"), "display") == "false":
                hidden.add(attribute(element, "name"))
            if attribute(element.find("{*}text-properties"), "font-weight") == "bold":
                bold.add(attribute(element, "name"))
        elif name == "shapes":
            grid.notes += _note(element, styles)
        elif name == "table-column":
            repeats = min(int(attribute(element, "number-columns-repeated", "1")), _MOST_COLUMNS)
            columns += [attribute(element, "default-cell-style-name")] * repeats
            del columns[_MOST_COLUMNS:]
        elif name == "table-row":
            repeats = int(attribute(element, "number-rows-repeated", "1"))
            cells, used = _cells(element, grid, number, styles, columns)
            for offset in range(repeats if cells else 0):
                grid.add(number + offset, cells, used <= bold)
            number += repeats
        else:
            grid.name = attribute(element, "name")
            grid.hidden = attribute(element, "style-name") in hidden
            yield grid
            grid, number, columns = Grid(None, budget), 1, []


def _cells(
    row: Element, grid: Grid, number: int, styles: Styles, columns: list[str]
) -> tuple[list[tuple[int, str]], set[str]]:
    """The row's (column, text) pairs, and the styles that they have."""
    cells: list[tuple[int, str]] = []
    used: set[str] = set()
    column = 0
    for cell in row:
        end = min(column + int(attribute(cell, "number-columns-repeated", "1")), _MOST_COLUMNS)
        style = attribute(cell, "style-name") or "".join(columns[column : column + 1])
        if text := _shown(cell, styles, style):
            cells += ((index, text) for index in range(column, end))
            used.add(style)
            down, across = (
                int(attribute(cell, f"number-{way}-spanned", "1")) - 1
                for way in ("rows", "columns")
            )
            if down or across:
                grid.merges.append(Merge(number, number + down, column, column + across))
        for child in cell:
            if name_of(child) != "p":
                grid.notes += _note(child, styles, number)
        column = end
    return cells, used


def _shown(cell: Element, styles: Styles, style: str) -> str:
    text = styles.text(*cell.iterchildren("{*}p"), style=style)
    return text or attribute(cell, "value") or attribute(cell, "date-value")


def _note(element: Element, styles: Styles, row: int | None = None) -> list[Block]:
    text = styles.text(element)
    prefix = "Comment: " if name_of(element) == "annotation" else ""
    return [Block(BlockKind.PARAGRAPH, prefix + text, row=row)] if text else []
