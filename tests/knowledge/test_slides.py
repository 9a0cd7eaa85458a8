import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.containers import Container
from citewell_knowledge.parsers.options import Limits
from support.reading import SAMPLES, chunks_of, read, tables, texts

BLANK_LAYOUT = 6


@pytest.fixture
def deck():
    return Presentation()


def read_deck(deck, tmp_path):
    deck.save(tmp_path / "deck.pptx")
    return read(tmp_path / "deck.pptx")


@pytest.mark.parametrize("extension", ["pptx", "ppt", "odp"])
def test_slide_numbers_are_pages_and_notes_stay_with_their_slide(extension):
    document = read(SAMPLES / f"harvest.{extension}")
    first, last = chunks_of(document)
    assert (first.page, first.section, last.page, document.page_count) == (
        1,
        ("Harvest plan",),
        3,
        3,
    )
    assert first.text.endswith("Pick the pears first\nNotes: Mention the ladders")
    assert last.text == "Yields\nFruit | Crates\nQuince | 40"


@pytest.mark.parametrize("extension", ["pptx", "ppt", "odp"])
def test_too_many_slides(extension):
    with pytest.raises(UnreadableDocument, match="limit is 2"):
        read(SAMPLES / f"harvest.{extension}", limits=Limits(pages=2))


def test_shapes_are_read_as_they_stand_and_numbered_as_they_show(deck, tmp_path):
    shapes = deck.slides.add_slide(deck.slide_layouts[BLANK_LAYOUT]).shapes
    for text, left, top in [("Wash\nDry", 1, 9), ("Right", 12, 1), ("Left", 1, 1.2)]:
        shapes.add_textbox(Cm(left), Cm(top), Cm(5), Cm(2)).text_frame.text = text
    for paragraph in shapes[0].text_frame.paragraphs:
        properties = paragraph._p.get_or_add_pPr()
        numbering = properties.tag.replace("pPr", "buAutoNum")
        properties.append(properties.makeelement(numbering, type="romanUcPeriod", startAt="3"))
    assert texts(read_deck(deck, tmp_path)) == ["Slide 1", "Left", "Right", "III. Wash", "IV. Dry"]


def test_a_chart_becomes_a_table(deck, tmp_path):
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", (0.25, 0.75))
    shapes = deck.slides.add_slide(deck.slide_layouts[BLANK_LAYOUT]).shapes
    shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Cm(9), Cm(9), data)
    assert tables(read_deck(deck, tmp_path)) == [(["|Share"], ["North|25%", "South|75%"])]


def test_iso_strict_namespaces(tmp_path):
    def strict(_, xml):
        for family in (b"presentationml", b"drawingml", b"officeDocument"):
            usual = b"schemas.openxmlformats.org/%s/2006/" % family
            xml = xml.replace(usual, b"purl.oclc.org/ooxml/%s/" % family)
        return xml

    with Container(SAMPLES / "harvest.pptx") as container:
        content = container.rewritten(strict)
    assert read(tmp_path / "strict.pptx", content) == read(SAMPLES / "harvest.pptx")
