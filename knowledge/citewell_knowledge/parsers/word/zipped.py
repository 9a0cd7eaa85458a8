"""Prepares docx, odt and epub files. A comment becomes a paragraph after the one that it is on."""

import io
import re
from functools import partial

from lxml import etree

from citewell_knowledge.parsers.containers import Container, Element, attribute, is_on, parse_xml
from citewell_knowledge.parsers.drawings import drawing_paragraphs
from citewell_knowledge.parsers.open_document import Look, Styles
from citewell_knowledge.parsers.word.prepared import Prepared, comment_text, margins
from citewell_knowledge.parsers.word.raised import raised_as_italic

_ODT_BODY = "content.xml"
_LARGE_BODY = 10_000_000
_LOOKS = re.compile(
    rb"<w:(?:rFonts|sz|szCs|lang|color|[bu]|[bi]Cs|spacing|ind|jc|shd|kern|noProof|proofErr|tcW"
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
        hiding = {
            attribute(style, "styleId")
            for part in container.related(main, "styles")
            for style in container.xml(part).iterchildren("{*}style")
            if is_on(style.find("{*}rPr/{*}vanish"))
        }
        texts = {p.lower() for p in (main, *container.related(main, "footnotes", "endnotes"))}

        def change(part: str, data: bytes) -> bytes:
            if part.lower() in texts and (comments or hiding or b"vanish" in data):
                root = parse_xml(data)
                _drop_hidden_runs(root, hiding)
                for reference in reversed(list(root.iter("{*}commentReference"))):
                    if text := comments.pop(attribute(reference, "id"), ""):
                        _add_paragraph(reference, text, "r", "t")
                data = etree.tostring(root, encoding="UTF-8")
            data = raised_as_italic("docx", part, data)
            return _simplified(data) if part == main and len(data) > _LARGE_BODY else data

        parts = map(container.xml, container.related(main, "header", "footer"))
        found = margins(text for part in parts for text in drawing_paragraphs(part))
        return Prepared(container.rewritten(change), found)


def _drop_hidden_runs(root: Element, hiding_styles: set[str]) -> None:
    def is_hidden(properties: Element | None, inherited: bool) -> bool:
        if properties is None:
            return inherited
        if (own := properties.find("{*}vanish")) is not None:
            return is_on(own)
        return inherited or attribute(properties.find("{*}rStyle"), "val") in hiding_styles

    for paragraph in list(root.iter("{*}p")):
        by_style = attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") in hiding_styles
        for run in list(paragraph.iter("{*}r")):
            if is_hidden(run.find("{*}rPr"), by_style):
                etree.strip_elements(run, "{*}t")  # The rest may open or close a field.
        is_empty = paragraph.find(".//{*}t") is None
        if is_empty and is_hidden(paragraph.find("{*}pPr/{*}rPr"), by_style):
            etree.strip_elements(paragraph, "{*}pPr")  # It must not take a number in its list.


def _simplified(xml: bytes) -> bytes:
    """anydoc stops at two million XML nodes, and in a long document most of those are fonts."""
    xml = _LOOKS.sub(b"", xml).replace(b"<w:rPr></w:rPr>", b"")
    return _RUN_BREAK.sub(b"", xml.replace(b"<w:t>", b'<w:t xml:space="preserve">'))


def prepare_odt(data: bytes) -> Prepared:
    """anydoc would run comments and text boxes into the sentence that they are anchored in."""
    with Container(io.BytesIO(data)) as container:
        body, styles = container.xml(_ODT_BODY), Styles(container)
        for style in body.iter("{*}style"):
            styles.add(style)
        _drop_hidden_spans(body, styles, {})
        for item in reversed(list(body.iter("{*}annotation", "{*}text-box", "{*}custom-shape"))):
            if str(item.tag).endswith("annotation"):
                author = item.findtext("{*}creator") or ""
                _add_paragraph(item, comment_text(styles.text(item), author))
                item.clear(keep_tail=True)
            elif (paragraph := _paragraph_around(item)) is not None:
                for child in list(
                    item.iterchildren("{*}p", "{*}h", "{*}list", "{*}table", reversed=True)
                ):
                    paragraph.addnext(child)

        def change(part: str, data: bytes) -> bytes:
            xml = etree.tostring(body, encoding="UTF-8") if part == _ODT_BODY else data
            return raised_as_italic("odt", part, xml)

        pages = [container.xml(name) for name in container.namelist() if name == "styles.xml"]
        found = (margin for part in pages for margin in part.iter("{*}header", "{*}footer"))
        return Prepared(container.rewritten(change), margins(map(styles.text, found)))


def _drop_hidden_spans(element: Element, styles: Styles, around: Look) -> None:
    look = styles.look(element, around)
    if is_hidden := look.get("hidden"):
        element.text = None
    for child in element:
        _drop_hidden_spans(child, styles, look)
        if is_hidden:
            child.tail = None


def prepare_epub(data: bytes) -> Prepared:
    with Container(io.BytesIO(data)) as container:
        return Prepared(container.rewritten(partial(raised_as_italic, "epub")))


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
