"""Chooses a page's main text.

trafilatura judges well what is clutter, but drops short lists, headings and cell contents. So its
result only selects among the blocks of the original page, and the structure around them is kept.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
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
_NOTE_NAMES = re.compile(
    r"(?<![a-z])(?:note|footnotes?|tip|warning|caution|danger|important|admonition|callout)(?![a-z])"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none")
_NOT_LETTERS = re.compile(r"[\W_]+")
_NAMED_BY_HEADING = {"section", "h1", "h2", "h3", "h4", "h5", "h6", "dt", "a"}
_STRIDE = 12
_SURE_MATCH = 3 * _STRIDE  # Fewer letters may also stand in a menu.
_MOSTLY_LINKS = 0.5
_SAMPLE_ROWS = 30


def main_blocks(tree: HtmlElement) -> list[Block]:
    found = walk(tree)
    prose = [f for f in found if f.link_share < _MOSTLY_LINKS]
    if len(prose) == len(found) and not any(map(_is_marked_as_clutter, tree.iter())):
        return [f.block for f in found]  # A document, not a page of a site.

    extract = _Extract(tree)
    matches = {i: size for i, f in enumerate(found) if (size := extract.match(f.block))}
    sure = {i for i, size in matches.items() if size >= _SURE_MATCH}
    clutter = _clutter(tree, [found[i] for i in sure])
    chosen = sure | {i for i in matches if found[i].element not in clutter}
    if 2 * sum(_size(found[i]) for i in matches) < len(extract.letters):
        return paragraphs(extract.text)  # The text is in the page's data, not in its markup.
    if not chosen:
        return [f.block for f in prose if f.element not in clutter] or [f.block for f in found]
    chosen |= {i for i in _dropped(tree, found, chosen) if found[i].element not in clutter}
    _add_headings(found, chosen, clutter)
    return [found[i].block for i in sorted(chosen)]


def _dropped(tree: HtmlElement, found: list[Found], chosen: set[int]) -> Iterator[int]:
    """What stands amid the main text, and all lists, tables and code in a marked main part."""
    region = _region(tree, [found[i] for i in chosen])
    inside = set(region.iter())
    first, last = min(chosen), max(chosen)
    for index, (block, element, link_share) in enumerate(found):
        if element not in inside or block.kind is BlockKind.HEADING:
            continue
        is_structure = block.kind is not BlockKind.PARAGRAPH or element.tag in ("dt", "dd")
        # Captions, dates and teasers are set in other elements, or have a class.
        is_plain = element.tag == "p" and not element.xpath("@class | ancestor::figure")
        is_amid = first < index < last
        is_structure |= any(map(_is_note, (element, *element.iterancestors("aside", "details"))))
        is_wanted = (is_amid or _is_main(region)) if is_structure else (is_amid and is_plain)
        if is_wanted and (link_share < _MOSTLY_LINKS or (block.table and is_amid)):
            yield index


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

    def match(self, block: Block) -> int:
        """The block's number of letters if it is in the extract, else 0."""
        text = block.text.partition(" ")[2] if block.kind is BlockKind.LIST_ITEM else block.text
        if block.table is not None:
            rows = (*block.table.header, *block.table.rows)[:_SAMPLE_ROWS]
            text = "\n".join(cell for row in rows for cell in row.cells)
        letters = _letters(text)
        lines = set(map(_letters, text.split("\n"))) - {""}
        is_held = lines <= self._lines or not self._lines.isdisjoint(
            (letters, _letters(block.text))
        )
        if not is_held and len(letters) >= _SURE_MATCH:
            runs = {letters[i : i + _STRIDE] for i in range(len(letters))} & self._runs
            is_held = 2 * len(runs) * _STRIDE >= len(letters)
        return len(letters) * is_held


def _clutter(tree: HtmlElement, main_text: list[Found]) -> set[HtmlElement]:
    """The elements inside menus, footers and the like."""
    weights = _weights(main_text)
    clutter: set[HtmlElement] = set()
    for element in tree.iter():
        # The main text's own wrapper may be named "has-sidebar", or be a <nav> left unclosed.
        is_wrapper = 2 * weights[element] > weights[tree] or element.tag in ("html", "body", "main")
        if element.getparent() in clutter or (_is_marked_as_clutter(element) and not is_wrapper):
            clutter.add(element)
    return clutter


def _is_marked_as_clutter(element: HtmlElement) -> bool:
    # A section's id repeats its heading, which may well be "Cookies".
    identifier = "" if element.tag in _NAMED_BY_HEADING else element.get("id", "")
    names = f"{element.get('class', '')} {identifier}".lower()
    is_hidden = "hidden" in element.attrib or _HIDING_STYLE.search(element.get("style", ""))
    if "menu" in names and not element.xpath("ancestor::a | descendant-or-self::a | .//button"):
        names = names.replace("menu", "")  # With nothing to click, it is a restaurant's.
    return bool(
        (element.tag in _CLUTTER_TAGS and not _is_note(element))
        or element.get("role") in _CLUTTER_ROLES
        or (is_hidden and element.get("role") != "tabpanel")
        or (element.tag != "span" and _CLUTTER_NAMES.search(names))
    )


def _is_note(element: HtmlElement) -> bool:
    """A warning, footnote or folded answer belongs to the text, though it is set apart."""
    names = f"{element.get('class', '')} {element.get('role', '')}".lower()
    return element.tag == "details" or (element.tag == "aside" and bool(_NOTE_NAMES.search(names)))


def _is_main(element: HtmlElement) -> bool:
    return element.tag in ("main", "article") or element.get("role") == "main"


def _region(tree: HtmlElement, chosen: list[Found]) -> HtmlElement:
    """The innermost element around nearly all of the main text, or the <main> around that."""
    weights = _weights(chosen)
    region = tree
    while heavy := [child for child in region if weights[child] > 0.9 * weights[tree]]:
        region = heavy[0]
    return next(filter(_is_main, (region, *region.iterancestors())), region)


def _add_headings(found: list[Found], chosen: set[int], clutter: set[HtmlElement]) -> None:
    """Adds the headings that stand right above main text, and the page's title."""
    for index in reversed(range(len(found))):
        item = found[index]
        is_heading = item.block.kind is BlockKind.HEADING and item.element not in clutter
        is_teaser = item.link_share >= _MOSTLY_LINKS and not item.element.xpath(
            ".//a[contains(@href, '#')]"
        )
        if is_heading and index + 1 in chosen and not is_teaser:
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
