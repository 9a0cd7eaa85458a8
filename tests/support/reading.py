"""Reads files as ingestion does, for tests of the parsers and the chunker."""

from functools import cache
from pathlib import Path

from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.embedders import load_window
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions

SAMPLES = Path(__file__).parents[1] / "knowledge" / "samples"
"""One small text, deck and workbook of ours, each saved in further formats by LibreOffice."""


@cache
def default_window():
    return load_window(EmbedderSpec())


def read(path, content=None, name=None, **options):
    """Parses `path`, after writing `content` to it if there is any."""
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return parse(path, name or path.name, ParseOptions(**options))


def chunks_of(document):
    return chunk_document(document, default_window())


def texts(document):
    return [block.text for block in document.blocks if block.text]


def tables(document):
    """Each table as (header rows, other rows), with a row as its cells joined by `|`."""
    found = [block.table for block in document.blocks if block.table]
    return [tuple(["|".join(r.cells) for r in rows] for rows in (t.header, t.rows)) for t in found]
