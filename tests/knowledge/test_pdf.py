from io import BytesIO

import pytest
from PIL import Image
from pypdf.annotations import FreeText
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DecodedStreamObject,
    NameObject,
    NumberObject,
    RectangleObject,
    TextStringObject,
)

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.markdown import to_markdown
from citewell_knowledge.pages import MAX_WIDTH, NoSuchPage, has_page_images, render_page
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import Limits, ParseOptions
from support.pdfs import add_scan, dictionary, ink, lines, save, scan, sides, text, writer

NOTICE = text(100, 200, "The gate closes at dusk.", 14)


def read(folder, pdf, report=None, **options):
    return parse(save(folder, pdf), "File.PDF", ParseOptions(**options), report)


def with_unicode_map(pdf, mapping):
    """Makes the plain font claim that its letters are other characters."""
    pairs = "".join(
        f"<{ord(code):02x}> <{to.encode('utf-16-be').hex()}>\n" for code, to in mapping.items()
    )
    stream = DecodedStreamObject()
    stream.set_data(f"begincmap\n{len(mapping)} beginbfchar\n{pairs}endbfchar\nendcmap".encode())
    pdf.pages[0]["/Resources"]["/Font"]["/plain"][NameObject("/ToUnicode")] = pdf._add_object(
        stream
    )
    return pdf


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_of_the_page_image(tmp_path, rotation):
    pdf = writer(NOTICE + text(5, 20, "Cut"))
    pdf.pages[0].cropbox = RectangleObject([60, 300, 500, 700])
    pdf.pages[0].rotate(rotation)
    (block,) = read(tmp_path, pdf).blocks
    image = Image.open(BytesIO(render_page(tmp_path / "original", "a.pdf", 1, 880)))
    assert (block.text, image.width, image.format) == ("The gate closes at dusk.", 880, "WEBP")
    assert sides(block.boxes[0]) == pytest.approx(ink(image), abs=0.008)


def test_page_images_are_limited_and_only_for_pages_that_exist(tmp_path):
    path = save(tmp_path, NOTICE)
    assert Image.open(BytesIO(render_page(path, "a.pdf", 1, 10**6))).width == MAX_WIDTH
    assert [has_page_images(name) for name in ("a.PDF", "b.tif", "c.docx")] == [True, True, False]
    for name, page in (("a.pdf", 0), ("a.pdf", 2), ("a.docx", 1)):
        with pytest.raises(NoSuchPage):
            render_page(path, name, page, 100)


def test_every_page_of_a_long_file_is_read_with_progress(tmp_path):
    progress = []
    pdf = writer(*(text(60, 300, f"Entry {n * 7} of the log.") for n in range(1100)))
    document = read(tmp_path, pdf, progress.append)
    assert [block.page for block in document.blocks] == list(range(1, 1101))
    assert progress == sorted(progress) and progress[-1] == 1


def test_too_many_pages_are_refused(tmp_path):
    with pytest.raises(UnreadableDocument, match="has 3 pages, and the limit is 2"):
        read(tmp_path, writer(*[NOTICE] * 3), limits=Limits(pages=2))


def test_a_damaged_page_is_reported_and_the_rest_is_read(tmp_path):
    pdf = writer(NOTICE, NOTICE)
    pdf.root_object["/Pages"]["/Kids"][1] = NumberObject(0)
    document = read(tmp_path, pdf)
    assert len(document.blocks) == 1
    assert document.warnings[0].startswith("Page 2: the file is damaged")


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_only_a_password_to_open_locks_a_file(tmp_path, algorithm):
    restricted, locked = writer(NOTICE), writer(NOTICE)
    restricted.encrypt("", "owner", permissions_flag=0, algorithm=algorithm)
    locked.encrypt("user", "owner", algorithm=algorithm)
    assert read(tmp_path, restricted).blocks[0].text == "The gate closes at dusk."
    with pytest.raises(UnreadableDocument, match=CORRUPT_OR_LOCKED):
        read(tmp_path, locked)


def test_filled_fields_stand_beside_their_labels(tmp_path):
    pdf = writer(text(60, 200, "Vessel:") + text(60, 240, "Insured:") + text(60, 280, "PIN:"))
    fields = [
        dictionary(FT="/Tx", V=TextStringObject("Grey Heron")),
        dictionary(FT="/Btn", V="/Yes", AS="/Yes", AP=dictionary(N=dictionary(Yes=dictionary()))),
        dictionary(FT="/Tx", V=TextStringObject("secret"), Ff=NumberObject(1 << 13)),
    ]
    for n, field in enumerate(fields):
        area = RectangleObject([150, 595 - 40 * n, 300, 613 - 40 * n])
        field.update(dictionary(Subtype="/Widget", Rect=area, T=TextStringObject(f"f{n}")))
    added = [pdf.add_annotation(0, field).indirect_reference for field in fields]
    pdf.root_object[NameObject("/AcroForm")] = dictionary(Fields=ArrayObject(added))
    pdf.add_annotation(0, FreeText(text="Paid in cash", rect=(60, 400, 200, 418)))
    found = " ".join(to_markdown(read(tmp_path, pdf)).split())
    assert found == "Vessel: Grey Heron Insured: ☒ PIN: Paid in cash"


def test_ligatures_private_bullets_and_wide_characters_become_plain(tmp_path):
    pdf = with_unicode_map(
        writer(text(60, 200, "# The @nal ~ list")), {"@": "ﬁ", "#": "\uf0b7", "~": "😀"}
    )
    assert read(tmp_path, pdf).blocks[0].text == "• The final 😀 list"


def test_right_to_left_text_is_in_reading_order(tmp_path):
    hebrew = dict(zip("abcdefg", "שלוםעדג", strict=True))
    pdf = with_unicode_map(writer(text(60, 200, "gfe PDF 42 dcba")), hebrew)
    assert read(tmp_path, pdf).blocks[0].text == "שלום 42 PDF עדג"


def test_ocr_is_decided_page_by_page(tmp_path):
    pdf = add_scan(writer(text(60, 300, "The signed note is attached."), ""), scan(NOTICE))
    document = read(tmp_path, pdf)
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, "The signed note is attached."),
        (3, "The gate closes at dusk."),
    ]
    assert not document.warnings
    (warning,) = read(tmp_path, add_scan(pdf, scan(NOTICE)), ocr=False).warnings
    assert warning.startswith("Pages 3–4:") and "Turn OCR on" in warning


def test_typed_text_on_a_scan_stays_exact_and_does_not_hide_the_scan(tmp_path):
    stamp = [
        "Received by the harbour office and filed under the terms of use that apply to it."
    ] * 3
    typed = with_unicode_map(
        writer(text(100, 150, "QZ 7") + lines(60, 740, stamp)), {"Q": "Щ", "Z": "ж"}
    )
    pdf = add_scan(writer(), scan(NOTICE))
    pdf.pages[0].merge_page(typed.pages[0])
    document = read(tmp_path, pdf)
    assert [block.text for block in document.blocks] == [
        "Щж 7",
        "The gate closes at dusk.",
        " ".join(stamp),
    ]
    assert not document.warnings


def test_a_portfolio_is_read_with_the_files_it_carries(tmp_path):
    pdf = writer(text(60, 300, "Open this in another viewer."))
    pdf.add_attachment("rules.pdf", save(tmp_path, NOTICE).read_bytes())
    pdf.add_attachment("tool.exe", b"MZ")
    assert len(read(tmp_path, pdf).blocks) == 1
    pdf.root_object[NameObject("/Collection")] = dictionary()
    document = read(tmp_path, pdf)
    assert [(block.page, block.text) for block in document.blocks[1:]] == [
        (None, "rules.pdf"),
        (None, "The gate closes at dusk."),
    ]
    assert document.warnings[0].startswith("tool.exe: Files of type .exe")


def test_a_dynamic_form_is_refused_with_the_remedy(tmp_path):
    pdf = writer(text(60, 300, "Please wait..."))
    pdf.root_object.update(
        dictionary(NeedsRendering=BooleanObject(True), AcroForm=dictionary(XFA=ArrayObject()))
    )
    with pytest.raises(UnreadableDocument, match="Print it to PDF"):
        read(tmp_path, pdf)


def test_a_garbled_text_layer_is_read_from_the_picture(tmp_path):
    sentence = ["Moorings are inspected every spring", "and after each heavy storm."]
    nonsense = {chr(code): chr(0xE000 + code) for code in range(65, 123)}
    pdf = with_unicode_map(writer(lines(60, 200, sentence, 14)), nonsense)
    assert to_markdown(read(tmp_path, pdf)).strip() == " ".join(sentence)
    with pytest.raises(UnreadableDocument, match=r"Page 1: .* garbled"):
        read(tmp_path, pdf, ocr=False)


@pytest.mark.parametrize(
    ("stated", "title"),
    [("Microsoft Word - draft3.doc", "Harbour rules"), ("Harbour rules at dusk",) * 2],
)
def test_a_stated_title_counts_only_if_the_opening_bears_it_out(tmp_path, stated, title):
    pdf = writer(text(100, 150, "Harbour rules", 24) + NOTICE)
    pdf.add_metadata({"/Title": stated})
    assert read(tmp_path, pdf).title == title
