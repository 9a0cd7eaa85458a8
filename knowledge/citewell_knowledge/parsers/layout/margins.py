"""Running headers, footers and page numbers.

Text at the top or bottom of a page is a margin only if it recurs unchanged, apart from a number
that counts the pages. So an invoice number or a total that differs from page to page stays.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from citewell_knowledge.document import BlockKind
from citewell_knowledge.parsers.layout.model import Part, Style

_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:page\s|[a-z]-)?(?:\d{1,3}|[ivx]{1,6})(?:\s?(?:/|of)\s?\d{1,4})?[-–—\s]*",
    re.IGNORECASE,
)
_COUNTER = re.compile(r"(?<![\d.,])\d{1,4}(?!\d|[.,]\d)")
_NUMBER_LABEL = re.compile(r"(?:#|\b(?:no|nr|number|id|ref|invoice|order|receipt))[\s.:-]*$")
_IDENTIFIER = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?!\d))\d{4}|\d[.,]\d\d(?![\d./])")
EDGE = 0.13  # The share of a page's height, at its top and bottom, where margins usually are.
_LONGEST = 300

_Signature = tuple[str, int | None]  # The text, and how far its number is from the page's.


def mark_margins(parts: list[Part], page_count: int, body: Style) -> None:
    edges = [
        edge for _, page in groupby(parts, lambda part: part.page) for edge in _edges(list(page))
    ]
    candidates = {id(part): part for edge in edges for part in edge}
    signatures = {key: _signatures(part) for key, part in candidates.items()}
    pages: dict[_Signature, set[int]] = defaultdict(set)
    for key, part in candidates.items():
        for signature in signatures[key]:
            pages[signature].add(part.page)
    firsts = {signature: min(found) for signature, found in pages.items()}
    elsewhere = Counter(part.text for part in parts if id(part) not in candidates)

    margins: dict[int, Part] = {}
    for edge in edges:
        for part in edge:
            signature = max(signatures[id(part)], key=lambda signature: len(pages[signature]))
            large = part.style.size > 1.2 * (part.body or body).size and not part.aside
            if _is_page_number(part):
                margins[id(part)] = part
            elif _is_running(pages[signature], part, page_count, large) and (
                signature[1] is not None or 3 * elsewhere[part.text] < len(pages[signature])
            ):
                # What names a document or a stretch of it stays where it first appears.
                local = len(pages[signature]) <= page_count / 3 and signature[1] is None
                if part.page > firsts[signature] or not (
                    large or local or _IDENTIFIER.search(signature[0])
                ):
                    margins[id(part)] = part
            elif not (part.in_margin or part.aside):
                break  # Whatever lies further in is content.
    if len(margins) < len(parts):
        for part in margins.values():
            part.kind, part.level = BlockKind.MARGIN, 0


def _edges(page: list[Part]) -> Iterator[list[Part]]:
    """The parts that may be margins, from each edge inwards."""
    yield [part for part in page if part.aside and 0 < len(part.text) < _LONGEST]
    main = [part for part in page if not part.aside]
    for downwards in (True, False):
        edge: list[Part] = []
        for part in sorted(
            main, key=lambda part: part.heights[0] if downwards else -part.heights[1]
        ):
            # A web page printed to PDF carries its old footers wherever its text happens to end.
            ending = not downwards and len(edge) < 2 and len(part.lines) == 1
            near = part.heights[1] < EDGE if downwards else part.heights[0] > 1 - EDGE
            if not (near or ending) or not 0 < len(part.text) < _LONGEST:
                break
            edge.append(part)
        yield edge


def _is_page_number(part: Part) -> bool:
    top, bottom = part.heights
    near = bottom < EDGE or top > 1 - EDGE
    return near and not part.aside and bool(_PAGE_NUMBER.fullmatch(part.text))


def _is_running(pages: set[int], part: Part, page_count: int, large: bool) -> bool:
    if large:
        return len(pages) > max(2, page_count / 2)
    if (
        EDGE < part.heights[0] < 1 - EDGE
        and not part.aside
        and not _PAGE_NUMBER.fullmatch(part.text)
    ):
        return len(pages) > max(3, page_count / 3)
    nearby = sum(part.page + step in pages for step in (-4, -2, -1, 1, 2, 4))
    return len(pages) > max(1, page_count / 3) or nearby > 1


def _may_count_pages(text: str, number: re.Match[str]) -> bool:
    """Invoices in a batch are numbered in step with the pages too."""
    short = len(number[0]) < 4 or "page" in text or not any(map(str.isalpha, text))
    return short and number[0][0] != "0" and not _NUMBER_LABEL.search(text, 0, number.start())


def _signatures(part: Part) -> list[_Signature]:
    text = part.text.casefold()
    return [(text, None)] + [
        (text[: number.start()] + text[number.end() :], int(number[0]) - part.page)
        for number in _COUNTER.finditer(text)
        if _may_count_pages(text, number)
    ]
