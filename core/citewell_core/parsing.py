"""Parses in this process's warm children."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from citewell_core.installation import Installation
from citewell_knowledge.document import Document
from citewell_knowledge.parsers.isolation import IsolatedParser
from citewell_knowledge.parsers.options import ParseOptions, Progress


def isolated_parser(_installation: Installation) -> IsolatedParser:
    """For `installation.shared`."""
    return IsolatedParser()


def attachment_parser(_installation: Installation) -> IsolatedParser:
    """Apart from the other, so that scans attached to chats do not hold up live pages."""
    return IsolatedParser()


def parse_content(
    installation: Installation,
    content: bytes,
    filename: str,
    options: ParseOptions,
    report: Progress | None = None,
    parser: Callable[[Installation], IsolatedParser] = isolated_parser,
) -> Document:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "content")
        path.write_bytes(content)
        return installation.shared(parser).parse(path, filename, options, report)
