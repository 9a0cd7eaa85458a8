"""Reads an HTML tree into blocks, as a browser would lay it out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.decoding import clean
from citewell_knowledge.parsers.marks import Run, marked, strike
from citewell_knowledge.parsers.numbering import BULLET, list_marker
from citewell_knowledge.parsers.tables import Cell, flat_text, table_block

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = ("ul", "ol", "menu")
_UNSEEN = {"head", "script", "style", "template", "svg", "iframe", "select", "title", "rt", "rp"}
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *("address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd"),
    *("details", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"),
    *("header", "hr", "legend", "li", "main", "nav", "noscript", "p", "pre", "section", "summary"),
    *("table", "td", "textarea", "th", "tr"),
}
_STRUCK = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"text-decoration[^;]*line-through", re.IGNORECASE)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_PERMALINKS = ("¶", "#", "§", "🔗")
_LONGEST_CELL = 1500
_BREAK = "\u2028"  # Stands for <br> until the source's own line ends are collapsed.


class Found(NamedTuple):
    block: Block
    element: HtmlElement
    link_share: float  # How much of its text is links.


def parse_tree(markup: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # Browsers read on after these end tags, and libxml2 does not.
    markup = re.sub(r"</(?:body|html)\s*>", "", markup, flags=re.IGNORECASE)
    tree = document_fromstring(f"{markup}<p></p>".encode(), parser=parser)
    if any("depth" in error.message.lower() for error in parser.error_log):
        raise UnreadableDocument("The page's elements are nested more than 2,000 levels deep.")
    return tree


def all_blocks(markup: str) -> list[Block]:
    return [found.block for found in walk(parse_tree(markup))]


def walk(root: HtmlElement) -> list[Found]:
    return _Walker().read(root)


@dataclass(slots=True)
class _List:
    style: str | None  # None for bullets.
    number: int
    step: int


class _Walker:
    def __init__(self) -> None:
        self._found: list[Found] = []
        self._open: list[HtmlElement] = []  # The block elements around the current text.
        self._lists: list[_List] = []
        self._parts: list[Run] = []
        self._looks = [Run("")]  # For each open element, how its text looks.
        self._marker = ""
        self._heading = 0
        self._links = self._linked = 0

    def read(self, root: HtmlElement) -> list[Found]:
        self._open.append(root)
        if (row := root.getparent()) is not None:
            self._looks.append(_look(row, Run("")))
        events = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in events:
            if event == "start" and self._takes_whole(element):
                events.skip_subtree()
                skipped = element
            elif event == "start":
                self._enter(element)
                self._write(element.text)
            else:
                if element is not skipped:
                    self._leave(element)
                self._write(None if element is root else element.tail)
        self._flush()
        return self._found

    def _takes_whole(self, element: HtmlElement) -> bool:
        """Handles the elements whose children are not read as running text."""
        tag = element.tag
        if tag in _UNSEEN or (tag == "a" and element.text_content().strip() in _PERMALINKS):
            return True
        if tag == "pre":
            for line_break in element.iter("br"):
                line_break.text = "\n"
            code = marked(_runs(element, self._looks[-1]))
            block = Block(BlockKind.CODE, clean(code).strip("\n").rstrip())
        elif tag == "table" and (table := _data_table(element, self._looks[-1])):
            block = table
        else:
            return False
        self._flush()
        linked = sum(len(link.text_content()) for link in element.iterfind(".//a[@href]"))
        if text := flat_text([block]):
            self._found.append(Found(block, element, linked / len(text)))
        return True

    def _enter(self, element: HtmlElement) -> None:
        tag = element.tag
        self._looks.append(_look(element, self._looks[-1]))
        if tag in _BLOCKS:
            self._flush()
            self._open.append(element)
        if tag in _HEADINGS:
            self._heading = _HEADINGS[tag]
        elif tag in _LISTS:
            style = element.get("type", "1") if tag == "ol" else None
            step = -1 if "reversed" in element.attrib else 1
            first = len(element.findall("li")) if step < 0 else 1
            self._lists.append(_List(style, _integer(element, "start", first), step))
        elif tag == "li":
            self._marker = self._next_marker(element)
        elif tag == "br":
            self._parts.append(Run(_BREAK))
        elif tag == "a":
            self._links += "href" in element.attrib
        elif tag == "input" and self._is_tick_box(element):
            self._parts.append(Run("☒ " if "checked" in element.attrib else "☐ "))

    def _is_tick_box(self, field: HtmlElement) -> bool:
        """Outside lists and cells, a check box mostly opens a menu."""
        is_entry = bool(self._marker) or self._open[-1].tag in ("td", "th")
        return is_entry and field.get("type", "").lower() == "checkbox"

    def _leave(self, element: HtmlElement) -> None:
        tag = element.tag
        self._looks.pop()
        if tag in _BLOCKS:
            self._flush()
            self._open.pop()
        if tag in _HEADINGS:
            self._heading = 0
        elif tag in _LISTS:
            self._lists.pop()
        elif tag == "li":
            self._marker = ""
        elif tag == "a":
            self._links -= "href" in element.attrib

    def _next_marker(self, item: HtmlElement) -> str:
        if not self._lists or (style := self._lists[-1].style) is None:
            return BULLET
        number = _integer(item, "value", self._lists[-1].number)
        self._lists[-1].number = number + self._lists[-1].step
        return list_marker(number, style)

    def _write(self, text: str | None) -> None:
        if text:
            self._parts.append(Run(text, *self._looks[-1][1:]))
            self._linked += len(text.strip()) if self._links else 0

    def _flush(self) -> None:
        if not self._parts:
            return
        lines = (" ".join(line.split()) for line in marked(self._parts).split(_BREAK))
        text = clean("\n".join(lines)).strip()
        link_share = self._linked / max(len(text), 1)
        self._parts, self._linked = [], 0
        for paragraph in filter(None, map(str.strip, text.split("\n\n"))):
            block = Block(BlockKind.PARAGRAPH, paragraph)
            if self._heading:
                block = Block(BlockKind.HEADING, " ".join(paragraph.split()), self._heading)
            elif self._marker:
                depth = max(len(self._lists) - 1, 0)
                block = Block(BlockKind.LIST_ITEM, f"{self._marker} {paragraph}", depth)
            self._marker = ""
            self._found.append(Found(block, self._open[-1], link_share))


def _look(element: HtmlElement, around: Run) -> Run:
    style = element.get("style", "")
    if element.tag in _STRUCK or (style and _STRUCK_STYLE.search(style)):
        around = around._replace(struck=True)
    if element.tag == "sup" or (style and _RAISED_STYLE.search(style)):
        around = around._replace(raised=True)
    return around


def _runs(root: HtmlElement, around: Run) -> Iterator[Run]:
    looks = [around]
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if event == "start":
            looks.append(_look(element, looks[-1]))
            yield looks[-1]._replace(text=element.text or "")
        elif element is not root:
            looks.pop()
            yield looks[-1]._replace(text=element.tail or "")


def _data_table(table: HtmlElement, around: Run) -> Block | None:
    """None for a table that only arranges the page."""
    rows = list(_children(table, "tr"))
    cells = [list(_children(row, "td", "th")) for row in rows]
    is_marked = any(cell.tag == "th" for row in cells for cell in row)
    if table.get("role") == "presentation" or len(rows) < 2 or max(map(len, cells)) < 2 - is_marked:
        return None
    if next(table.iterfind(".//table//table"), None) is not None:
        return None
    if not is_marked and (
        next(table.iterdescendants("table", "pre", "h1", "h2", "h3"), None) is not None
        or any(len(cell.text_content()) > _LONGEST_CELL for row in cells for cell in row)
    ):
        return None
    in_head = set(table.iterfind("thead/tr"))
    is_header = [
        row in in_head or all(c.tag == "th" or not c.text_content().strip() for c in own)
        for row, own in zip(rows, cells, strict=True)
    ]
    struck = _look(table, around).struck
    grid = [[_cell(cell, struck) for cell in row] for row in cells]
    caption = " ".join(map(_text, table.iterchildren("caption")))
    block = table_block(grid, [*is_header, False].index(False), caption)
    if is_marked and not is_header[0] and all(row[0].tag == "th" for row in cells if row):
        return _without_header(block)
    return block


def _without_header(block: Block) -> Block:
    """For a table whose labels run down its first column."""
    if block.table is None:
        return block
    rows = block.table.header + block.table.rows
    return replace(block, table=replace(block.table, header=(), rows=rows))


def _children(parent: HtmlElement, *tags: str) -> Iterator[HtmlElement]:
    """Looks through wrappers such as <tbody> and <form>, but not into another table."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag != "table":
            yield from _children(child, *tags)


def _cell(cell: HtmlElement, struck: bool) -> Cell:
    text = strike(_text(cell).replace("~~", "")) if struck else _text(cell)
    return Cell(text, max(_integer(cell, "colspan", 1), 1), _integer(cell, "rowspan", 1))


def _text(cell: HtmlElement) -> str:
    row = cell.getparent()
    if not (len(cell) or cell.get("style") or (row is not None and row.get("style"))):
        return " ".join(clean(cell.text or "").split())
    # A tick or a cross is often a picture.
    names = " ".join(clean(picture.get("alt", "")) for picture in cell.iter("img"))
    return flat_text(found.block for found in walk(cell)) or " ".join(names.split())


def _integer(element: HtmlElement, name: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.get(name, ""))
    return int(digits[1]) if digits else default
