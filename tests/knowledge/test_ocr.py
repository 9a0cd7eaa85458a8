import shutil
import subprocess
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from citewell_knowledge.errors import KnowledgeError, UnreadableDocument
from citewell_knowledge.pages import render_page
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.image import read_picture
from citewell_knowledge.parsers.options import Limits, ParseOptions
from support.needs import need
from support.pdfs import ink, lines, scan, sides, table, text

LINES = ["The slipway is closed on Monday", "while the winch is being repaired."]
DEJAVU = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")


def notice():
    return scan(lines(30, 50, LINES, 14)).crop((0, 0, 640, 320))


def read(folder, image, name="scan.png", saving=None, report=None, **options):
    image.save(folder / name, **saving or {})
    return parse(folder / name, name, ParseOptions(**options), report)


def need_tesseract(language):
    listed = shutil.which("tesseract") and subprocess.check_output(
        ["tesseract", "--list-langs"], text=True
    )
    need(listed and language in listed.split(), f"Tesseract with {language}")


@pytest.fixture(params=[None, "eng"], ids=["bundled", "tesseract"])
def languages(request):
    if request.param:
        need_tesseract(request.param)
    return request.param


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 2])
def test_a_turned_scan_is_read_and_its_box_lies_on_the_ink(tmp_path, languages, angle):
    image = notice().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    (block,) = read(tmp_path, image, tesseract_languages=languages).blocks
    assert block.text == " ".join(LINES)
    assert sides(block.boxes[0]) == pytest.approx(ink(image), abs=0.04)


def test_boxes_and_page_image_both_follow_exif(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    (block,) = read(tmp_path, notice().rotate(90, expand=True), "a.JPG", {"exif": exif}).blocks
    shown = Image.open(BytesIO(render_page(tmp_path / "a.JPG", "a.JPG", 1, 320)))
    assert shown.size == (320, 160)
    assert sides(block.boxes[0]) == pytest.approx(ink(shown), abs=0.04)


def test_each_frame_of_a_tiff_is_a_page_and_an_empty_one_is_reported(tmp_path):
    progress = []
    others = [
        Image.new("1", (300, 300), 1),
        scan(text(30, 50, "Signed by the warden", 14)).crop((0, 0, 500, 200)),
    ]
    document = read(
        tmp_path, notice(), "a.tif", {"save_all": True, "append_images": others}, progress.append
    )
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, " ".join(LINES)),
        (3, "Signed by the warden"),
    ]
    assert document.warnings[0].startswith("Page 2: OCR found no text")
    assert progress == sorted(progress) and progress[-1] == 1


def transparent(image):
    black = Image.new("RGBA", image.size)
    black.putalpha(image.point(lambda value: 255 - value))
    return black


def sixteen_bit(image):
    return image.convert("I").point(lambda value: value * 200 + 9000).convert("I;16")


@pytest.mark.parametrize("variant", [transparent, sixteen_bit])
def test_other_kinds_of_pixel_read_alike(tmp_path, variant):
    assert read(tmp_path, variant(notice())).blocks[0].text == " ".join(LINES)


def test_a_skewed_scanned_table_keeps_its_cells(tmp_path):
    rows = [["Boat", "Remark"], ["Tern", "Sails daily\nExcept Sunday"], ["Skua", "Charter"]]
    image = scan(table(30, 30, rows, ruled=True)).rotate(1, Image.Resampling.BICUBIC, fillcolor=255)
    (found,) = [block.table for block in read(tmp_path, image).blocks]
    assert [row.cells for row in found.rows] == [
        ("Tern", "Sails daily Except Sunday"),
        ("Skua", "Charter"),
    ]


def test_another_script_is_reported_with_the_remedy_which_works(tmp_path):
    need(DEJAVU.exists(), "the DejaVu fonts")
    need_tesseract("rus")
    sentence = "Причал закрыт до пятницы из-за ремонта лебёдки"
    image = Image.new("L", (1100, 160), 255)
    ImageDraw.Draw(image).text((30, 50), sentence, font=ImageFont.truetype(DEJAVU, 36))
    with pytest.raises(UnreadableDocument, match=r"Page 1: .*CITEWELL_TESSERACT_LANGUAGES"):
        read(tmp_path, image)
    assert read(tmp_path, image, tesseract_languages="rus+eng").blocks[0].text == sentence


def test_a_missing_tesseract_or_language_is_named(tmp_path, monkeypatch):
    need_tesseract("eng")
    with pytest.raises(KnowledgeError, match="no model for xyz"):
        read(tmp_path, notice(), tesseract_languages="eng+xyz")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(KnowledgeError, match="not installed"):
        read(tmp_path, notice(), tesseract_languages="eng")


def test_too_many_pixels_are_refused(tmp_path):
    with pytest.raises(UnreadableDocument, match="640 × 320 pixels"):
        read(tmp_path, notice(), limits=Limits(pixels=1000))


def test_a_picture_in_another_file_has_text_but_no_place():
    file = BytesIO()
    notice().save(file, "PNG")
    (block,) = read_picture(file.getvalue(), ParseOptions())
    assert (block.text, block.page, block.boxes) == (" ".join(LINES), None, ())
    assert read_picture(file.getvalue(), ParseOptions(ocr=False)) == []
    assert read_picture(b"<svg/>", ParseOptions()) == []
