"""A slide, whatever format it came from."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.decoding import one_line


@dataclass(slots=True)
class Slide:
    title: str = ""
    body: list[Block] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    pictures: list[bytes] = field(default_factory=list)

    def blocks(self, number: int) -> Iterator[Block]:
        labelled = (("Notes", " ".join(self.notes)), *(("Comment", text) for text in self.comments))
        content = [block for block in self.body if block.text or block.table] + [
            Block(BlockKind.PARAGRAPH, one_line(f"{label}: {text}"))
            for label, text in labelled
            if text.strip()
        ]
        if self.title or any(block.kind is not BlockKind.MARGIN for block in content):
            # Every slide needs a heading, or it would fall under the one before it.
            yield Block(BlockKind.HEADING, self.title or f"Slide {number}", 1, page=number)
        yield from (replace(block, page=number) for block in content)
