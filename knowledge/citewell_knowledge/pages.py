"""Pictures of a source's pages, on which a citation's boxes can be drawn."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, KnowledgeError, UnreadableDocument
from citewell_knowledge.parsers import IMAGE_EXTENSIONS, extension_of
from citewell_knowledge.parsers.options import Limits

if TYPE_CHECKING:
    from PIL.Image import Image

MEDIA_TYPE = "image/webp"
MAX_WIDTH = 3000
MAX_HEIGHT = 6000


class NoSuchPage(KnowledgeError):
    """The file has no such page, or its format has no page images."""


def has_page_images(filename: str) -> bool:
    return extension_of(filename) in (".pdf", *IMAGE_EXTENSIONS)


def render_page(path: Path, filename: str, page: int, width: int) -> bytes:
    """Page `page` (from 1), `width` pixels wide unless that passes the maximum size."""
    if not has_page_images(filename):
        raise NoSuchPage("Only PDFs and images have page images.")
    draw = _draw_pdf if extension_of(filename) == ".pdf" else _draw_image
    try:
        image = draw(path, page, min(max(width, 1), MAX_WIDTH))
    except (KnowledgeError, FileNotFoundError):
        raise
    except Exception as error:
        raise UnreadableDocument(CORRUPT_OR_LOCKED) from error
    encoded = BytesIO()
    image.save(encoded, "WEBP", quality=85, method=0)  # The quickest method: a reader is waiting.
    return encoded.getvalue()


def _draw_pdf(path: Path, page: int, width: int) -> "Image":
    from citewell_knowledge.parsers import rasters

    with rasters.open_pdf(path) as pdf:
        _check_page(page, len(pdf))
        return rasters.pdf_page(pdf, page, width, MAX_HEIGHT)


def _draw_image(path: Path, page: int, width: int) -> "Image":
    from citewell_knowledge.parsers import rasters

    with rasters.open_image(path) as file:
        _check_page(page, rasters.image_page_count(file))
        image = rasters.image_page(file, page, Limits())
    scale = min(width / image.width, MAX_HEIGHT / image.height)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, reducing_gap=3)


def _check_page(page: int, count: int) -> None:
    if not 1 <= page <= count:
        raise NoSuchPage(f"There is no page {page}: the last page is {count}.")
