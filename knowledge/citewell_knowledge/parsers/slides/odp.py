"""Reads an OpenDocument presentation."""

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import Container, Element, attribute, name_of
from citewell_knowledge.parsers.numbering import BULLET
from citewell_knowledge.parsers.open_document import Styles
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.slides.slide import Slide
from citewell_knowledge.parsers.tables import Cell, table_block

_MARGINS = ("header", "footer", "date-time", "page-number")


def read_odp(job: ParseJob) -> list[Slide]:
    slides = []
    with Container(job.path) as container:
        stored, styles = set(container.namelist()), Styles(container)
        for page in container.elements("content.xml", "style", "page"):
            if name_of(page) == "style":
                styles.add(page)
                continue
            slides.append(slide := Slide())
            _read(page, slide, styles, depth=-1)
            pictures = (attribute(image, "href") for image in page.iter("{*}image"))
            slide.pictures += (container.read(name) for name in pictures if name in stored)
    return slides


def _read(parent: Element, slide: Slide, styles: Styles, depth: int) -> None:
    for element in parent:
        name, role = name_of(element), attribute(element, "class")
        if name == "notes":
            slide.notes += (
                styles.text(f) for f in element if attribute(f, "class") not in _MARGINS
            )
        elif name == "annotation":
            slide.comments.append(styles.text(element))
        elif role == "title" and not slide.title:
            slide.title = styles.text(element)
        elif role in _MARGINS:
            slide.body.append(Block(BlockKind.MARGIN, styles.text(element)))
        elif name == "table":
            rows = element.iter("{*}table-row")
            slide.body.append(
                table_block([[_cell(c, styles) for c in r.iterfind("{*}table-cell")] for r in rows])
            )
        elif name not in ("p", "h"):
            _read(element, slide, styles, depth + (name == "list"))
        elif (text := styles.text(element)) and depth >= 0:
            slide.body.append(Block(BlockKind.LIST_ITEM, f"{BULLET} {text}", depth))
        elif text:
            slide.body.append(Block(BlockKind.PARAGRAPH, text))


def _cell(cell: Element, styles: Styles) -> Cell:
    spans = (int(attribute(cell, f"number-{way}-spanned", "1")) for way in ("columns", "rows"))
    return Cell(styles.text(cell), *spans)
