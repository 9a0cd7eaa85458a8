"""PDF files, page by page: the text layer where it is usable, OCR where it is not."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import pypdfium2
import pypdfium2.raw as pdfium

from citewell_knowledge.document import Block, BlockKind, Document
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers import layout, ocr, rasters
from citewell_knowledge.parsers.layout.model import Frame, Part, Rect
from citewell_knowledge.parsers.limits import check_pages
from citewell_knowledge.parsers.options import ParseJob, ParseOptions
from citewell_knowledge.parsers.pdf import characters, forms, scanned, strikes, text_layer
from citewell_knowledge.parsers.pdf.drawings import read_drawings
from citewell_knowledge.parsers.pdf.strings import read_string
from citewell_knowledge.parsers.unread import Reason, UnreadPages

_PAGES_PER_OPENING = 200  # PDFium keeps what it has read, pictures too, until the file is closed.
_OCR_SIDE = 2600  # Pixels: about 220 dpi on A4.
_GARBLED_SHARE = 0.05  # Less is a few symbols, not worth replacing exact text by OCR.


def parse(job: ParseJob) -> Document:
    with rasters.open_pdf(job.path) as pdf:
        count = len(pdf)
        check_pages(count, job.options.limits)
        _refuse_dynamic_form(pdf)
        outline = list(_bookmarks(pdf))
        stated_title = _stated_title(pdf)
        carries_files = pdf.count_attachments() > 0
    parts: list[Part] = []
    unread = UnreadPages()
    for first in range(1, count + 1, _PAGES_PER_OPENING):
        with rasters.open_pdf(job.path) as pdf:
            for number in range(first, min(first + _PAGES_PER_OPENING, count + 1)):
                alive = partial(job.report, (number - 1) / count)
                try:
                    parts += layout.read_page(_read_page(pdf, number, job.options, unread, alive))
                except pypdfium2.PdfiumError:
                    unread.add(number, Reason.DAMAGED)
                job.report(number / count)
    blocks = layout.assemble(parts, count, outline)
    document = Document(blocks, _title(stated_title, blocks), count, unread.warnings)
    if carries_files:
        from citewell_knowledge.parsers.pdf.portfolio import with_carried_files

        return with_carried_files(document, job)
    return document


def _read_page(
    pdf: pypdfium2.PdfDocument,
    number: int,
    options: ParseOptions,
    unread: UnreadPages,
    alive: Callable[[], None],
) -> list[Frame]:
    with closing(pdf[number - 1]) as page:
        drawings = read_drawings(page)
        frames = _read_text(page, number, drawings.hairlines)
        garbled = characters.clean(frames) > _GARBLED_SHARE
        frames = [frame for frame in frames if frame.words] or [Frame(number, *page.get_size())]
        entries = list(forms.read_entries(page))
    main = frames[0]
    main.rules = [main.upright_rect(rule) for rule in drawings.rules]
    for text, area in entries:
        forms.place_entry(main, text, area)
    if not (garbled or scanned.looks_scanned(main, drawings)):
        return frames
    # A photograph under a caption is no loss worth a warning.
    needed = garbled or scanned.body_length(main) < scanned.CAPTION_LENGTH
    if not options.ocr:
        unread.add(number, Reason.OCR_IS_OFF if needed else None)
        return frames
    picture = rasters.pdf_page(pdf, number, _OCR_SIDE, _OCR_SIDE)
    if not garbled:
        scanned.blank_out(picture, frames)
    reading = ocr.read_image(picture, number, options, alive)
    if garbled or not main.words or reading.problem is Reason.ILLEGIBLE:
        unread.add(number, reading.problem)
    if garbled:
        return reading.frames if _length(reading.frames) > _length(frames) else frames
    return scanned.combine(reading.frames, frames) if reading.frames else frames


def _read_text(page: pypdfium2.PdfPage, number: int, drawn: list[Rect]) -> list[Frame]:
    """Few pages have struck-out text, so those are read again rather than all letter by letter."""
    frames = text_layer.read_words(page, number)
    if frames:
        lines = [frames[0].upright_rect(line) for line in (*drawn, *strikes.annotated(page))]
        if found := strikes.through_text(frames[0], lines):
            return text_layer.read_words(page, number, found)
    return frames


def _length(frames: list[Frame]) -> int:
    return sum(len(word.text) for frame in frames for word in frame.words)


def _refuse_dynamic_form(pdf: pypdfium2.PdfDocument) -> None:
    """Its one page only asks for another viewer; a program builds the real ones."""
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        raise UnreadableDocument(
            "The file is a dynamic (XFA) form, which only Adobe's viewers can show. "
            "Print it to PDF there and add that file."
        )


def _bookmarks(pdf: pypdfium2.PdfDocument) -> Iterator[layout.Bookmark]:
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        if target and (index := target.get_index()) is not None:
            title = read_string(pdfium.FPDFBookmark_GetTitle, bookmark)
            yield layout.Bookmark(title, bookmark.level + 1, index + 1)


def _stated_title(pdf: pypdfium2.PdfDocument) -> str:
    return " ".join(read_string(pdfium.FPDF_GetMetaText, pdf, b"Title").split())


def _title(stated: str, blocks: tuple[Block, ...]) -> str | None:
    """The stated title is often a template's or a file's name, so the opening must bear it out."""
    opening = [block for block in blocks[:60] if block.page in (1, 2)]
    shown = set(re.findall(r"\w+", " ".join(block.text for block in opening).casefold()))
    words = set(re.findall(r"\w+", stated.casefold()))
    if len(words & shown) > 0.7 * len(words):
        return stated
    headings = [block for block in opening if block.kind is BlockKind.HEADING and block.page == 1]
    first = next(
        (block for block in headings[:3] if block.level == 1 and len(block.text) > 5), None
    )
    return first.text if first else None
