"""Which parts are headings, and at what level, judged over the whole document."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from citewell_knowledge.document import BlockKind
from citewell_knowledge.parsers.layout.margins import EDGE
from citewell_knowledge.parsers.layout.model import Part, Style
from citewell_knowledge.parsers.layout.patterns import BULLETS, CAPTION, LEADER, SENTENCE_END

_NUMBERING = re.compile(r"(\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")
_LABEL = re.compile(
    r"(?:(?:chapter|section|part|appendix)\s+\w{1,4}\b|[A-Z]?[\d.]+\s|[A-Z]\s)", re.IGNORECASE
)
_DIVISION = re.compile(
    r"(?:(?P<major>part|chapter|appendix|annex)|item|note|article|section)\s(?:\d+[a-z]?|[ivx]+|[a-z])\b(?!\.\d)",
    re.IGNORECASE,
)
_CHAPTER = re.compile(r"(?:chapter|part) (?:\d+|[ivx]+)[.:]?", re.IGNORECASE)
_TEXT_KINDS = (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM)
_DEEPEST = 6


class Bookmark(NamedTuple):
    title: str
    level: int  # From 1.
    page: int


class _Look(NamedTuple):
    """Headings that look alike share a level. Sorting puts the most prominent first."""

    smallness: int
    depth: int  # The dots in a number such as 2.3.1; below 0 for a chapter or the like.
    light: bool
    mixed_case: bool


def mark_headings(parts: list[Part], body: Style, outline: Sequence[Bookmark]) -> None:
    content = [part for part in parts if part.kind is not BlockKind.MARGIN and not part.aside]
    listed = _match_outline(content, outline)
    headings = [
        part
        for index, part in enumerate(content)
        if id(part) in listed
        or _is_heading(part, content[index + 1 : index + 4], part.body or body)
    ]
    levels = _levels(headings, listed)
    for part in headings:
        part.kind, part.level = BlockKind.HEADING, listed.get(id(part)) or levels[_look(part)]


def _key(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _keys(text: str) -> set[str]:
    """A bookmark and its heading often differ by a number in front of one of them."""
    label = _LABEL.match(text)
    return {_key(text), _key(text[label.end() :] if label else "")} - {""}


def _match_outline(parts: list[Part], outline: Sequence[Bookmark]) -> dict[int, int]:
    """The outline's level for each part that it names, by the part's id."""
    pages = {bookmark.page for bookmark in outline}
    named = defaultdict(list)
    for part in parts:
        if part.page in pages and part.kind is not BlockKind.TABLE and len(part.text) < 200:
            for key in _keys(part.text):
                named[part.page, key].append(part)
    levels: dict[int, int] = {}
    for title, level, page in outline:
        found = [
            part
            for key in sorted(_keys(title))
            for part in named[page, key]
            if id(part) not in levels
        ]
        if found and not CAPTION.match(title):
            levels[id(max(found, key=lambda part: part.style[:2]))] = min(level, _DEEPEST)
    return levels


def _is_heading(part: Part, following: list[Part], body: Style) -> bool:
    text, style = part.text, part.style
    if not _reads_like_a_title(part) or (part.in_margin and style.size < 1.8 * body.size):
        return False
    sentence = text[-1] in ".,;。" and len(text) > 30 and not _is_title_case(text)
    below = next((other for other in following if other.table or len(other.text) > 60), None)
    plain = below.style if below and not below.table and below.style.size > body.size else body
    if style.size >= 1.15 * plain.size:
        short = len(text) < 70 and style.size > 1.3 * plain.size
        return (short or not sentence) and (not text[0].islower() or style.size > 1.5 * plain.size)
    if style.size < 0.9 * body.size or not part.uniform or sentence or text[0].islower():
        return False
    if not following or len(part.lines) > 3 or len(text) > 120:
        return False
    if _CHAPTER.fullmatch(text) and part.heights[0] > EDGE:
        return True
    if style.bold and (not plain.bold or style.font != plain.font):
        return True
    return _opens_a_passage(part, following[0], plain)


def _reads_like_a_title(part: Part) -> bool:
    text = part.text
    if part.kind not in _TEXT_KINDS or len(text) > 160 or len(part.lines) > 4:
        return False
    if (
        text[0] in f"{BULLETS}*†"
        or part.tabular
        or "=" in text
        or CAPTION.match(text)
        or LEADER.search(text)
    ):
        return False
    aside = text[0] == "(" and text[-1] == ")"
    return not aside and sum(map(str.isalpha, text)) >= max(2, len(text) * 0.4)


def _is_title_case(text: str) -> bool:
    words = [word for word in text.split() if len(word) > 3]
    return 0 < len(words) < 10 and not any(word[0].islower() for word in words)


def _opens_a_passage(part: Part, below: Part, plain: Style) -> bool:
    """A line that is neither larger nor bold needs another sign, and a paragraph right below."""
    text = part.text
    if len(below.text) < 55 or not below.text[0].isupper() or below.page != part.page:
        return False
    if SENTENCE_END.search(text) or part.heights[0] < 0.04:
        return False
    distinct = part.style.font != below.style.font or part.style.size > 1.05 * plain.size
    estimated = part.body is not None and len(text) < 50  # OCR cannot tell bold or italic type.
    if numbering := _NUMBERING.match(text):
        return distinct or estimated or bool(numbering[2])
    single = part.kind is BlockKind.PARAGRAPH and len(part.lines) == 1 and len(text) < 70
    if single and distinct and abs(part.left - below.left) < 4 * plain.size:
        return True
    flush = single and abs(part.left - below.left) < 0.6 * plain.size
    marked = text.isupper() or (flush and (estimated or _is_title_case(text)))
    return marked and len(text) > 5 and part.heights[0] > 0.07


def _look(part: Part) -> _Look:
    numbering = _NUMBERING.match(part.text)
    depth = numbering[2].count(".") if numbering else 0
    if division := _DIVISION.match(part.text):
        depth = -2 if division["major"] else -1
    return _Look(-round(part.style.size), depth, not part.style.bold, not part.text.isupper())


def _levels(headings: list[Part], listed: dict[int, int]) -> dict[_Look, int]:
    """A look that the outline uses takes its level; any other goes below those it appears under."""
    votes: dict[_Look, Counter[int]] = defaultdict(Counter)
    parents: dict[_Look, Counter[_Look]] = defaultdict(Counter)
    open_looks: list[_Look] = []
    for part in headings:
        look = _look(part)
        if id(part) in listed:
            votes[look][listed[id(part)]] += 1
        open_looks = [other for other in open_looks if other < look]
        parents[look].update(open_looks[-1:])
        open_looks.append(look)
    levels: dict[_Look, int] = {}
    for look, above in sorted(parents.items()):
        if votes[look]:
            levels[look] = votes[look].most_common(1)[0][0]
        else:
            usual = [
                levels[parent] for parent, count in above.items() if count >= above.total() / 8
            ]
            levels[look] = min(max(usual, default=0) + 1, _DEEPEST)
    return levels
