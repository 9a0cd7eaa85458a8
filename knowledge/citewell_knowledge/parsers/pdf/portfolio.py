"""PDF portfolios, whose own page is only a cover and whose content is the files they carry."""

from dataclasses import replace
from typing import BinaryIO

from pypdf import PdfReader
from pypdf.errors import PyPdfError
from pypdf.generic import EmbeddedFile

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.embedded import parse_embedded, unplaced
from citewell_knowledge.parsers.limits import check_unpacked
from citewell_knowledge.parsers.options import ParseJob


def _carried_files(file: BinaryIO) -> list[EmbeddedFile]:
    """None for an ordinary PDF with attachments, such as an invoice and its XML."""
    try:
        reader = PdfReader(file)
        return list(reader.attachment_list) if "/Collection" in reader.root_object else []
    except PyPdfError:
        return []  # PDFium, which forgives more, has read the pages.


def with_carried_files(cover: Document, job: ParseJob) -> Document:
    with job.path.open("rb") as file:
        files = _carried_files(file)
        blocks, warnings = list(cover.blocks), list(cover.warnings)
        limits, unpacked = job.options.limits, 0
        # Each file gets a share of the limit, so portfolios within portfolios cannot multiply it.
        share = replace(limits, unpacked_bytes=limits.unpacked_bytes // 2 // max(len(files), 1))
        for index, carried in enumerate(files):
            name, content = carried.alternative_name or carried.name, carried.content
            check_unpacked(unpacked := unpacked + len(content), limits)

            def report(fraction: float, done: int = index) -> None:
                job.report((done + fraction) / len(files))

            try:
                inner = parse_embedded(content, name, replace(job.options, limits=share), report)
            except UnreadableDocument as refusal:
                warnings.append(f"{name}: {refusal}")
                continue
            blocks += [
                Block(BlockKind.HEADING, name, 1),
                *(unplaced(block, 1) for block in inner.blocks),
            ]
            warnings += [f"{name}: {warning}" for warning in inner.warnings]
    return replace(cover, blocks=tuple(blocks), warnings=tuple(warnings))
