"""Turns anydoc's tree into blocks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import anydoc

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.decoding import clean
from citewell_knowledge.parsers.marks import Run, marked
from citewell_knowledge.parsers.numbering import BULLET, list_marker
from citewell_knowledge.parsers.tables import Cell, flat_text, table_block

_STYLES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def body_blocks(document: anydoc.Document) -> list[Block]:
    return list(_Reader(document.notes).read(document.blocks))


class _Reader:
    def __init__(self, notes: list[anydoc.Note]) -> None:
        self._unread = {note.id: note for note in notes}
        self._numbers: dict[str, int] = {}
        self._cited: list[str] = []

    def read(self, blocks: list[anydoc.Block]) -> Iterator[Block]:
        """A footnote follows the text that cites it, so that both land in one chunk."""
        for block in blocks:
            yield from self._blocks([block], 0)
            yield from self._cited_notes()
        self._cited += self._unread
        yield from self._cited_notes()

    def _cited_notes(self) -> Iterator[Block]:
        while self._cited:
            note = self._unread.pop(self._cited.pop(0), None)
            if note and (text := flat_text(self._blocks(note.blocks, 0))):
                yield Block(BlockKind.PARAGRAPH, f"{self._mark(note.id)} {text}")

    def _mark(self, note_id: str) -> str:
        return f"[{self._numbers.setdefault(note_id, len(self._numbers) + 1)}]"

    def _blocks(self, blocks: Iterable[anydoc.Block], depth: int) -> Iterator[Block]:
        for block in blocks:
            if (items := block.list) is not None:
                yield from self._list(items, depth)
            elif (table := block.table) is not None:
                yield from self._table(table, depth)
            elif (quoted := block.blocks) is not None:
                yield from self._blocks(quoted, depth)
            elif text := clean(block.text or marked(self._runs(block.content or []))).strip():
                kinds = {"heading": BlockKind.HEADING, "code_block": BlockKind.CODE}
                yield Block(kinds.get(block.kind, BlockKind.PARAGRAPH), text, block.level or 0)

    def _runs(self, inlines: Iterable[anydoc.Inline]) -> Iterator[Run]:
        for inline in inlines:
            kind = inline.kind
            if kind == "note_ref" and inline.note_id:
                self._cited.append(inline.note_id)
                yield Run(self._mark(inline.note_id))
            elif kind == "line_break":
                yield Run("\n")
            elif kind == "checkbox":
                yield Run("☒ " if inline.checked else "☐ ")
            elif not (text := inline.text):
                yield from self._runs(inline.content or [])
            elif style := inline.style:
                yield Run(text, raised=style.italic, struck=style.strike)  # See `raised`.
            else:
                yield Run(text)

    def _list(self, items: anydoc.List, depth: int) -> Iterator[Block]:
        for number, item in enumerate(items.items, items.start):
            counted = list_marker(number, _STYLES.get(items.marker, "1"))
            marker = BULLET if items.marker == "bullet" else item.marker_label or counted
            blocks = list(self._blocks(item.blocks, depth + 1))
            if blocks and blocks[0].kind is BlockKind.PARAGRAPH:
                blocks[0] = Block(BlockKind.LIST_ITEM, f"{marker} {blocks[0].text}", depth)
            elif blocks and blocks[0].kind is BlockKind.HEADING and marker != BULLET:
                blocks[0] = replace(blocks[0], text=f"{marker} {blocks[0].text}")
            yield from blocks

    def _table(self, table: anydoc.Table, depth: int) -> Iterator[Block]:
        rows = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout" or max(map(len, rows), default=0) < 2:
            yield from self._blocks((b for row in rows for cell in row for b in cell.blocks), depth)
            return
        grid = [
            [Cell(flat_text(self._blocks(c.blocks, 0)), c.col_span, c.row_span) for c in row]
            for row in rows
        ]
        # One header row may be anydoc's own guess, which overlooks stacked headers.
        block = table_block(grid, table.header_rows if table.header_rows > 1 else 0)
        if block.table is not None:
            yield block
