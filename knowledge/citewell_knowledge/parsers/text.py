"""Plain text: paragraphs are set apart by empty lines."""

import re

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.parsers.decoding import decode
from citewell_knowledge.parsers.options import ParseJob

_EMPTY_LINES = re.compile(r"\n{2,}")


def parse(job: ParseJob) -> Document:
    return Document(tuple(paragraphs(decode(job.path.read_bytes()))))


def paragraphs(text: str) -> list[Block]:
    trimmed = "\n".join(line.rstrip() for line in text.split("\n"))
    parts = (part.strip() for part in _EMPTY_LINES.split(trimmed))
    return [Block(BlockKind.PARAGRAPH, part) for part in parts if part]
