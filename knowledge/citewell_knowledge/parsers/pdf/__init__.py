"""PDF files."""

from liteparse import LiteParse

from citewell_knowledge.document import Block, BlockKind, Box, Document, Row, Table
from citewell_knowledge.parsers.limits import check_pages
from citewell_knowledge.parsers.options import ParseJob


def parse(job: ParseJob) -> Document:
    engine = LiteParse(
        ocr_enabled=False,
        quiet=True,
        extract_blocks=True,
        extract_links=False,
        max_pages=job.options.limits.pages,
    )
    blocks = []
    total = 0
    for batch in engine.parse_batches(job.path.read_bytes(), 50):
        total = batch.total_pages
        check_pages(total, job.options.limits)
        for page in batch.result.pages:
            number = page.page_num
            for found in page.blocks or ():
                if not (r := found.bbox):
                    continue
                w, h = page.width, page.height
                boxes = (Box(number, r.x / w, r.y / h, (r.x + r.width) / w, (r.y + r.height) / h),)
                if found.rows:
                    header = [found.header] if found.header else []
                    head, body = (
                        tuple(Row(tuple(c.text for c in row), number, boxes) for row in rows)
                        for rows in (header, found.rows)
                    )
                    blocks.append(Block(BlockKind.TABLE, "", 0, number, boxes, Table(head, body)))
                elif text := found.text or "\n".join(found.lines or ()):
                    kind = BlockKind.HEADING if found.kind == "heading" else BlockKind.PARAGRAPH
                    blocks.append(Block(kind, text, found.level or 0, number, boxes))
        job.report(batch.end_page / total)
    return Document(tuple(blocks), page_count=total)
