"""Turn a file into a `Document`. A new format needs one module and one entry in `_MODULES`.

Parser modules load on first use, so importing this package stays cheap.
"""

import logging
from importlib import import_module
from pathlib import Path, PurePath

from citewell_knowledge.document import Document
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, KnowledgeError, UnreadableDocument
from citewell_knowledge.parsers.limits import OUT_OF_MEMORY, check_file
from citewell_knowledge.parsers.options import ParseJob, ParseOptions, Parser, Progress

logger = logging.getLogger(__name__)

IMAGE_EXTENSIONS = (".jpg", ".jpeg", ".png", ".tif", ".tiff")

_MODULES = {
    extension: module
    for module, extensions in {
        "pdf": (".pdf",),
        "image": IMAGE_EXTENSIONS,
        "word": (".doc", ".docx", ".odt", ".rtf", ".epub"),
        "slides": (".pptx", ".ppt", ".odp"),
        "sheets": (".xlsx", ".xlsm", ".xls", ".ods"),
        "delimited": (".csv", ".tsv"),
        "text": (".txt",),
        "markdown": (".md", ".markdown"),
        "html": (".html", ".htm"),
        "mail": (".eml", ".msg"),
    }.items()
    for extension in extensions
}

SUPPORTED_EXTENSIONS = frozenset(_MODULES)
"""In lower case, each with its dot."""


def extension_of(filename: str) -> str:
    return PurePath(filename.strip()).suffix.lower()


def check_supported(filename: str) -> None:
    extension = extension_of(filename)
    if extension not in _MODULES:
        kind = f"Files of type {extension}" if extension else "Files without an extension"
        supported = ", ".join(sorted(name.lstrip(".") for name in _MODULES))
        raise UnreadableDocument(f"{kind} are not supported. Supported types: {supported}.")


def parse(
    path: Path, filename: str, options: ParseOptions, report: Progress | None = None
) -> Document:
    """Parse in this process. For other people's files use `isolation.IsolatedParser`."""
    check_supported(filename)
    check_file(path, options.limits)
    parser = _load(_MODULES[extension_of(filename)])
    document = _attempt(parser, ParseJob(path, filename, options, report or _ignore))
    if not any(block.table or block.text.strip() for block in document.blocks):
        raise UnreadableDocument(" ".join(["No text was found in the file.", *document.warnings]))
    return document


def _load(module: str) -> Parser:
    parser: Parser = import_module(f"{__name__}.{module}").parse
    return parser


def _ignore(fraction: float) -> None:
    pass


def _attempt(parser: Parser, job: ParseJob) -> Document:
    """Give a library's failure a reason for people, but let through what `report` raises."""
    interruptions: list[Exception] = []

    def report(fraction: float) -> None:
        try:
            job.report(fraction)
        except Exception as interruption:
            interruptions.append(interruption)
            raise

    try:
        return parser(ParseJob(job.path, job.filename, job.options, report))
    except (KnowledgeError, ImportError):
        raise
    except MemoryError as error:
        raise UnreadableDocument(OUT_OF_MEMORY) from error
    except Exception as error:
        if interruptions:
            raise interruptions[0] from None
        logger.debug("Could not parse %s", job.filename, exc_info=True)
        raise UnreadableDocument(CORRUPT_OR_LOCKED) from error
