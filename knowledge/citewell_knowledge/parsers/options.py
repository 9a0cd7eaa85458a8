"""What a caller may choose about parsing, and the shape of a parser."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from citewell_knowledge.document import Document

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 500 * MEGABYTE
    unpacked_bytes: int = 2000 * MEGABYTE
    pages: int = 10_000
    pixels: int = 200_000_000
    cells: int = 20_000_000
    memory_bytes: int = 4000 * MEGABYTE  # Of the process that parses one file.
    stall_seconds: float = 300  # The longest a parser may go without reporting progress.


@dataclass(frozen=True, slots=True)
class ParseOptions:
    ocr: bool = True
    tesseract_languages: str | None = None  # Such as "rus+eng"; chooses Tesseract for OCR.
    azure_endpoint: str | None = None
    azure_key: str | None = field(default=None, repr=False)
    limits: Limits = Limits()


Progress = Callable[[float], None]
"""Told the fraction of the work that is done. It may raise, to stop the work."""


@dataclass(frozen=True, slots=True)
class ParseJob:
    path: Path
    filename: str  # The name the user gave; stored originals have no extension.
    options: ParseOptions
    report: Progress


Parser = Callable[[ParseJob], Document]
