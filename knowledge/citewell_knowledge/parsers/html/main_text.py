"""Chooses a page's main text.

trafilatura judges well what is clutter, but drops short lists, headings and cell contents. So its
result only selects among the blocks of the original page, and the structure around them is kept.
"""

import re
from collections import Counter
from collections.abc import Iterable
from copy import deepcopy

from lxml.html import HtmlElement

from citewell_knowledge.document import Block, BlockKind
from citewell_knowledge.parsers.decoding import clean
from citewell_knowledge.parsers.html.walker import Found, walk
from citewell_knowledge.parsers.tables import flat_text
from citewell_knowledge.parsers.text import paragraphs

_CLUTTER_TAGS = {"nav", "aside", "footer", "button", "dialog", "noscript", "textarea"}
_CLUTTER_ROLES = {"navigation", "banner", "contentinfo", "complementary", "search", "dialog"}
_CLUTTER_NAMES = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|menu|breadcrumbs?|sidebar|footer|comments?|share|sharing"
    r"|social|related|newsletter|subscribe|cookies?|consent|ads?|advert\w*|promo|banner|widget"
    r"|modal|popup|pagination|tags|meta|byline|author)(?![a-z])"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none")
_NOT_LETTERS = re.compile(r"[\W_]+")
_STRIDE = 12
_MOSTLY_LINKS = 0.5
_SAMPLE_ROWS = 30


def main_blocks(tree: HtmlElement) -> list[Block]:
    found = walk(tree)
    clutter = _clutter(tree, found)
    plain = [f for f in found if f.element not in clutter and f.link_share < _MOSTLY_LINKS]
    if found and len(plain) == len(found):
        return [f.block for f in found]  # A document, not a page of a site.

    extract = _Extract(tree)
    chosen = {i for i, f in enumerate(found) if extract.holds(f.block, f.element in clutter)}
    if 2 * sum(_size(found[i]) for i in chosen) < len(extract.letters):
        return paragraphs(extract.text)  # The text is in the page's data, not in its markup.
    if not chosen:
        return [f.block for f in plain]
    region = _region(tree, [found[i] for i in chosen])
    is_marked = region.tag in ("main", "article") or region.get("role") == "main"
    inside = set(region.iter())
    first, last = min(chosen), max(chosen)
    for index, item in enumerate(found):
        if item.element in inside and item.element not in clutter:
            is_structure = item.block.kind is not BlockKind.PARAGRAPH or item.element.tag in (
                "dt",
                "dd",
            )
            is_among = first < index < last
            if item.block.kind is BlockKind.HEADING or item.link_share >= _MOSTLY_LINKS:
                continue
            if is_structure and (is_marked or is_among):
                chosen.add(index)
    _add_headings(found, chosen, clutter)
    return [found[i].block for i in sorted(chosen)]


class _Extract:
    """What trafilatura takes for the main text, indexed for looking blocks up in it."""

    def __init__(self, tree: HtmlElement) -> None:
        import trafilatura

        sample = deepcopy(tree)
        for parent in sample.iter("table", "tbody"):
            del parent[_SAMPLE_ROWS:]  # Enough to judge a table by, and much quicker.
        self.text = clean(trafilatura.extract(sample, include_comments=False) or "")
        self.letters = _letters(self.text)
        self._lines = {_letters(part) for part in re.split(r"[\n|]", self.text)} - {""}
        self._runs = {self.letters[i : i + _STRIDE] for i in range(0, len(self.letters), _STRIDE)}

    def holds(self, block: Block, is_clutter: bool) -> bool:
        text = block.text.partition(" ")[2] if block.kind is BlockKind.LIST_ITEM else block.text
        if block.table is not None:
            rows = (*block.table.header, *block.table.rows)[:_SAMPLE_ROWS]
            text = " ".join(cell for row in rows for cell in row.cells)
        letters = _letters(text)
        if len(letters) < 3 * _STRIDE:
            lines = set(map(_letters, (text, block.text))) & self._lines
            return not is_clutter and bool(
                lines or set(map(_letters, text.split("\n"))) <= self._lines
            )
        runs = {letters[i : i + _STRIDE] for i in range(len(letters))} & self._runs
        return letters in self._lines or 2 * len(runs) * _STRIDE >= len(letters)


def _clutter(tree: HtmlElement, found: list[Found]) -> set[HtmlElement]:
    """The elements inside menus, footers and the like."""
    weights = _weights(f for f in found if f.link_share < _MOSTLY_LINKS)
    clutter: set[HtmlElement] = set()
    for element in tree.iter():
        names = f"{element.get('class', '')} {element.get('id', '')}".lower()
        # A wrapper of most of the page may well be named "has-sidebar".
        is_named = _CLUTTER_NAMES.search(names) and 2 * weights[element] < weights[tree]
        if (
            element.getparent() in clutter
            or element.tag in _CLUTTER_TAGS
            or element.get("role") in _CLUTTER_ROLES
            or "hidden" in element.attrib
            or _HIDING_STYLE.search(element.get("style", ""))
            or is_named
        ):
            clutter.add(element)
    return clutter


def _region(tree: HtmlElement, chosen: list[Found]) -> HtmlElement:
    """The innermost element around nearly all of the main text, or the <main> around that."""
    weights = _weights(chosen)
    region = tree
    while heavy := [child for child in region if weights[child] > 0.9 * weights[tree]]:
        region = heavy[0]
    around = (region, *region.iterancestors())
    return next(
        (e for e in around if e.tag in ("main", "article") or e.get("role") == "main"), region
    )


def _add_headings(found: list[Found], chosen: set[int], clutter: set[HtmlElement]) -> None:
    """Adds the headings that stand right above main text, and the page's title."""
    for index in reversed(range(len(found))):
        item = found[index]
        is_heading = item.block.kind is BlockKind.HEADING and item.element not in clutter
        if is_heading and index + 1 in chosen and item.link_share < _MOSTLY_LINKS:
            chosen.add(index)
    titles = [
        index
        for index, item in enumerate(found[: min(chosen) + 1])
        if item.block.kind is BlockKind.HEADING and item.block.level == 1
        if item.element not in clutter and item.link_share < _MOSTLY_LINKS
    ]
    chosen.update(titles[-1:])


def _weights(found: Iterable[Found]) -> Counter[HtmlElement]:
    """How much of the blocks' text each element holds."""
    weights: Counter[HtmlElement] = Counter()
    for item in found:
        size = _size(item)
        for element in (item.element, *item.element.iterancestors()):
            weights[element] += size
    return weights


def _size(item: Found) -> int:
    return len(flat_text([item.block]))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
