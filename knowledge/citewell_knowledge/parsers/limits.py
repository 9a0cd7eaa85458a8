"""Quick refusals of input that is past a stated limit."""

import zipfile
from pathlib import Path

from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.options import MEGABYTE, Limits

SPLIT_IT = "Split it into smaller files and try again."
OUT_OF_MEMORY = f"Reading the file needs more memory than is allowed. {SPLIT_IT}"


def check_file(path: Path, limits: Limits) -> None:
    size = path.stat().st_size
    if size == 0:
        raise UnreadableDocument("The file is empty.")
    if size > limits.file_bytes:
        raise UnreadableDocument(
            f"The file is larger than the limit of {_megabytes(limits.file_bytes)}. {SPLIT_IT}"
        )
    check_unpacked(_unpacked_size(path), limits)


def check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.unpacked_bytes:
        raise UnreadableDocument(
            f"The file unpacks to more than the limit of {_megabytes(limits.unpacked_bytes)}. "
            + SPLIT_IT
        )


def check_pages(count: int, limits: Limits) -> None:
    if count > limits.pages:
        raise UnreadableDocument(
            f"The file has {count:,} pages, and the limit is {limits.pages:,}. {SPLIT_IT}"
        )


def check_pixels(width: int, height: int, limits: Limits) -> None:
    if width * height > limits.pixels:
        raise UnreadableDocument(
            f"The image has {width:,} × {height:,} pixels, and the limit is {limits.pixels:,} "
            "in all. Save it at a lower resolution and try again."
        )


def _megabytes(size: int) -> str:
    return f"{size / MEGABYTE:,g} MB"


def _unpacked_size(path: Path) -> int:
    """What a ZIP container (Office, OpenDocument, EPUB) declares; 0 for any other file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return 0  # If it should have been one, its parser refuses it.
