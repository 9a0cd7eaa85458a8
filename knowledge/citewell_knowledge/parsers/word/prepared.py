"""What each format's preparation hands over."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.decoding import one_line


class Prepared(NamedTuple):
    data: bytes | None  # The file for anydoc to read, if it can read any of it.
    extra: Sequence[Block] = ()  # What it would leave out.


def comment_text(text: str, author: str = "") -> str:
    return one_line(f"Comment by {author}: {text}" if author else f"Comment: {text}")


def margins(texts: Iterable[str]) -> list[Block]:
    return [Block(BlockKind.MARGIN, text) for text in dict.fromkeys(texts) if text]
