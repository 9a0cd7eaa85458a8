"""Parses in this process's warm children, which ingestion, attachments and imports all share."""

import tempfile
from pathlib import Path

from citewell_core.installation import Installation
from citewell_knowledge.document import Document
from citewell_knowledge.parsers.isolation import IsolatedParser
from citewell_knowledge.parsers.options import ParseOptions, Progress


def isolated_parser(_installation: Installation) -> IsolatedParser:
    """For `installation.shared`."""
    return IsolatedParser()


def parse_content(
    installation: Installation,
    content: bytes,
    filename: str,
    options: ParseOptions,
    report: Progress | None = None,
) -> Document:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "content")
        path.write_bytes(content)
        return installation.shared(isolated_parser).parse(path, filename, options, report)
