"""What layout analysis is given, and what its passes hand to each other."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from citewell_knowledge.document import BlockKind, Box, Table


class Style(NamedTuple):
    size: float
    bold: bool = False
    monospaced: bool = False
    font: str = ""


@dataclass(slots=True)
class Word:
    """A word, or a phrase in one style with ordinary spaces, such as a line that OCR found."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    spaced: bool = True  # Known to follow a space. Otherwise the distance decides.


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Placed(Protocol):
    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


def union(*areas: Placed) -> Rect:
    return Rect(
        min([area.left for area in areas]),
        min([area.top for area in areas]),
        max([area.right for area in areas]),
        max([area.bottom for area in areas]),
    )


class Frame:
    """The text of one page that runs in one direction, in coordinates where it is upright.

    `angle` is how far the text is turned clockwise, in degrees, on the displayed page of
    `width` by `height`. In both spaces y grows downwards.
    """

    def __init__(self, page: int, width: float, height: float, angle: float = 0) -> None:
        self.page, self.width, self.height, self.angle = page, width, height, angle
        self._cos, self._sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        self.words: list[Word] = []
        self.rules: list[Rect] = []  # Drawn lines, each with no width or no height.
        self.in_writing_order = True  # False if the order of `words` says nothing.
        self.sizes_estimated = False  # By OCR, from the height of each line.
        self.bounds = self.upright_rect(Rect(0, 0, width, height))

    def upright(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, y * self._cos - x * self._sin

    def upright_rect(self, shown: Rect) -> Rect:
        return _turned(shown, self._cos, -self._sin)

    def heights(self, area: Placed) -> tuple[float, float]:
        _, top, _, bottom = self.bounds
        return (area.top - top) / (bottom - top), (area.bottom - top) / (bottom - top)

    def box(self, area: Placed) -> Box:
        left, top, right, bottom = _turned(area, self._cos, self._sin)
        return Box(
            self.page,
            _fraction(left / self.width),
            _fraction(top / self.height),
            _fraction(right / self.width),
            _fraction(bottom / self.height),
        )


def _turned(area: Placed, cos: float, sin: float) -> Rect:
    if cos == 1:
        return Rect(area.left, area.top, area.right, area.bottom)
    corners = [(x, y) for x in (area.left, area.right) for y in (area.top, area.bottom)]
    xs = [x * cos - y * sin for x, y in corners]
    ys = [x * sin + y * cos for x, y in corners]
    return Rect(min(xs), min(ys), max(xs), max(ys))


def _fraction(value: float) -> float:
    return round(min(1.0, max(0.0, value)), 4)


@dataclass(slots=True)
class Run:
    """Words that follow each other closely on one baseline."""

    words: list[Word]
    text: str
    left: float
    top: float
    right: float
    bottom: float
    baseline: float
    style: Style  # That of most of its characters.
    order: int  # Its place in the order of writing.


Line = list[Run]
"""The runs on one baseline of one column, from left to right."""


@dataclass(slots=True)
class Grid:
    """A table on one page."""

    rows: list[tuple[list[str], Rect]]
    headed: bool  # Whether the first row looks like a header.
    style: Style
    order: int
    left: float = field(init=False)
    top: float = field(init=False)
    right: float = field(init=False)
    bottom: float = field(init=False)

    def __post_init__(self) -> None:
        self.left, self.top, self.right, self.bottom = union(*(area for _, area in self.rows))


@dataclass(slots=True)
class Part:
    """A block in the making. Only the whole document shows which are headings or margins."""

    kind: BlockKind
    text: str
    style: Style
    boxes: list[Box]
    lines: list[str] = field(default_factory=list)
    level: int = 0
    table: Table | None = None
    heights: tuple[float, float] = (0.5, 0.5)  # Its top and bottom, as shares of the upright page.
    left: float = 0  # In its frame.
    in_margin: bool = False  # On a line that is placed and built like a header or footer.
    tabular: bool = False  # Ends in a separate field, as an entry of a table of contents does.
    uniform: bool = True  # Set in one style throughout.
    body: Style | None = None  # The page's own body style, if its sizes are only estimated.
    aside: bool = False  # Runs in another direction than the page's main text.

    @property
    def page(self) -> int:
        return self.boxes[0].page
