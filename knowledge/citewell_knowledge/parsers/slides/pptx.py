"""Reads a pptx file. python-pptx opens it and knows where shapes stand."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from pptx import Presentation
from pptx.slide import Slide as SourceSlide

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import (
    Container,
    Element,
    attribute,
    name_of,
    paragraph_text,
    parse_xml,
)
from citewell_knowledge.parsers.decoding import clean, one_line
from citewell_knowledge.parsers.drawings import chart_block, drawing_blocks, drawing_paragraphs
from citewell_knowledge.parsers.limits import check_pages
from citewell_knowledge.parsers.numbering import BULLET, list_marker
from citewell_knowledge.parsers.options import ParseJob
from citewell_knowledge.parsers.slides.slide import Slide
from citewell_knowledge.parsers.tables import Cell, table_block

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_TRANSITIONAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_MARGINS = ("ftr", "hdr", "dt", "sldNum")
_NUMBERING = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_SAME_LINE = 250_000  # In EMU, about 7 mm: shapes whose tops are this close are read left to right.


def read_pptx(job: ParseJob) -> list[Slide]:
    slides = Presentation(_transitional(job.path)).slides
    check_pages(len(slides), job.options.limits)
    return [_SlideReader(slide).read() for slide in slides]


def _transitional(path: Path) -> str | IO[bytes]:
    """python-pptx knows only the usual namespaces, so an ISO Strict file is given those."""
    with Container(path) as source:
        if not _STRICT.search(source.read("_rels/.rels")):
            return str(path)
        return io.BytesIO(source.rewritten(lambda _, data: _STRICT.sub(_TRANSITIONAL, data)))


class _SlideReader:
    def __init__(self, source: SourceSlide) -> None:
        self._source = source
        self._slide = Slide()
        # Placeholders take their position from the layout.
        self._inherited = {s.element: (s.top or 0, s.left or 0) for s in source.placeholders}

    def read(self) -> Slide:
        self._read_group(self._source.element.find("{*}cSld/{*}spTree"))
        if self._source.has_notes_slide:
            for shape in self._source.notes_slide.element.iter("{*}sp"):
                if _role(shape) not in _MARGINS:
                    self._slide.notes += drawing_paragraphs(shape)
        for relation in self._source.part.rels.values():
            if relation.reltype.endswith("/comments"):
                comments = parse_xml(relation.target_part.blob)
                self._slide.comments += (item.text or "" for item in comments.iter("{*}text"))
                self._slide.comments += drawing_paragraphs(comments)
        return self._slide

    def _read_group(self, group: Element) -> None:
        for shape in self._in_reading_order(group):
            name = name_of(shape)
            if name == "grpSp":
                self._read_group(shape)
            elif name == "sp":
                self._read_text(shape)
            elif name == "graphicFrame":
                self._slide.body += self._framed(shape)
            elif picture := attribute(shape.find("{*}blipFill/{*}blip"), "embed"):
                self._slide.pictures += self._part(picture)

    def _in_reading_order(self, group: Element) -> list[Element]:
        shapes = [
            shape
            for child in group
            for shape in (child[0] if name_of(child) == "AlternateContent" else [child])
        ]
        placed, line_top = [], None
        for index, (top, left) in sorted(
            enumerate(map(self._position, shapes)), key=lambda s: s[1]
        ):
            if line_top is None or top - line_top > _SAME_LINE:
                line_top = top
            placed.append((line_top, left, index))
        return [shapes[index] for _, _, index in sorted(placed)]

    def _position(self, shape: Element) -> tuple[int, int]:
        offset = next(shape.iter("{*}off"), None)
        if offset is None:
            return self._inherited.get(shape, (0, 0))
        return int(offset.get("y", "0")), int(offset.get("x", "0"))

    def _read_text(self, shape: Element) -> None:
        role = _role(shape)
        text = " ".join(drawing_paragraphs(shape))
        if role in ("title", "ctrTitle") and not self._slide.title:
            self._slide.title = text
        elif role in _MARGINS:
            self._slide.body.append(Block(BlockKind.MARGIN, text))
        else:
            self._slide.body += _paragraphs(shape, bulleted=role in ("body", "obj"))

    def _framed(self, frame: Element) -> Iterator[Block]:
        for table in frame.iter("{*}tbl"):
            yield table_block([list(_cells(row)) for row in table.iterfind("{*}tr")])
        for chart in frame.iter("{*}chart"):
            yield from (chart_block(parse_xml(data)) for data in self._part(attribute(chart, "id")))
        for diagram in frame.iter("{*}relIds"):
            for data in self._part(attribute(diagram, "dm")):
                yield from drawing_blocks(parse_xml(data))

    def _part(self, relation_id: str) -> list[bytes]:
        relation = self._source.part.rels.get(relation_id)
        return [] if relation is None or relation.is_external else [relation.target_part.blob]


def _role(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type", "obj")


def _paragraphs(shape: Element, bulleted: bool) -> Iterator[Block]:
    counts: dict[int, int] = {}  # By depth, the numbered items so far.
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        if not (text := clean(paragraph_text(paragraph)).strip()):
            continue
        depth = int(attribute(paragraph.find("{*}pPr"), "lvl", "0"))
        marks = {name_of(mark): mark for mark in paragraph.iterfind("{*}pPr/*")}
        numbering = marks.get("buAutoNum")
        count = counts.get(depth, 0)
        counts = {level: seen for level, seen in counts.items() if level < depth}
        if numbering is not None:
            counts[depth] = count + 1
            style = _NUMBERING.get(numbering.get("type", "")[:7], "1")
            marker = list_marker(count + int(numbering.get("startAt", "1")), style)
            yield Block(BlockKind.LIST_ITEM, f"{marker} {text}", depth)
        elif "buChar" in marks or (bulleted and "buNone" not in marks):
            yield Block(BlockKind.LIST_ITEM, f"{BULLET} {text}", depth)
        else:
            yield Block(BlockKind.PARAGRAPH, text)


def _cells(row: Element) -> Iterator[Cell]:
    for cell in row.iterfind("{*}tc"):
        if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
            text = one_line(" ".join(drawing_paragraphs(cell)))
            yield Cell(text, int(cell.get("gridSpan", "1")), int(cell.get("rowSpan", "1")))
