"""What stands beside a document's body: comments, page headers and footers."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.containers import (
    Container,
    attribute,
    open_document_text,
    paragraph_text,
)
from citewell_knowledge.parsers.decoding import one_line
from citewell_knowledge.parsers.drawings import drawing_paragraphs


class Aside(NamedTuple):
    block: Block
    anchor: str = ""  # The text of the paragraph that it is attached to.


def comment(text: str, author: str = "", anchor: str = "") -> Aside:
    label = f"Comment by {author}" if author else "Comment"
    return Aside(Block(BlockKind.PARAGRAPH, one_line(f"{label}: {text}")), anchor)


def margins(texts: Iterable[str]) -> list[Aside]:
    return [Aside(Block(BlockKind.MARGIN, text)) for text in dict.fromkeys(texts) if text]


def docx_asides(path: Path) -> Iterator[Aside]:
    with Container(path) as container:
        main = container.main_part()
        for part in container.related(main, "comments"):
            anchors = {
                attribute(reference, "id"): paragraph_text(paragraph)
                for paragraph in container.elements(main, "p")
                for reference in paragraph.iter("{*}commentReference")
            }
            for item in container.xml(part).iterchildren("{*}comment"):
                if text := " ".join(drawing_paragraphs(item)):
                    anchor = anchors.get(attribute(item, "id"), "")
                    yield comment(text, attribute(item, "author"), anchor)
        parts = container.related(main, "header", "footer")
        yield from margins(text for p in parts for text in drawing_paragraphs(container.xml(p)))


def odt_asides(path: Path) -> Iterator[Aside]:
    with Container(path) as container:
        for item in container.xml("content.xml").iter("{*}annotation"):
            paragraph = next(item.iterancestors("{*}p", "{*}h"), item)
            author = item.findtext("{*}creator") or ""
            yield comment(open_document_text(item), author, open_document_text(paragraph))
        if "styles.xml" in container.namelist():
            found = container.xml("styles.xml").iter("{*}header", "{*}footer")
            yield from margins(one_line(open_document_text(margin)) for margin in found)
