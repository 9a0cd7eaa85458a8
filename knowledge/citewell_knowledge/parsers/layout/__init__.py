"""Layout analysis: positioned words, from a text layer or from OCR, into blocks.

`read_page` finds a page's tables, columns and paragraphs. `assemble` then decides what only the
whole document shows: margins, headings, code, and tables that run over pages.
"""

from collections import Counter
from collections.abc import Sequence

from citewell_knowledge.document import Block, BlockKind, Row, Table
from citewell_knowledge.parsers.layout.broken_words import Speller
from citewell_knowledge.parsers.layout.continuation import join_tables
from citewell_knowledge.parsers.layout.headings import Bookmark, mark_headings
from citewell_knowledge.parsers.layout.margins import mark_margins
from citewell_knowledge.parsers.layout.model import Part, Style
from citewell_knowledge.parsers.layout.page import read_page

__all__ = ["Bookmark", "assemble", "read_page"]


def assemble(
    parts: list[Part], page_count: int, outline: Sequence[Bookmark] = ()
) -> tuple[Block, ...]:
    if not parts:
        return ()
    body = _body_style(parts)
    for part in parts:
        if part.kind is BlockKind.CODE and body.monospaced:
            part.kind = BlockKind.PARAGRAPH  # A typewritten document.
    mark_margins(parts, page_count, body)
    mark_headings(parts, body, outline)
    speller = Speller(text for part in parts for text in _texts(part))
    return tuple(join_tables(_block(part, speller) for part in parts))


def _body_style(parts: list[Part]) -> Style:
    weights: Counter[Style] = Counter()
    for part in parts:
        # Listings and tables can outweigh the prose, so they count for less.
        prose = part.kind not in (BlockKind.CODE, BlockKind.TABLE)
        weights[part.style] += len(part.text) if prose else sum(map(len, _texts(part))) // 5
    usual, weight = weights.most_common(1)[0]
    # So can footnotes or small print, so the largest of the much-used styles is the body.
    common = [style for style in weights if weights[style] >= 0.5 * weight > 100]
    return max(common, key=lambda style: (round(style.size), weights[style]), default=usual)


def _texts(part: Part) -> list[str]:
    rows = part.table.header + part.table.rows if part.table else ()
    return [part.text, *(cell for row in rows for cell in row.cells)]


def _block(part: Part, speller: Speller) -> Block:
    text, table = "\n".join(part.lines) if part.kind is BlockKind.CODE else part.text, part.table
    if table:
        header, rows = (
            tuple(Row(tuple(map(speller.mend, row.cells)), row.page, row.boxes) for row in rows)
            for rows in (table.header, table.rows)
        )
        table = Table(header, rows)
    return Block(part.kind, speller.mend(text), part.level, part.page, tuple(part.boxes), table)
