import subprocess
import sys
import zipfile
from importlib.util import find_spec

import docx
import pytest

from citewell_knowledge.document import BlockKind
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers import parse, word
from citewell_knowledge.parsers.options import MEGABYTE, Limits, ParseOptions
from support.needs import need
from support.pdfs import save, text


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.exe", b"MZ", r"type \.exe are not supported.* docx, .* pdf"),
        ("README", b"text", "without an extension"),
        ("a.pdf", b"", "empty"),
        ("a.txt", b" \n\n", "No text"),
        ("a.txt", b"x" * (MEGABYTE + 1), "limit of 1 MB"),
        ("a.pdf", b"%PDF-1.7 cut short", CORRUPT_OR_LOCKED),
        ("a.png", b"\x89PNG cut short", CORRUPT_OR_LOCKED),
        ("a.docx", b"PK\x03\x04 cut short", CORRUPT_OR_LOCKED),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_refusal_gives_its_reason(tmp_path, name, content, reason):
    (tmp_path / "original").write_bytes(content)
    with pytest.raises(UnreadableDocument, match=reason):
        parse(tmp_path / "original", name, ParseOptions(limits=Limits(file_bytes=MEGABYTE)))


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(3 * MEGABYTE))
    with pytest.raises(UnreadableDocument, match="unpacks to more than the limit of 2 MB"):
        parse(tmp_path / "a", "a.docx", ParseOptions(limits=Limits(unpacked_bytes=2 * MEGABYTE)))


def test_what_report_raises_is_not_taken_for_corruption(tmp_path):
    def cancel(fraction):
        raise LookupError

    with pytest.raises(LookupError):
        parse(save(tmp_path, text(60, 300, "Hello")), "a.pdf", ParseOptions(), cancel)


def test_a_text_pdf_loads_no_heavy_library(tmp_path):
    script = (
        "import sys, pathlib, citewell_knowledge.pages, citewell_knowledge.parsers as parsers\n"
        "assert not {'PIL', 'pypdfium2'} & set(sys.modules)\n"
        "parsers.parse(pathlib.Path(sys.argv[1]), 'a.pdf', parsers.ParseOptions())\n"
        "print(*{'cv2', 'numpy', 'onnxruntime', 'pypdf', 'lxml'} & set(sys.modules))"
    )
    path = save(tmp_path, text(60, 300, "Hello"))
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == ""


def test_a_rejected_file_gets_a_second_try_with_unstructured(tmp_path, monkeypatch):
    need(find_spec("unstructured"), "the unstructured extra")
    file = docx.Document()
    file.add_heading("Tide tables", 1)
    file.add_paragraph("High water comes about fifty minutes later each day.")
    for cell, content in zip(
        file.add_table(2, 2)._cells, ["Day", "Time", "Monday", "06:10"], strict=True
    ):
        cell.text = content
    file.save(tmp_path / "original")
    monkeypatch.setattr(word, "parse", lambda job: 1 / 0)

    document = parse(tmp_path / "original", "a.docx", ParseOptions())

    heading, paragraph, table = document.blocks
    assert (heading.kind, heading.text) == (BlockKind.HEADING, "Tide tables")
    assert paragraph.text.startswith("High water")
    assert table.table.rows[0].cells == ("Monday", "06:10")
    assert "simpler parser" in document.warnings[0]
