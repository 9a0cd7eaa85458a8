import io
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from PIL import Image, ImageDraw, ImageFont

from citewell_knowledge.document import BlockKind
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.word.zipped import prepare_docx
from support.reading import SAMPLES, chunks_of, read, tables, texts

FORMATS = ["docx", "doc", "odt", "rtf"]


@pytest.mark.parametrize("extension", FORMATS)
def test_every_format_gives_the_text_as_accepted(extension):
    document = read(SAMPLES / f"boats.{extension}")
    chunks = chunks_of(document)
    assert chunks[0].text.startswith("Boat hire\nCanoes are lent for three hours, café included.\n")
    assert "1. Sign the book\n2. Take a paddle" in chunks[0].text
    assert tables(document) == [(["Boat|Price"], ["Kayak|12"])]
    everything = "".join(chunk.text for chunk in chunks)
    assert everything.count("Check the sizes") == 1
    assert "Lakeside" not in everything


@pytest.mark.parametrize("extension", ["docx", "odt"])
def test_a_comment_follows_its_paragraph(extension):
    found = texts(read(SAMPLES / f"boats.{extension}"))
    assert found[2:4] == ["Life jackets are free.", "Comment by Editor: Check the sizes"]


@pytest.mark.parametrize("extension", ["docx", "doc", "odt"])
def test_a_page_header_is_a_margin(extension):
    last = read(SAMPLES / f"boats.{extension}").blocks[-1]
    assert (last.kind, last.text) == (BlockKind.MARGIN, "Lakeside club leaflet")


@pytest.mark.parametrize(("real", "given"), [("rtf", "doc"), ("docx", "doc"), ("doc", "docx")])
def test_content_decides_the_format(real, given):
    path = SAMPLES / f"boats.{real}"
    assert read(path, name=f"boats.{given}") == read(path)


@pytest.mark.parametrize(
    "content",
    [
        "<html><body><p>Exported page</p></body></html>",
        "Subject: \nMIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n"
        "Content-Type: text/html\n\n<p>Exported page</p>\n--b--\n",
    ],
)
def test_a_web_page_named_doc(tmp_path, content):
    assert texts(read(tmp_path / "export.doc", content)) == ["Exported page"]


@pytest.mark.parametrize("extension", ["docx", "doc", "odt"])
def test_a_cut_or_false_file_is_refused(tmp_path, extension):
    for content in ((SAMPLES / f"boats.{extension}").read_bytes()[:3000], b"just some words"):
        with pytest.raises(UnreadableDocument, match=CORRUPT_OR_LOCKED):
            read(tmp_path / f"cut.{extension}", content)


def test_a_text_box_in_a_page_header_appears_once(tmp_path):
    source = docx.Document()
    source.add_paragraph("Body")
    box = "<w:pict><w:txbxContent><w:p><w:r><w:t>Draft</w:t></w:r></w:p></w:txbxContent></w:pict>"
    paragraph = source.sections[0].header.paragraphs[0]
    paragraph.text = "Club"
    paragraph._p.append(docx.oxml.parse_xml(f"<w:r {docx.oxml.ns.nsdecls('w')}>{box}</w:r>"))
    source.save(tmp_path / "box.docx")
    assert texts(read(tmp_path / "box.docx")) == ["Body", "Club", "Draft"]


def test_a_pasted_scan_is_read(tmp_path):
    scan = Image.new("RGB", (1000, 200), "white")
    ImageDraw.Draw(scan).text((30, 60), "Gate closes at six", "black", ImageFont.load_default(60))
    scan.save(tmp_path / "scan.png")
    source = docx.Document()
    source.add_picture(str(tmp_path / "scan.png"))
    source.save(tmp_path / "scan.docx")
    assert texts(read(tmp_path / "scan.docx")) == ["Gate closes at six"]


def test_stacked_header_and_merged_rows(tmp_path):
    source = docx.Document()
    grid = source.add_table(4, 3)
    grid.cell(0, 0).merge(grid.cell(1, 0)).text = "Site"
    grid.cell(0, 1).merge(grid.cell(0, 2)).text = "Rain"
    grid.cell(2, 0).merge(grid.cell(3, 0)).text = "Moor"
    for row, values in enumerate([("May", "June"), ("1", "2"), ("3", "4")], 1):
        grid.cell(row, 1).text, grid.cell(row, 2).text = values
    source.save(tmp_path / "rain.docx")
    [chunk] = chunks_of(read(tmp_path / "rain.docx"))
    assert chunk.text == "Site | Rain / May | Rain / June\nMoor | 1 | 2\nMoor | 3 | 4"


def test_thousands_of_pages_of_formatted_text(tmp_path):
    looks = '<w:rFonts w:ascii="Arial"/><w:b/><w:sz w:val="22"/><w:lang w:val="en"/>'
    run = f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">word </w:t></w:r>'
    body = f"<w:p>{run * 10}</w:p>".encode() * 30_000
    docx.Document().save(empty := io.BytesIO())
    with ZipFile(empty) as source, ZipFile(tmp_path / "long.docx", "w", ZIP_DEFLATED) as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"<w:body>", b"<w:body>" + body))
    assert texts(read(tmp_path / "long.docx")) == [" ".join(["word"] * 10)] * 30_000


def test_epub_chapters(tmp_path):
    with ZipFile(tmp_path / "book.epub", "w") as book:
        book.writestr("mimetype", "application/epub+zip")
        book.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">'
            '<rootfiles><rootfile full-path="book.opf" media-type="application/oebps-package+xml"/>'
            "</rootfiles></container>",
        )
        book.writestr(
            "book.opf",
            '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/><manifest>'
            '<item id="one" href="one.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="one"/></spine></package>',
        )
        book.writestr(
            "one.xhtml",
            '<html xmlns="http://www.w3.org/1999/xhtml"><body><h1>Thaw</h1><p>Ice went.</p>'
            "</body></html>",
        )
    assert [chunk.text for chunk in chunks_of(read(tmp_path / "book.epub"))] == ["Thaw\nIce went."]


def test_a_damaged_picture_costs_no_text():
    document = docx.Document()
    document.add_paragraph("Still here.")
    document.save(file := io.BytesIO())
    with ZipFile(file, "a") as archive:
        archive.writestr("word/media/image1.png", b"as saved")
    prepared = prepare_docx(file.getvalue().replace(b"as saved", b"as found"))
    assert [each.text for each in docx.Document(io.BytesIO(prepared.data)).paragraphs] == [
        "Still here."
    ]
