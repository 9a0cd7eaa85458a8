"""Pictures in documents and slides. OCR takes seconds, so it is for those that stand for text."""

from collections.abc import Sequence

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.options import ParseJob


def text_in_pictures(pictures: Sequence[bytes], job: ParseJob, done: float = 0) -> list[Block]:
    blocks: list[Block] = []
    for data in pictures:
        from citewell_knowledge.parsers.image import read_picture

        job.report(done)
        blocks += read_picture(data, job.options)
    # Large print in a picture says nothing about the outline of the document around it.
    return [
        Block(BlockKind.PARAGRAPH, b.text) if b.kind is BlockKind.HEADING else b for b in blocks
    ]
