"""Photos and scans: JPEG, PNG, and TIFF of any number of pages."""

from functools import partial
from io import BytesIO

from PIL import Image

from citewell_knowledge.document import Block, Document
from citewell_knowledge.parsers import layout, ocr, rasters
from citewell_knowledge.parsers.embedded import unplaced
from citewell_knowledge.parsers.limits import check_pages
from citewell_knowledge.parsers.options import ParseJob, ParseOptions, Progress
from citewell_knowledge.parsers.unread import Reason, UnreadPages


def parse(job: ParseJob) -> Document:
    with rasters.open_image(job.path) as image:
        return _read(image, job.options, job.report)


def read_picture(data: bytes, options: ParseOptions) -> list[Block]:
    """The text of a picture in another file, without pages or boxes; none if it is no raster."""
    try:
        with rasters.open_image(BytesIO(data)) as image:
            blocks = _read(image, options, lambda _: None).blocks
    except OSError:
        return []
    return [unplaced(block) for block in blocks]


def _read(image: Image.Image, options: ParseOptions, report: Progress) -> Document:
    count = rasters.image_page_count(image)
    check_pages(count, options.limits)
    parts, unread = [], UnreadPages()
    for page in range(1, count + 1):
        if not options.ocr:
            unread.add(page, Reason.OCR_IS_OFF)
            continue
        picture = rasters.image_page(image, page, options.limits)
        reading = ocr.read_image(picture, page, options, partial(report, (page - 1) / count))
        unread.add(page, reading.problem)
        parts += layout.read_page(reading.frames)
        report(page / count)
    return Document(layout.assemble(parts, count), page_count=count, warnings=unread.warnings)
