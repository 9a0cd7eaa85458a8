"""One page's words into paragraphs, list items and tables, in reading order."""

import math
from collections.abc import Iterator
from statistics import median

from citewell_knowledge.document import BlockKind, Row, Table
from citewell_knowledge.parsers.layout.aligned_tables import find_aligned_tables
from citewell_knowledge.parsers.layout.columns import Item, find_bands, find_regions, flatten
from citewell_knowledge.parsers.layout.lines import find_lines, find_runs, join_lines, main_style
from citewell_knowledge.parsers.layout.margins import EDGE
from citewell_knowledge.parsers.layout.model import (
    Frame,
    Grid,
    Line,
    Part,
    Placed,
    Rect,
    Run,
    Style,
    Word,
    union,
)
from citewell_knowledge.parsers.layout.paragraphs import (
    ends_in_a_field,
    find_paragraphs,
    is_uniform,
)
from citewell_knowledge.parsers.layout.patterns import LIST_MARKER, SENTENCE_END
from citewell_knowledge.parsers.layout.ruled_tables import find_ruled_tables, merge_rules


def read_page(frames: list[Frame]) -> list[Part]:
    """The first frame holds the page's main text."""
    parts: list[Part] = []
    for frame in frames:
        body = _even_out_sizes(frame.words) if frame.sizes_estimated else None
        for part in _read_frame(frame):
            part.aside, part.body = frame is not frames[0], body
            if parts and _runs_on(parts[-1], part):
                parts[-1].text = join_lines([parts[-1].text, part.text])
                parts[-1].lines += part.lines
                parts[-1].boxes += part.boxes
            elif part.text or part.table:
                parts.append(part)
    return parts


def _even_out_sizes(words: list[Word]) -> Style:
    """Give lines of about the usual height one size, and return the page's body style."""
    usual = median(word.style.size for word in words for _ in range(1 + len(word.text) // 10))
    for word in words:
        steps = math.log(word.style.size / usual, 1.35)
        word.style = Style(usual * 1.35 ** (round(steps) if abs(steps) > 1 else 0))
    return Style(usual)


def _read_frame(frame: Frame) -> Iterator[Part]:
    across, down = merge_rules(frame.rules)
    grids, runs = find_ruled_tables(find_runs(frame.words, frame.in_writing_order), across, down)
    head, body, foot = _peel([*runs, *grids], frame)
    yield from _read_margin(head, frame)
    for region in find_regions(body, across, frame.in_writing_order):
        for piece in _read_region(region, across):
            if isinstance(piece, Grid):
                yield _table(piece, frame)
            else:
                yield from _paragraphs(piece, frame)
    yield from _read_margin(foot, frame)


def _at_edge(area: Placed, frame: Frame, share: float) -> bool:
    top, bottom = frame.heights(area)
    return bottom < share or top > 1 - share


def _peel(items: list[Item], frame: Frame) -> tuple[list[Item], list[Item], list[Item]]:
    """Set apart a first and a last line that stand alone, so that they join no column or table."""
    bands = find_bands(items)

    def stands_alone(band: list[Item], neighbour: list[Item]) -> bool:
        area, other = union(*band), union(*neighbour)
        size = max(item.style.size for item in band)
        distance = max(other.top - area.bottom, area.top - other.bottom)
        one_line = area.bottom - area.top < 1.6 * size and len(band) <= 4
        lefts = {round(item.left) for item in neighbour}
        heads_columns = len(band) > 1 and all(round(item.left) in lefts for item in band)
        alone = distance > size or (len(band) == 1 and area.right - area.left < 2 * size)
        return one_line and alone and not heads_columns and _at_edge(area, frame, EDGE)

    head = bands.pop(0) if len(bands) > 1 and stands_alone(bands[0], bands[1]) else []
    foot = bands.pop() if len(bands) > 1 and stands_alone(bands[-1], bands[-2]) else []
    return head, flatten(bands), foot


def _read_margin(items: list[Item], frame: Frame) -> Iterator[Part]:
    for item in items:
        if isinstance(item, Grid):
            yield _table(item, frame)
    for line in find_lines(item for item in items if isinstance(item, Run)):
        pieces = [[line[0]]]
        for run in line[1:]:
            if run.left - pieces[-1][-1].right > 3 * run.style.size:
                pieces.append([])
            pieces[-1].append(run)
        numbered = len(line) > 1 and (line[0].text.isdecimal() or line[-1].text.isdecimal())
        for piece in pieces:
            for part in _paragraphs([piece], frame):
                part.in_margin = len(pieces) > 1 or (
                    numbered and _at_edge(piece[0], frame, EDGE * 0.7)
                )
                yield part


def _read_region(region: list[Item], rules: list[Rect]) -> Iterator[list[Line] | Grid]:
    runs = [item for item in region if isinstance(item, Run)]
    for grid in sorted((item for item in region if isinstance(item, Grid)), key=lambda g: g.top):
        yield from find_aligned_tables(find_lines(run for run in runs if run.top < grid.top), rules)
        yield grid
        runs = [run for run in runs if run.top >= grid.top]
    yield from find_aligned_tables(find_lines(runs), rules)


def _paragraphs(lines: list[Line], frame: Frame) -> Iterator[Part]:
    indents: list[float] = []  # Those of the list items that are open.
    for runs in find_paragraphs(lines):
        style, area = main_style(runs), union(*runs)
        texts = [run.text for run in runs]
        part = Part(BlockKind.PARAGRAPH, join_lines(texts), style, [frame.box(area)], texts)
        part.tabular = ends_in_a_field(runs[-1])
        part.left, part.heights = area.left, frame.heights(area)
        part.uniform = len(runs) < 5 and all(
            run.style.bold == style.bold and is_uniform(run) for run in runs
        )
        if all(run.style.monospaced for run in runs):
            part.kind = BlockKind.CODE
            part.lines = [
                " " * round((run.left - area.left) / (0.6 * style.size)) + run.text for run in runs
            ]
        elif LIST_MARKER.match(part.text):
            indents = [indent for indent in indents if indent < runs[0].left - style.size]
            part.kind, part.level = BlockKind.LIST_ITEM, len(indents)
            indents.append(runs[0].left)
        else:
            indents = []
        yield part


def _table(grid: Grid, frame: Frame) -> Part:
    rows = tuple(Row(tuple(cells), frame.page, (frame.box(area),)) for cells, area in grid.rows)
    depth = int(grid.headed and len(rows) > 1)
    table = Table(rows[:depth], rows[depth:])
    return Part(
        BlockKind.TABLE, "", grid.style, [frame.box(grid)], table=table, heights=frame.heights(grid)
    )


def _runs_on(before: Part, part: Part) -> bool:
    """Whether a sentence carries on in the next column."""
    return (
        part.kind is BlockKind.PARAGRAPH
        and before.kind in (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM)
        and abs(part.style.size - before.style.size) < 0.05 * part.style.size
        and part.style.bold == before.style.bold
        and part.aside == before.aside
        and part.text[:1].islower()
        and len(before.text) > 30
        and not SENTENCE_END.search(before.text)
    )
