"""Formatting that changes what the text says."""

from struct import pack
from zipfile import ZipFile

import anydoc
import docx
import openpyxl
import pptx
import pytest
import xlsxwriter
from docx.enum.style import WD_STYLE_TYPE
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from citewell_knowledge.parsers.html.walker import all_blocks
from citewell_knowledge.parsers.marks import Run, marked
from citewell_knowledge.parsers.word.body import body_blocks
from citewell_knowledge.parsers.word.rtf import prepare_rtf
from support import pdfs
from support.compound_file import compound_file
from support.reading import SAMPLES, read, tables, texts

# Raised and level in turn. Word also splits an exponent, or a struck word, into several runs.
RAISED = [("Dose 10", False), ("1", True), ("2", True), (" on the 1", False), ("st", True)]
READ = "Dose 10^12 on the 1st"
RUNS = [
    *(Run(*run) for run in RAISED),
    *(Run(", "), Run("5", struck=True), Run("0 ", struck=True), Run("40")),
]
MARKED = f"{READ}, ~~50~~ 40"


@given(st.lists(st.builds(Run, st.text("1a -"), st.booleans(), st.booleans())))
def test_marks_only_add_to_the_text_wherever_runs_are_split(runs):
    assert marked(runs).replace("^", "").replace("~~", "") == "".join(run.text for run in runs)
    assert marked(run._replace(text=letter) for run in runs for letter in run.text) == marked(runs)


def test_word(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph(style="Quote")  # In italics.
    for text, raised, struck in RUNS:
        font = paragraph.add_run(text).font
        font.superscript, font.strike = raised, struck
    document.styles.add_style("Power", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    heading = document.add_heading("10")
    heading.add_run("6", "Power")
    heading.add_run(" in 20")
    heading.add_run("24").italic = True
    document.save(path := tmp_path / "dose.docx")
    assert texts(read(path)) == [MARKED, "10^6 in 2024"]


def test_hidden_text_in_word(tmp_path):
    document = docx.Document()
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.styles.add_style("Advice", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    paragraph = document.add_paragraph("Sign", "List Number")
    paragraph.add_run(" never").font.hidden = True
    paragraph.add_run(" maybe", "Aside")
    paragraph.add_run(" here", "Aside").font.hidden = False
    document.add_paragraph("For the author", "Advice")
    unseen = document.add_paragraph(style="List Number")
    unseen.add_run("Haggle").font.hidden = True
    mark = f"<w:rPr {docx.oxml.ns.nsdecls('w')}><w:vanish/></w:rPr>"
    unseen._p.pPr.append(docx.oxml.parse_xml(mark))
    document.add_paragraph("Pay", "List Number")
    document.save(path := tmp_path / "form.docx")
    assert texts(read(path)) == ["1. Sign here", "2. Pay"]


def test_binary_word():
    assert texts(read(SAMPLES / "dose.doc")) == [MARKED, "10^6 in 2024, ~~gone~~"]


def test_rtf(tmp_path):
    content = (
        r"{\rtf1 Dose 10{\super 1}\super 2\nosupersub  on the 1{\super st}, {\strike 50 }40\par "
        r"20{\i 24}{\v  never}\v  ever\v0  in C:\\i\par}"
    )
    assert texts(read(tmp_path / "dose.rtf", content)) == [MARKED, r"2024 in C:\i"]


def test_a_binary_picture_in_rtf_is_not_read_as_formatting():
    picture = rb"\v \super }{ \bin9 "
    content = rb"{\rtf1 C:\\bin2 {\pict\pngblip\bin%d %s}after\par}" % (len(picture), picture)
    document = anydoc.to_document(prepare_rtf(content).data, "rtf")
    assert [block.text for block in body_blocks(document)] == [r"C:\bin2 after"]
    assert [asset.data for asset in document.assets] == [picture]


def zipped(path, parts):
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_epub(tmp_path):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="a.opf"/></rootfiles>'
        "</container>",
        "a.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"'
        '/></manifest><spine><itemref idref="a"/></spine></package>',
        "a.xhtml": "<html><head><style>.up { vertical-align: super }</style></head><body>"
        '<p>10<sup>6</sup> in 20<em>24</em></p><p>10<span class="up">6</span> in 20'
        '<span style="font-style: italic">24</span></p><p>font-style: italic</p></body></html>',
    }
    expected = ["10^6 in 2024", "10^6 in 2024", "font-style: italic"]
    assert texts(read(zipped(tmp_path / "dose.epub", parts))) == expected


def open_document(path, kind, body):
    """`body` has {} where the paragraph goes."""
    spaces = {"office": "office", "style": "style", "text": "text", "table": "table"}
    spaces |= {"draw": "drawing", "fo": "xsl-fo-compatible"}
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    looks = {
        "Up": 'style:text-position="33% 58%" fo:font-style="normal"',
        "Out": 'style:text-line-through-style="solid"',
        "Level": 'style:text-position="0% 100%" fo:font-style="italic"',
        "Unseen": 'text:display="none"',
    }
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/>'
        "</style:style>"
        for name, look in looks.items()
    )
    spans = [(text, "Up" if up else "Out" if out else "Level") for text, up, out in RUNS]
    paragraph = "".join(
        f'<text:span text:style-name="{style}">{text}</text:span>'
        for text, style in [*spans, (" never", "Unseen")]
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>"
        f"{body.format(f'<text:p>{paragraph}</text:p>')}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return read(zipped(path, {"mimetype": mimetype, "content.xml": content}))


def test_open_document(tmp_path):
    assert texts(open_document(tmp_path / "dose.odt", "text", "{}")) == [MARKED]
    slide = "<draw:page><draw:frame>{}</draw:frame></draw:page>"
    assert texts(open_document(tmp_path / "dose.odp", "presentation", slide))[1:] == [MARKED]


def test_slides(tmp_path):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text, raised, struck in RUNS:
        run = paragraph.add_run()
        run.text = text
        run.font._element.set("baseline", "30000" if raised else "0")
        run.font._element.set("strike", "sngStrike" if struck else "noStrike")
    deck.save(path := tmp_path / "dose.pptx")
    assert texts(read(path)) == [MARKED]


def test_binary_slides(tmp_path):
    def record(kind, data, flags=0):
        return pack("<HHI", flags, kind, len(data)) + data

    runs = [("😀 ", False), *RAISED]
    text = "".join(text for text, _ in runs).encode("utf-16-le")
    formats = pack("<I2xIHHI", len(text) // 2 + 1, 0x100800, 1, 1, 0)  # Centred, with a tab stop.
    for run, raised in runs:  # Bold, with a size and a position.
        formats += pack("<IIHHh", len(run.encode("utf-16-le")) // 2, 0xA0001, 1, 20, 30 * raised)
    atoms = record(0x03F3, pack("<I8xI4x", 2, 256)) + record(0x0F9F, bytes(4))
    atoms += record(0x0FA0, text) + record(0x0FA1, formats)
    document = record(0x03E8, record(0x0FF0, atoms, 0xF), 0xF)
    stream = document + record(0x03EE, b"", 0xF)
    directory = record(0x1772, pack("<3I", 2 << 20 | 1, 0, len(document)))
    edit = record(0x0FF5, pack("<8x3I", 0, len(stream), 1))
    streams = {
        "Current User": pack("<16xI", len(stream + directory)),
        "PowerPoint Document": stream + directory + edit,
    }
    assert texts(read(tmp_path / "dose.ppt", compound_file(streams))) == [f"😀 {READ}"]


def test_cells(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "dose.xlsx") as book:
        sheet, out = book.add_worksheet(), book.add_format({"font_strikeout": True})
        formats = [{"font_script": int(up), "font_strikeout": out} for _, up, out in RUNS]
        runs = zip(map(book.add_format, formats), (run.text for run in RUNS), strict=True)
        sheet.write_row(0, 0, ["Use", "Price"])
        sheet.write_rich_string(1, 0, *(part for run in runs for part in run))
        sheet.write(1, 1, 7)
        sheet.write_rich_string(2, 0, "Old ", book.add_format({"bold": True}), "new", out)
        sheet.write(2, 1, 8, out)
    expected = [(["Use|Price"], [f"{MARKED}|7", "~~Old~~ new|~~8~~"])]
    assert tables(read(path)) == tables(read(SAMPLES / "dose.xls")) == expected


def test_open_document_cells(tmp_path):
    def row(*cells):
        inner = "".join(f"<table:table-cell>{cell}</table:table-cell>" for cell in cells)
        return f"<table:table-row>{inner}</table:table-row>"

    columns = '<table:table-column/><table:table-column table:default-cell-style-name="Out"/>'
    rows = row("<text:p>Use</text:p>", "<text:p>Price</text:p>") + row("{}", "<text:p>8</text:p>")
    sheet = f"<table:table>{columns}{rows}</table:table>"
    document = open_document(tmp_path / "dose.ods", "spreadsheet", sheet)
    assert tables(document) == [(["Use|~~Price~~"], [f"{MARKED}|~~8~~"])]


def test_a_struck_out_row_is_no_header(tmp_path):
    book = openpyxl.Workbook()
    out = InlineFont(strike=True)
    old = [CellRichText([TextBlock(out, text)]) for text in ("Tea", "2", "3")]
    for row in (["Item", "Net", "Gross"], ["Jam", 4, 5], [], old, ["Rye", 6, 7], ["Oat", 8, 9]):
        book.active.append(row)
    book.save(path := tmp_path / "prices.xlsx")
    rows = ["Jam|4|5", "~~Tea~~|~~2~~|~~3~~", "Rye|6|7", "Oat|8|9"]
    assert tables(read(path)) == [(["Item|Net|Gross"], rows)]


def test_exponents_in_a_pdf(tmp_path):
    shown = "".join(f"/plain {7 if up else 11} Tf {4 * up} Ts ({text}) Tj " for text, up in RAISED)
    assert texts(read(pdfs.save(tmp_path, f"BT 72 500 Td {shown}ET"), name="dose.pdf")) == [READ]


def test_shorter_digits_on_one_baseline_are_one_number(tmp_path):
    shown = "BT 72 500 Td /plain 16 Tf (Page 3) Tj /plain 3 Tf (21) Tj ET"
    assert "^" not in "".join(texts(read(pdfs.save(tmp_path, shown), name="page.pdf")))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>Dose 10<sup>1</sup><sup>2</sup> on the 1<sup>st</sup>, <del>50 </del>40", [MARKED]),
        ('10<span style="vertical-align: super">6</span>', ["10^6"]),
        ('<span style="text-decoration:line-through">50</span> 40', ["~~50~~ 40"]),
        ("<del><p>One<br>Two</p><p>Three</p></del>", ["~~One~~\n~~Two~~", "~~Three~~"]),
        ("<ol reversed><li>Bronze<li>Silver<li>Gold</ol>", ["3. Bronze", "2. Silver", "1. Gold"]),
        ("<ol reversed start=9><li>Ninth<li>Eighth</ol>", ["9. Ninth", "8. Eighth"]),
    ],
)
def test_web_pages(tmp_path, page, expected):
    assert texts(read(tmp_path / "dose.html", page)) == expected


def test_a_struck_out_row_on_a_web_page(tmp_path):
    page = '<table><tr><th>Item<th>Net<tr style="text-decoration: line-through"><td>Tea<td>2'
    assert tables(read(tmp_path / "old.html", page)) == [(["Item|Net"], ["~~Tea~~|~~2~~"])]


def test_struck_code_and_tables_in_html():
    table = "<table><tr><th>Item</th><th>Price</th></tr><tr><td>Tea</td><td>5</td></tr></table>"
    code, prices = all_blocks(f"<pre><del>old</del> new<br>x</pre><del>{table}</del>")
    assert code.text == "~~old~~ new\nx"
    assert prices.table.rows[-1].cells == ("~~Tea~~", "~~5~~")
