"""Writes a document as Markdown, for people to check what was read."""

import re

from citewell_knowledge.document import Block, BlockKind, Document, Table

_DEEPEST_HEADING = 6
_FALSE_MARKUP = re.compile(r"^(?=#{1,6}\s|```|~~~)", re.MULTILINE)


def to_markdown(document: Document, keep_margins: bool = False) -> str:
    parts: list[str] = []
    previous = None
    for block in document.blocks:
        if block.kind is BlockKind.MARGIN and not keep_margins:
            continue
        if text := _block(block):
            same_list = block.kind is previous is BlockKind.LIST_ITEM
            parts += ["\n" if same_list else "\n\n", text]
            previous = block.kind
    return "".join(parts[1:]) + "\n"


def _block(block: Block) -> str:
    if block.kind is BlockKind.HEADING:
        return f"{'#' * min(max(block.level, 1), _DEEPEST_HEADING)} {' '.join(block.text.split())}"
    if block.kind is BlockKind.CODE:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text}\n{fence}"
    text = _FALSE_MARKUP.sub(r"\\", block.text)
    if block.table is not None:
        return "\n\n".join(filter(None, (text, _table(block.table))))
    return "  " * block.level + text if block.kind is BlockKind.LIST_ITEM else text


def _table(table: Table) -> str:
    """A pipe table has exactly one header line, so the first row of any kind takes that place."""
    rows = [row.cells for row in (*table.header, *table.rows)]
    width = max(map(len, rows), default=0)
    if not width:
        return ""
    first, *rest = ((*cells, *[""] * (width - len(cells))) for cells in rows)
    return "\n".join(map(_row, (first, ("---",) * width, *rest)))


def _row(cells: tuple[str, ...]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"
