"""Streams the sheets of an OpenDocument workbook, which stores each cell's text as displayed."""

from collections.abc import Iterator

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import (
    Container,
    Element,
    attribute,
    name_of,
    open_document_text,
)
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.sheets.grid import CellBudget, Grid, Merge

_MOST_COLUMNS = 16_384


def read_ods(container: Container, budget: CellBudget) -> Iterator[Grid]:
    hidden: set[str] = set()
    bold: set[str] = set()
    grid, number = Grid(None, budget), 1
    for element in container.elements("content.xml", "style", "shapes", "table-row", "table"):
        name = name_of(element)
        if name == "style":
            if attribute(element.find("{*}table-properties"), "display") == "false":
                hidden.add(attribute(element, "name"))
            if attribute(element.find("{*}text-properties"), "font-weight") == "bold":
                bold.add(attribute(element, "name"))
        elif name == "shapes":
            grid.notes += _note(element)
        elif name == "table-row":
            repeats = int(attribute(element, "number-rows-repeated", "1"))
            cells, styles = _cells(element, grid, number)
            for offset in range(repeats if cells else 0):
                grid.add(number + offset, cells, styles <= bold)
            number += repeats
        else:
            grid.name = attribute(element, "name")
            grid.hidden = attribute(element, "style-name") in hidden
            yield grid
            grid, number = Grid(None, budget), 1


def _cells(row: Element, grid: Grid, number: int) -> tuple[list[tuple[int, str]], set[str]]:
    """The row's (column, text) pairs, and the styles that they have."""
    cells: list[tuple[int, str]] = []
    styles: set[str] = set()
    column = 0
    for cell in row:
        end = min(column + int(attribute(cell, "number-columns-repeated", "1")), _MOST_COLUMNS)
        if text := _shown(cell):
            cells += ((index, text) for index in range(column, end))
            styles.add(attribute(cell, "style-name"))
            down, across = (
                int(attribute(cell, f"number-{way}-spanned", "1")) - 1
                for way in ("rows", "columns")
            )
            if down or across:
                grid.merges.append(Merge(number, number + down, column, column + across))
        for child in cell:
            if name_of(child) != "p":
                grid.notes += _note(child, number)
        column = end
    return cells, styles


def _shown(cell: Element) -> str:
    text = one_line(" ".join(map(open_document_text, cell.iterchildren("{*}p"))))
    return text or attribute(cell, "value") or attribute(cell, "date-value")


def _note(element: Element, row: int | None = None) -> list[Block]:
    text = one_line(open_document_text(element))
    prefix = "Comment: " if name_of(element) == "annotation" else ""
    return [Block(BlockKind.PARAGRAPH, prefix + text, row=row)] if text else []
