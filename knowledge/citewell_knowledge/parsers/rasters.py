"""Pages of PDFs and images as pixels, the way a viewer shows them. Boxes refer to these."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import pypdfium2
from PIL import Image, ImageOps

from citewell_knowledge.parsers.limits import check_pixels
from citewell_knowledge.parsers.options import Limits

Image.MAX_IMAGE_PIXELS = None  # `image_page` applies our own limit before anything is decoded.

_PDFIUM = threading.RLock()  # PDFium must never run in two threads, even on different files.


@contextmanager
def open_pdf(path: Path) -> Iterator[pypdfium2.PdfDocument]:
    with _PDFIUM:
        pdf = pypdfium2.PdfDocument(path)
        try:
            pdf.init_forms()  # So that filled fields are drawn.
            yield pdf
        finally:
            pdf.close()


def pdf_page(pdf: pypdfium2.PdfDocument, number: int, width: int, height: int) -> Image.Image:
    """The page, as large as fits in `width` by `height` pixels."""
    page = pdf[number - 1]
    try:
        scale = min(width / page.get_width(), height / page.get_height())
        # The renderer rounds up, so stay a hair below a whole number of pixels.
        bitmap = page.render(scale=scale * (1 - 1e-9))
        image: Image.Image = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return image
    finally:
        page.close()


def open_image(source: Path | IO[bytes]) -> Image.Image:
    # Pillow's other formats include some that run outside programs.
    return Image.open(source, formats=["JPEG", "PNG", "TIFF", "WEBP", "GIF", "BMP"])


def image_page_count(image: Image.Image) -> int:
    """Only a TIFF has pages: other formats' further frames are previews or animation."""
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def image_page(image: Image.Image, number: int, limits: Limits) -> Image.Image:
    """One frame, turned as its EXIF data says, in 8-bit grey or colour on white."""
    image.seek(number - 1)
    check_pixels(*image.size, limits)
    page = ImageOps.exif_transpose(image)
    if page.mode.startswith(("I", "F")):  # Converting deep grey directly would clip it to white.
        page = page.convert("F")
        brightest = max(1.0, cast(float, page.getextrema()[1]))
        page = page.point(lambda value: value * (255 / brightest))
    if page.has_transparency_data:
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page.convert("RGBA"))
    return page.convert("L" if page.mode in ("1", "L", "F") else "RGB")
