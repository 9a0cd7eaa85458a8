"""The result of Azure's layout analysis as blocks."""

from bisect import bisect
from collections.abc import Iterable

from azure.ai.documentintelligence.models import (
    AnalyzeResult,
    BoundingRegion,
    DocumentParagraph,
    DocumentTable,
    DocumentTableCell,
)

from citewell_knowledge.document import Block, BlockKind, Box, Row, Table
from citewell_knowledge.parsers.layout.continuation import join_tables
from citewell_knowledge.parsers.layout.model import Frame, Rect, union
from citewell_knowledge.parsers.layout.patterns import LIST_MARKER

_KINDS = {
    "title": BlockKind.HEADING,
    "sectionHeading": BlockKind.HEADING,
    "pageHeader": BlockKind.MARGIN,
    "pageFooter": BlockKind.MARGIN,
    "pageNumber": BlockKind.MARGIN,
}

_Pages = dict[int, Frame]


def read_blocks(result: AnalyzeResult) -> tuple[Block, ...]:
    pages = {
        page.page_number: Frame(page.page_number, page.width or 1, page.height or 1)
        for page in result.pages
    }
    tables = [table for table in result.tables or () if table.spans]
    placed = [(table.spans[0].offset, _table(table, pages)) for table in tables]
    # The text of every cell comes again as a paragraph.
    spans = sorted(
        (span.offset, span.offset + span.length) for table in tables for span in table.spans
    )
    depths = _section_depths(result)
    for index, paragraph in enumerate(result.paragraphs or ()):
        offset = paragraph.spans[0].offset
        before = bisect(spans, offset, key=lambda span: span[0])
        if not before or offset >= spans[before - 1][1]:
            depth = depths.get(f"/paragraphs/{index}", 1)
            placed.append((offset, _paragraph(paragraph, depth, pages)))
    return tuple(join_tables(block for _, block in sorted(placed, key=lambda pair: pair[0])))


def _section_depths(result: AnalyzeResult) -> dict[str, int]:
    """For each element, how many of the sections around it have a heading."""
    sections = {
        f"/sections/{index}": section.elements or []
        for index, section in enumerate(result.sections or ())
    }
    headings = {
        f"/paragraphs/{index}"
        for index, paragraph in enumerate(result.paragraphs or ())
        if _KINDS.get(paragraph.role or "") is BlockKind.HEADING
    }
    nested = {element for elements in sections.values() for element in elements}
    waiting = [(pointer, 0) for pointer in sections if pointer not in nested]
    depths = {}
    while waiting:
        pointer, depth = waiting.pop()
        depths[pointer] = depth
        elements = sections.pop(pointer, [])
        depth += not headings.isdisjoint(elements)
        waiting += [(element, depth) for element in elements]
    return depths


def _paragraph(paragraph: DocumentParagraph, depth: int, pages: _Pages) -> Block:
    text = _plain(paragraph.content)
    plain = BlockKind.LIST_ITEM if LIST_MARKER.match(text) else BlockKind.PARAGRAPH
    kind = _KINDS.get(paragraph.role or "", plain)
    boxes = _boxes(paragraph.bounding_regions or (), pages)
    return Block(kind, text, depth if kind is BlockKind.HEADING else 0, _page(boxes), boxes)


def _table(table: DocumentTable, pages: _Pages) -> Block:
    texts = [[""] * table.column_count for _ in range(table.row_count)]
    members: list[list[DocumentTableCell]] = [[] for _ in texts]
    for cell in table.cells:
        width = (cell.column_span or 1) if cell.kind == "columnHeader" else 1
        for row in range(cell.row_index, cell.row_index + (cell.row_span or 1)):
            texts[row][cell.column_index : cell.column_index + width] = [
                _plain(cell.content)
            ] * width
        members[cell.row_index].append(cell)
    rows = []
    for cells, own in zip(texts, members, strict=True):
        boxes = _boxes((region for cell in own for region in cell.bounding_regions or ()), pages)
        rows.append(Row(tuple(cells), _page(boxes), boxes))
    depth = next(
        (
            index
            for index, own in enumerate(members)
            if all(cell.kind != "columnHeader" for cell in own)
        ),
        0,
    )
    boxes = _boxes(table.bounding_regions or (), pages)
    found = Table(tuple(rows[:depth]), tuple(rows[depth:]))
    return Block(BlockKind.TABLE, page=_page(boxes), boxes=boxes, table=found)


def _plain(content: str) -> str:
    return " ".join(content.replace(":unselected:", "☐").replace(":selected:", "☒").split())


def _boxes(regions: Iterable[BoundingRegion], pages: _Pages) -> tuple[Box, ...]:
    """One box for each page."""
    areas: dict[int, list[Rect]] = {}
    for region in regions:
        xs, ys = region.polygon[::2], region.polygon[1::2]
        areas.setdefault(region.page_number, []).append(Rect(min(xs), min(ys), max(xs), max(ys)))
    return tuple(pages[page].box(union(*found)) for page, found in areas.items())


def _page(boxes: tuple[Box, ...]) -> int | None:
    return boxes[0].page if boxes else None
