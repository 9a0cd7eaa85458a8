"""Prepares docx and odt files: each comment becomes a paragraph after the one that it is on."""

import io
import re

from lxml import etree

from citewell_knowledge.parsers.containers import (
    Container,
    Element,
    attribute,
    is_exponent,
    open_document_text,
)
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.drawings import drawing_paragraphs
from citewell_knowledge.parsers.word.prepared import Prepared, comment_text, margins

_ODT_BODY = "content.xml"
_LARGE_BODY = 10_000_000
_LOOKS = re.compile(
    rb"<w:(?:rFonts|sz|szCs|lang|color|[biu]|[bi]Cs|spacing|ind|jc|shd|kern|noProof|proofErr|tcW"
    rb"|vAlign|top|left|bottom|right|highlight|lastRenderedPageBreak)(?: [^<>]*)?/>"
)
_RUN_BREAK = re.compile(rb'</w:t></w:r><w:r(?: [^<>]*)?><w:t xml:space="preserve">')


def prepare_docx(data: bytes) -> Prepared:
    with Container(io.BytesIO(data)) as container:
        main = container.main_part()
        comments = {
            attribute(item, "id"): comment_text(text, attribute(item, "author"))
            for part in container.related(main, "comments")
            for item in container.xml(part).iterchildren("{*}comment")
            if (text := " ".join(drawing_paragraphs(item)))
        }
        with container.stream(main) as stream:
            has_superscripts = b'"superscript"' in stream.read()
        if comments or has_superscripts:
            body = container.xml(main)
            _mark_exponents(body)
            for reference in reversed(list(body.iter("{*}commentReference"))):
                if text := comments.pop(attribute(reference, "id"), ""):
                    _add_paragraph(reference, text, "r", "t")
            data = _with_part(container, main, body)
        if (
            max(item.file_size for item in container.infolist() if item.filename.endswith(".xml"))
            > _LARGE_BODY
        ):
            data = _simplified(data, main)
        parts = map(container.xml, container.related(main, "header", "footer"))
        return Prepared(data, margins(text for part in parts for text in drawing_paragraphs(part)))


def _mark_exponents(body: Element) -> None:
    """anydoc does not say which text is raised."""
    for run in (run for mark in body.iter("{*}vertAlign") for run in mark.iterancestors("{*}r")):
        if is_exponent(run) and (text := run.find("{*}t")) is not None:
            text.text = f"^{text.text}"


def _simplified(data: bytes, part: str) -> bytes:
    """anydoc stops at two million XML nodes, and in a long document most of those are fonts."""

    def change(name: str, xml: bytes) -> bytes:
        if name != part:
            return xml
        xml = _LOOKS.sub(b"", xml).replace(b"<w:rPr></w:rPr>", b"")
        return _RUN_BREAK.sub(b"", xml.replace(b"<w:t>", b'<w:t xml:space="preserve">'))

    with Container(io.BytesIO(data)) as container:
        return container.rewritten(change)


def prepare_odt(data: bytes) -> Prepared:
    """anydoc would run comments and text boxes into the sentence that they are anchored in."""
    with Container(io.BytesIO(data)) as container:
        body = container.xml(_ODT_BODY)
        anchored = list(body.iter("{*}annotation", "{*}text-box", "{*}custom-shape"))
        for item in reversed(anchored):
            if str(item.tag).endswith("annotation"):
                author = item.findtext("{*}creator") or ""
                _add_paragraph(item, comment_text(open_document_text(item), author))
                item.clear(keep_tail=True)
            elif (paragraph := _paragraph_around(item)) is not None:
                for child in list(
                    item.iterchildren("{*}p", "{*}h", "{*}list", "{*}table", reversed=True)
                ):
                    paragraph.addnext(child)
        if anchored:
            data = _with_part(container, _ODT_BODY, body)
        styles = [container.xml(name) for name in container.namelist() if name == "styles.xml"]
        found = (margin for part in styles for margin in part.iter("{*}header", "{*}footer"))
        return Prepared(data, margins(one_line(open_document_text(margin)) for margin in found))


def _paragraph_around(element: Element) -> Element | None:
    return next(element.iterancestors("{*}p", "{*}h"), None)


def _add_paragraph(anchor: Element, text: str, *inner_names: str) -> None:
    if (paragraph := _paragraph_around(anchor)) is None:
        return
    namespace = etree.QName(paragraph).namespace
    paragraph.addnext(element := etree.Element(f"{{{namespace}}}p"))
    for name in inner_names:
        element = etree.SubElement(element, f"{{{namespace}}}{name}")
    element.text = text


def _with_part(container: Container, part: str, root: Element) -> bytes:
    xml = etree.tostring(root, encoding="UTF-8")
    return container.rewritten(lambda name, data: xml if name == part else data)
