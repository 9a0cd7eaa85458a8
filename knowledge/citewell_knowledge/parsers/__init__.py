"""Turn a file into a `Document`. A new format needs one module and one entry in `_MODULES`.

Parser modules load on first use, so importing this package stays cheap.
"""

import logging
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePath

from citewell_knowledge.document import Document
from citewell_knowledge.errors import (
    CORRUPT_OR_LOCKED,
    KnowledgeError,
    UnreadableDocument,
    how_to_install,
)
from citewell_knowledge.parsers.limits import OUT_OF_MEMORY, check_file
from citewell_knowledge.parsers.options import ParseJob, ParseOptions, Parser, Progress
from citewell_knowledge.parsers.signatures import true_extension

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

_PAGED = ("pdf", "image")  # Azure can read these instead; unstructured cannot without PyTorch.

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
    extension = extension_of(filename)
    job = ParseJob(path, filename, options, report or _ignore)
    module = _MODULES.get(true_extension(path, extension), _MODULES[extension])
    if module in _PAGED:
        document = _attempt(_paged_parser(module, options), job)
    else:
        document = _attempt_twice(_load(module), job)
    if not _has_text(document):
        raise UnreadableDocument(" ".join(["No text was found in the file.", *document.warnings]))
    return document


def _has_text(document: Document) -> bool:
    return any(block.table or block.text.strip() for block in document.blocks)


def _paged_parser(module: str, options: ParseOptions) -> Parser:
    if not options.azure_endpoint:
        return _load(module)
    try:
        return _load("azure")
    except ImportError as error:
        raise KnowledgeError(
            "Azure Document Intelligence is not installed, but CITEWELL_AZURE_ENDPOINT is set. "
            + how_to_install("azure")
        ) from error


def _attempt_twice(parser: Parser, job: ParseJob) -> Document:
    try:
        return _attempt(parser, job)
    except UnreadableDocument as refusal:
        if str(refusal) == CORRUPT_OR_LOCKED and find_spec("unstructured"):
            with suppress(UnreadableDocument, ImportError):
                if _has_text(document := _attempt(_load("second_chance"), job)):
                    return document
        raise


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
