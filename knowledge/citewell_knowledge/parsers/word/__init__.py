"""Word, OpenDocument text, RTF and EPUB: anydoc reads the body, and we add what it leaves out."""

import anydoc

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers import extension_of
from citewell_knowledge.parsers.limits import SPLIT_IT
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.word.asides import Aside, docx_asides, odt_asides
from citewell_knowledge.parsers.word.binary import BinaryDocument
from citewell_knowledge.parsers.word.body import body_blocks

_ANCHOR_LETTERS = 60


def parse(job: ParseJob) -> Document:
    data = job.path.read_bytes()
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(
        extension_of(job.filename)
    )
    binary = BinaryDocument(data) if kind == "doc" else None
    if binary and binary.predates_word_97:
        return Document(tuple(binary.old_text()))
    try:
        parsed = anydoc.to_document(data, kind)
    except anydoc.ResourceLimitError as error:
        raise UnreadableDocument(
            f"The document is too large or too deeply nested. {SPLIT_IT}"
        ) from error
    blocks = body_blocks(parsed) or _scanned_text(parsed, job)
    read_asides = {"docx": docx_asides, "odt": odt_asides}.get(kind or "")
    asides = binary.asides() if binary else read_asides(job.path) if read_asides else ()
    return Document(tuple(_with_asides(blocks, list(asides))))


def _scanned_text(parsed: anydoc.Document, job: ParseJob) -> list[Block]:
    """Pictures are read only when they are all there is, since OCR takes seconds for each."""
    from citewell_knowledge.parsers.image import read_picture

    blocks = []
    for index, asset in enumerate(parsed.assets):
        job.report(index / len(parsed.assets))
        blocks += read_picture(asset.data, job.options)
    return blocks


def _with_asides(blocks: list[Block], asides: list[Aside]) -> list[Block]:
    """Puts each aside after the paragraph that it is attached to, and the others at the end."""
    waiting: dict[str, list[Block]] = {}
    for aside in asides:
        waiting.setdefault(_ending(aside.anchor), []).append(aside.block)
    loose = waiting.pop("", [])
    placed = []
    for block in blocks:
        placed.append(block)
        if waiting:
            text = block.text.partition(" ")[2] if block.kind is BlockKind.LIST_ITEM else block.text
            placed += waiting.pop(_ending(text), [])
    loose = [block for rest in waiting.values() for block in rest] + loose
    has_sections = any(block.kind is BlockKind.HEADING for block in blocks)
    if has_sections and any(block.kind is not BlockKind.MARGIN for block in loose):
        placed.append(Block(BlockKind.HEADING, "Notes", 1))  # They are not the last section's.
    return placed + loose


def _ending(text: str) -> str:
    return "".join(filter(str.isalpha, text))[-_ANCHOR_LETTERS:]
