"""Text in the shapes, charts and diagrams that Word, PowerPoint and Excel share."""

from collections.abc import Iterator

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import Element, paragraph_text
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.sheets.number_formats import display
from citewell_knowledge.parsers.tables import Cell, table_block


def drawing_paragraphs(root: Element) -> Iterator[str]:
    """Each paragraph once, though a file may repeat it in a fallback for older programs."""
    for paragraph in root.iter("{*}p"):
        is_fallback = next(paragraph.iterancestors("{*}Fallback"), None) is not None
        if not is_fallback and (text := one_line(paragraph_text(paragraph))):
            yield text


def drawing_blocks(root: Element) -> list[Block]:
    return [Block(BlockKind.PARAGRAPH, text) for text in drawing_paragraphs(root)]


def chart_block(chart: Element) -> Block:
    """The chart's titles over the values that it was last drawn with, a column per series."""
    categories: dict[int, str] = {}
    columns: list[tuple[str, dict[int, str]]] = []
    for series in chart.iter("{*}ser"):
        categories |= _points(series, "cat") | _points(series, "xVal")
        name = series.findtext("{*}tx//{*}v") or ""
        columns.append((one_line(name), _points(series, "val") | _points(series, "yVal")))
    indexes = sorted({index for _, values in columns for index in values})
    rows = [
        ["", *(name for name, _ in columns)],
        *([categories.get(i, ""), *(values.get(i, "") for _, values in columns)] for i in indexes),
    ]
    caption = ", ".join(drawing_paragraphs(chart))
    return table_block([[*map(Cell, row)] for row in rows], 1, caption)


def _points(series: Element, axis: str) -> dict[int, str]:
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode") or "General"
    numeric = series.find(f"{{*}}{axis}/{{*}}numRef") is not None
    points: dict[int, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        value = point.findtext("{*}v") or ""
        index = int(point.get("idx", "0"))
        # Categories in several levels repeat an index, innermost first.
        points[index] = one_line(
            f"{display(value, code) if numeric else value} {points.get(index, '')}"
        )
    return points
