"""Word, OpenDocument text, RTF and EPUB.

anydoc reads them all. A module per format first prepares the file, so that comments are kept,
tracked deletions and hidden text are not, and raised text, page headers and footers are known for
what they are.
"""

import anydoc

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.limits import SPLIT_IT
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.pictures import text_in_pictures
from citewell_knowledge.parsers.word.binary import prepare_doc
from citewell_knowledge.parsers.word.body import body_blocks
from citewell_knowledge.parsers.word.rtf import prepare_rtf
from citewell_knowledge.parsers.word.zipped import prepare_docx, prepare_epub, prepare_odt

_PREPARERS = {
    "doc": prepare_doc,
    "docx": prepare_docx,
    "odt": prepare_odt,
    "rtf": prepare_rtf,
    "epub": prepare_epub,
}


def parse(job: ParseJob) -> Document:
    original = job.path.read_bytes()
    kind = anydoc.format_from_bytes(original)
    if kind not in _PREPARERS:
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    data, extra = _PREPARERS[kind](original)
    blocks = _read(data, kind, job) if data else []
    has_sections = any(block.kind is BlockKind.HEADING for block in blocks)
    if has_sections and any(block.kind is not BlockKind.MARGIN for block in extra):
        # Their place in the text is unknown, and they must not pass for the last section's.
        blocks.append(Block(BlockKind.HEADING, "Text boxes and comments", 1))
    return Document((*blocks, *extra))


def _read(data: bytes, kind: anydoc.Format, job: ParseJob) -> list[Block]:
    try:
        parsed = anydoc.to_document(data, kind)
    except anydoc.ResourceLimitError as error:
        message = f"The document is too large or too deeply nested. {SPLIT_IT}"
        raise UnreadableDocument(message) from error
    return body_blocks(parsed) or text_in_pictures([asset.data for asset in parsed.assets], job)
