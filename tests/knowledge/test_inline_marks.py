"""Formatting that changes what the text says."""

import docx
import openpyxl
import pptx
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from support import pdfs
from support.reading import read, tables, texts

# Raised and level in turn. Word also splits an exponent into several runs.
RUNS = [("Dose 10", False), ("1", True), ("2", True), (" on the 1", False), ("st", True)]
READ = "Dose 10^12 on the 1st"


def test_exponents_and_struck_text_in_word(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph()
    for text, raised in RUNS:
        paragraph.add_run(text).font.superscript = raised
    paragraph = document.add_paragraph()
    paragraph.add_run("5", "Strong").font.strike = True
    paragraph.add_run("0 ").font.strike = True
    paragraph.add_run("40 pounds")
    document.save(path := tmp_path / "dose.docx")
    assert texts(read(path)) == [READ, "~~50~~ 40 pounds"]


def test_exponents_on_a_slide(tmp_path):
    deck = pptx.Presentation()
    paragraph = deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text, raised in RUNS:
        run = paragraph.add_run()
        run.text = text
        run.font._element.set("baseline", "30000" if raised else "0")
    deck.save(path := tmp_path / "dose.pptx")
    assert texts(read(path)) == [READ]


def test_exponents_in_a_cell(tmp_path):
    book, font = openpyxl.Workbook(), InlineFont(vertAlign="superscript")
    book.active.append(["Drug", "Use"])
    book.active.append(["A", CellRichText([TextBlock(font, t) if up else t for t, up in RUNS])])
    book.save(path := tmp_path / "dose.xlsx")
    assert tables(read(path)) == [(["Drug|Use"], [f"A|{READ}"])]


def test_exponents_in_a_pdf(tmp_path):
    shown = "".join(f"/plain {7 if up else 11} Tf {4 * up} Ts ({text}) Tj " for text, up in RUNS)
    assert texts(read(pdfs.save(tmp_path, f"BT 72 500 Td {shown}ET"), name="dose.pdf")) == [READ]


def test_shorter_digits_on_one_baseline_are_one_number(tmp_path):
    shown = "BT 72 500 Td /plain 16 Tf (Page 3) Tj /plain 3 Tf (21) Tj ET"
    assert "^" not in "".join(texts(read(pdfs.save(tmp_path, shown), name="page.pdf")))


def test_exponents_and_struck_text_on_a_web_page(tmp_path):
    page = "<p>Dose 10<sup>12</sup> on the 1<sup>st</sup><p><del>50</del><ins>40</ins> pounds"
    assert texts(read(tmp_path / "dose.html", page)) == [READ, "~~50~~40 pounds"]
