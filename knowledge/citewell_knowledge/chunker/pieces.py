"""Pieces: the paragraphs, sentences and rows that chunks are filled with."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from citewell_knowledge.document import Block, BlockKind, Box
from citewell_knowledge.embedders.base import TokenWindow

_COUNT_BATCH = 2000  # A tokenizer holds far more memory per text than the text itself.
_CHARACTERS_PER_TOKEN = 5  # In English prose: spares counting a block that is sure to be split.
_LONGEST_COUNTED = 20_000  # Longer texts are cut before they are counted.

# Where a text may be cut, best first. Each match ends a piece.
_BREAKS = (
    re.compile(r"(?<=[^\W\d]{2}|\w[\d)%])[.!?][\"'”’)]*\s+|[。！？।؟]+[」』”]?\s*| \| "),
    re.compile(r"\n+"),
    re.compile(r"[,;:.]\s+|[，、；：]"),
    re.compile(r"\s+"),
)
# Dot leaders and rules, where every character would cost a token.
_FILLER = re.compile(r"([._\-=·…*─])(?: ?\1){5,}")


@dataclass(frozen=True, slots=True)
class Room:
    """The space that is left in a chunk."""

    window: TokenWindow
    tokens: int
    characters: int

    def count(self, texts: Sequence[str]) -> list[int]:
        """The tokens in each text; a huge one is only reported as too many."""
        counts: list[int] = []
        longest = max(self.characters, _LONGEST_COUNTED)
        for start in range(0, len(texts), _COUNT_BATCH):
            batch = texts[start : start + _COUNT_BATCH]
            found = self.window.count([text if len(text) <= longest else "" for text in batch])
            counts += (
                n if len(t) <= longest else len(t) for t, n in zip(batch, found, strict=True)
            )
        return counts

    def holds(self, text: str, tokens: int) -> bool:
        return tokens <= self.tokens and len(text) <= self.characters

    def less(self, tokens: int, characters: int) -> "Room":
        return replace(self, tokens=self.tokens - tokens, characters=self.characters - characters)

    def share(self, parts: int) -> "Room":
        return replace(self, tokens=self.tokens // parts, characters=self.characters // parts)


@dataclass(frozen=True, slots=True)
class Lead:
    """Lines that a piece needs above it in whatever chunk it lands: a table's header."""

    text: str = ""
    tokens: int = 0


NO_LEAD = Lead()


@dataclass(slots=True)
class Piece:
    text: str
    tokens: int
    boxes: tuple[Box, ...] = ()
    row: int | None = None
    lead: Lead = NO_LEAD
    continues: bool = False  # It follows the piece before it without a line break.


def compact(text: str) -> str:
    return _FILLER.sub(r"\1\1\1", text).strip()


def text_pieces(blocks: Sequence[Block], room: Room) -> Iterator[list[Piece]]:
    """The pieces of each block. Short blocks stay whole, and long ones can fill a chunk up."""
    texts = [b.text.strip("\n") if b.kind is BlockKind.CODE else compact(b.text) for b in blocks]
    half = room.share(2)
    longest = half.tokens * _CHARACTERS_PER_TOKEN
    counts = room.count([text if len(text) <= longest else "" for text in texts])
    for block, text, tokens in zip(blocks, texts, counts, strict=True):
        whole = Piece(text, tokens, block.boxes, block.row)
        yield [whole] if len(text) <= longest and half.holds(text, tokens) else split(whole, room)


def split(piece: Piece, room: Room) -> list[Piece]:
    """Its sentences, and smaller parts of those that the room does not hold."""
    return [
        Piece(text, tokens, piece.boxes, piece.row, piece.lead, continues=index > 0)
        for index, (text, tokens) in enumerate(_cut(piece.text, room, _BREAKS))
    ]


def _cut(text: str, room: Room, breaks: Sequence[re.Pattern[str]]) -> Iterator[tuple[str, int]]:
    if breaks:
        ends = [match.end() for match in breaks[0].finditer(text)]
    else:
        step = max(1, min(len(text) // 2, room.characters))
        ends = list(range(step, len(text), step))
    parts = [text[a:b] for a, b in zip([0, *ends], [*ends, len(text)], strict=True) if a < b]
    for part, tokens in zip(parts, room.count(parts), strict=True):
        if room.holds(part, tokens) or len(part) == 1:
            yield part, tokens
        else:
            yield from _cut(part, room, breaks[1:])
