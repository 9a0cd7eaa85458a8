from pypdf.generic import ArrayObject, FloatObject

from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions
from support import pdfs

# Courier's letters are 6 points wide at this size, so "thirty" runs from x = 142 to 178.
CLAUSE = pdfs.text(100, 200, "Pay in thirtysixty days.", 10, "code")


def read(folder, pdf):
    [block] = parse(pdfs.save(folder, pdf), "terms.pdf", ParseOptions(ocr=False)).blocks
    return block.text


def test_a_line_through_text_marks_just_that_text(tmp_path):
    struck = CLAUSE + pdfs.rule(142, 197, 178, 197)
    assert read(tmp_path, struck) == "Pay in ~~thirty~~sixty days."


def test_a_reviewers_strike_marks_text_too(tmp_path):
    pdf = pdfs.writer(CLAUSE)
    quad = ArrayObject(map(FloatObject, (142, 608, 178, 608, 142, 598, 178, 598)))
    area = ArrayObject(map(FloatObject, (142, 598, 178, 608)))
    pdf.add_annotation(0, pdfs.dictionary(Subtype="/StrikeOut", QuadPoints=quad, Rect=area))
    assert read(tmp_path, pdf) == "Pay in ~~thirty~~sixty days."


def test_a_strike_over_two_lines_keeps_its_broken_word_whole(tmp_path):
    clause = pdfs.lines(
        100, 200, ["Either party may give a termi-", "nation notice in writing."], 10
    )
    struck = pdfs.rule(100, 197, 229, 197) + pdfs.rule(100, 210, 205, 210)
    assert read(tmp_path, clause + struck) == (
        "~~Either party may give a termination notice in writing.~~"
    )


def test_underlines_grid_lines_and_shading_mark_nothing(tmp_path):
    lines = pdfs.rule(142, 201.5, 178, 201.5) + pdfs.rule(60, 197, 500, 197)
    lines += pdfs.rule(100, 197, 244, 197).replace("0.6 w", "10 w")
    assert read(tmp_path, CLAUSE + lines) == "Pay in thirtysixty days."
