"""Presentations. A slide's number is its page, and its title is its heading."""

from collections.abc import Callable

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.parsers.containers import Container
from citewell_knowledge.parsers.limits import check_pages
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.pictures import text_in_pictures
from citewell_knowledge.parsers.signatures import head_of
from citewell_knowledge.parsers.slides.slide import Slide


def parse(job: ParseJob) -> Document:
    slides = _reader(job)(job)
    check_pages(len(slides), job.options.limits)
    blocks: list[Block] = []
    for number, slide in enumerate(slides, 1):
        job.report(done := (number - 1) / len(slides))
        if not slide.title and all(block.kind is BlockKind.MARGIN for block in slide.body):
            slide.body += text_in_pictures(slide.pictures, job, done)
        blocks += slide.blocks(number)
    return Document(tuple(blocks), page_count=len(slides))


def _reader(job: ParseJob) -> Callable[[ParseJob], list[Slide]]:
    """Each reader loads only when its format turns up."""
    if not head_of(job.path).startswith(b"PK"):
        from citewell_knowledge.parsers.slides.ppt import read_ppt

        return read_ppt
    with Container(job.path) as container:
        if "content.xml" in container.namelist():
            from citewell_knowledge.parsers.slides.odp import read_odp

            return read_odp
    from citewell_knowledge.parsers.slides.pptx import read_pptx

    return read_pptx
