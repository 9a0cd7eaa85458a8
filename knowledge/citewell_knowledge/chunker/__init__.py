"""Cuts a document into the passages that are embedded, indexed and cited.

Three passes: `sections` groups the blocks by heading path and page, `pieces` and `tables` turn a
group into sentences and rows that each fit, and `packing` fills chunks with them.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from citewell_knowledge.chunker.packing import pack
from citewell_knowledge.chunker.page_numbers import printed_numbers
from citewell_knowledge.chunker.pieces import Piece, Room, text_pieces
from citewell_knowledge.chunker.sections import Section, group_sections
from citewell_knowledge.chunker.tables import table_pieces
from citewell_knowledge.document import SECTION_SEPARATOR, BlockKind, Chunk, Document
from citewell_knowledge.embedders.base import TokenWindow

__all__ = ["chunk_document"]

_PATH_SHARE = 4  # The section path may take one part in this many of a chunk.


def chunk_document(
    document: Document,
    window: TokenWindow,
    max_characters: int = 2000,
    keep_margins: bool = False,
) -> list[Chunk]:
    """Chunks in reading order, each within one section and one page and within both limits."""
    room = Room(window, window.size, max_characters)
    blocks = (b for b in document.blocks if keep_margins or b.kind is not BlockKind.MARGIN)
    sections = group_sections(blocks, room.share(_PATH_SHARE))
    adds_up = _counts_add_up(window)
    printed = printed_numbers(document.blocks)
    return [
        replace(chunk, printed_pages=printed.get(chunk.page or 0, ()))
        for section in sections
        for chunk in _chunk_section(section, room, adds_up)
    ]


def _counts_add_up(window: TokenWindow) -> bool:
    """Whether the tokenizer splits at white space and charges nothing for it, as WordPiece does."""
    words = ["Totals", "rose", "4.5%,", "|", "año", "(see", "表)", "x"]
    spaced = [separator.join(words) for separator in (" ", "\n", " \n\t ")]
    counts = window.count([*spaced, *words])
    return set(counts[: len(spaced)]) == {sum(counts[len(spaced) :])}


def _cuts_words(pieces: list[Piece]) -> bool:
    return any(b.continues and not a.text[-1].isspace() for a, b in pairwise(pieces))


def _chunk_section(section: Section, room: Room, adds_up: bool) -> list[Chunk]:
    path = SECTION_SEPARATOR.join(section.path)
    if not section.blocks:
        boxes = tuple(box for heading in section.headings for box in heading.boxes)
        return [Chunk(path, section.path, section.page, boxes, section.sheet)]
    prefix = f"{path}\n" if path else ""
    left = room.less(room.count([prefix])[0], len(prefix))
    while True:
        packed = list(pack(_pieces(section, left), left))
        chunks = [_chunk(section, prefix, text, pieces) for text, pieces in packed]
        # Counting again doubles the cost, so it is done only where the pieces' sum may be short.
        unsure = [prefix + text for text, pieces in packed if not adds_up or _cuts_words(pieces)]
        excess = max(room.count(unsure), default=0) - room.tokens
        if excess <= 0 or left.tokens <= 1:
            return chunks
        left = left.less(min(max(excess, left.tokens // 20), (left.tokens + 1) // 2), 0)


def _pieces(section: Section, room: Room) -> Iterator[Piece]:
    texts = [block for block in section.blocks if block.table is None]
    pieces_by_text = text_pieces(texts, room)
    for block in section.blocks:
        if block.table is None:
            yield from next(pieces_by_text)
        else:
            yield from table_pieces(block, block.table, room)


def _chunk(section: Section, prefix: str, text: str, pieces: list[Piece]) -> Chunk:
    numbers = [piece.row for piece in pieces if piece.row is not None]
    return Chunk(
        text=prefix + text,
        section=section.path,
        page=section.page,
        boxes=tuple(dict.fromkeys(box for piece in pieces for box in piece.boxes)),
        sheet=section.sheet,
        rows=(min(numbers), max(numbers)) if numbers else None,
    )
