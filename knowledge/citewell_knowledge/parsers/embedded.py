"""Files and pictures inside another file."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell_knowledge import parsers
from citewell_knowledge.document import Block, BlockKind, Document, Row, Table
from citewell_knowledge.parsers.options import ParseOptions, Progress


def parse_embedded(content: bytes, name: str, options: ParseOptions, report: Progress) -> Document:
    with TemporaryDirectory() as folder:
        path = Path(folder, "embedded")
        path.write_bytes(content)
        return parsers.parse(path, name, options, report)


def unplaced(block: Block, levels_down: int = 0) -> Block:
    """The block as part of the outer file, where a citation cannot open its page."""

    def rows(placed: tuple[Row, ...]) -> tuple[Row, ...]:
        return tuple(replace(row, page=None, boxes=()) for row in placed)

    table = block.table and Table(rows(block.table.header), rows(block.table.rows))
    level = block.level + levels_down * (block.kind is BlockKind.HEADING)
    return replace(block, level=level, page=None, boxes=(), table=table)
