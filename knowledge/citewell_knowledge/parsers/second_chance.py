"""Another try, with the `unstructured` extra, at a file that its own parser rejected."""

import os
from collections.abc import Iterator
from importlib import import_module
from typing import Any

import lxml.html

from citewell_knowledge.document import Block, BlockKind, Document, Row, Table
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.options import ParseJob

# Not plain text, which any damaged file would pass for, nor formats that need outside programs.
_FILE_TYPES = ("DOCX", "PPTX", "HTML", "EML", "MSG")
_KINDS = {
    "Title": BlockKind.HEADING,
    "ListItem": BlockKind.LIST_ITEM,
    "CodeSnippet": BlockKind.CODE,
    "Header": BlockKind.MARGIN,
    "Footer": BlockKind.MARGIN,
}


def parse(job: ParseJob) -> Document:
    os.environ["DO_NOT_TRACK"] = "1"
    from unstructured.file_utils.filetype import detect_filetype

    with job.path.open("rb") as file:
        file_type = detect_filetype(file=file, metadata_file_path=job.filename)
        if file_type.name not in _FILE_TYPES:
            raise UnreadableDocument(CORRUPT_OR_LOCKED)
        _stay_offline()
        partition = getattr(
            import_module(file_type.partitioner_module_qname), file_type.partitioner_function_name
        )
        file.seek(0)
        elements = partition(file=file, languages=[""], process_attachments=False)
    warning = (
        "The file is damaged or unusual, so a simpler parser read it and some text may be "
        "missing. Save it again in its own program for a full reading."
    )
    return Document(tuple(_blocks(elements, paged=file_type.name == "PPTX")), warnings=(warning,))


def _stay_offline() -> None:
    """unstructured would download a language model into site-packages, only to guess at titles."""
    import spacy
    from unstructured.nlp import tokenize

    def load_sentence_splitter() -> Any:
        pipeline = spacy.blank("en")
        pipeline.add_pipe("sentencizer")
        return pipeline

    tokenize._load_spacy_model = load_sentence_splitter


def _blocks(elements: list[Any], paged: bool) -> Iterator[Block]:
    for element in elements:
        details = element.metadata
        page = details.page_number if paged else None
        if element.category == "Table" and details.text_as_html:
            table = lxml.html.fromstring(details.text_as_html)
            rows = [
                Row(tuple(cell.text_content() for cell in row), page) for row in table.iter("tr")
            ]
            depth = int(len(rows) > 1)
            yield Block(
                BlockKind.TABLE, page=page, table=Table(tuple(rows[:depth]), tuple(rows[depth:]))
            )
        elif text := element.text.strip():
            kind = _KINDS.get(element.category, BlockKind.PARAGRAPH)
            level = (details.category_depth or 0) + 1 if kind is BlockKind.HEADING else 0
            yield Block(kind, f"• {text}" if kind is BlockKind.LIST_ITEM else text, level, page)
