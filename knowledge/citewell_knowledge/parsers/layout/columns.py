"""Cut a page into regions, in reading order, none of which holds columns of text side by side.

A gap that runs down the page is either a gutter between columns or the space between two columns
of a table. The order of writing usually tells: a table is written row by row.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import NamedTuple

from citewell_knowledge.parsers.layout.lines import find_lines, is_right_to_left
from citewell_knowledge.parsers.layout.model import Grid, Line, Rect, Run, union
from citewell_knowledge.parsers.layout.patterns import CURRENCIES, NUMBER

Item = Run | Grid
Band = list[Item]  # Items that overlap vertically, from left to right.

_MOST_GAPS = 60  # Bounds the work on maps and drawings, where labels lie everywhere.


class _Gap(NamedTuple):
    start: int  # The bands it runs through.
    stop: int
    left: float
    right: float


def find_regions(
    items: list[Item], rules: list[Rect], in_writing_order: bool
) -> Iterator[list[Item]]:
    waiting = [items]
    while waiting:
        region = waiting.pop()
        if parts := _cut(region, rules, in_writing_order):
            waiting += [part for part in reversed(parts) if part]
        else:
            yield region


def find_bands(items: Sequence[Item]) -> list[Band]:
    bands: list[Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=attrgetter("top")):
        if item.top > bottom:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.bottom - 0.25 * item.style.size)
    return [sorted(band, key=attrgetter("left")) for band in bands]


def flatten(bands: Sequence[Band]) -> list[Item]:
    return [item for band in bands for item in band]


def _cut(items: list[Item], rules: list[Rect], in_writing_order: bool) -> list[list[Item]] | None:
    bands = find_bands(items)
    tables: list[_Gap] = []
    if in_writing_order and _is_written_row_by_row(bands):
        return None
    for gap in sorted(_find_gaps(bands), key=lambda gap: gap.start - gap.stop):
        if any(_lies_within(gap, table) for table in tables):
            continue
        gutter = _as_gutter(bands, gap, in_writing_order)
        if gutter and not _is_ruled(bands, gutter, rules):
            sides = _sides(flatten(bands[gutter.start : gutter.stop]), gap)
            if is_right_to_left("".join(item.text for item in items if isinstance(item, Run))):
                sides = sides[::-1]
            return [flatten(bands[: gutter.start]), *sides, flatten(bands[gutter.stop :])]
        tables.append(gap)
    return None


def _is_written_row_by_row(bands: list[Band]) -> bool:
    """A quick answer for most pages: nothing is out of order, and no prose stands side by side."""
    orders = [item.order for band in bands for item in band]
    return orders == sorted(orders) and all(
        sum(item.right - item.left > 10 * item.style.size for item in band) < 2
        and max([item.top for item in band]) < min([item.bottom for item in band])
        for band in bands
        if len(band) > 1
    )


def _is_ruled(bands: list[Band], gap: _Gap, rules: list[Rect]) -> bool:
    """Lines that cross the gap again and again divide the rows of a table."""
    _, top, _, bottom = union(*bands[gap.start], *bands[gap.stop - 1])
    crossing = [rule for rule in rules if rule.left < gap.left - 5 and gap.right + 5 < rule.right]
    return len({rule.top // 8 for rule in crossing if top < rule.top < bottom}) > 2


def _lies_within(gap: _Gap, other: _Gap) -> bool:
    much_shorter = 2 * (gap.stop - gap.start) < other.stop - other.start
    return much_shorter and other.start <= gap.start and gap.stop <= other.stop


def _find_gaps(bands: list[Band]) -> list[_Gap]:
    gaps: list[_Gap] = []
    for index, band in enumerate(bands):
        reach = band[0].right
        for item in band[1:]:
            narrowest = 0.6 * min(item.style.size, band[0].style.size)
            if item.left - reach > narrowest and not any(
                gap.start <= index < gap.stop and reach <= gap.left and gap.right <= item.left
                for gap in gaps
            ):
                gaps.append(_follow(bands, _Gap(index, index + 1, reach, item.left), narrowest))
                if len(gaps) == _MOST_GAPS:
                    return gaps
            reach = max(reach, item.right)
    return gaps


def _follow(bands: list[Band], gap: _Gap, narrowest: float) -> _Gap:
    start, stop, left, right = gap
    while stop < len(bands) and (free := _free(bands[stop], left, right, narrowest)):
        stop, (left, right) = stop + 1, free
    while start > 0 and (free := _free(bands[start - 1], left, right, narrowest)):
        start, (left, right) = start - 1, free
    return _Gap(start, stop, left, right)


def _free(band: Band, left: float, right: float, narrowest: float) -> tuple[float, float] | None:
    """The last stretch between `left` and `right` that the band leaves free."""
    free = None
    for item in band:
        if item.left >= right:
            break
        if item.left - left > narrowest:
            free = left, item.left
        left = max(left, item.right)
    return (left, right) if right - left > narrowest else free


def _sides(items: list[Item], gap: _Gap) -> tuple[list[Item], list[Item]]:
    return (
        [item for item in items if item.left < gap.right],
        [item for item in items if item.left >= gap.right],
    )


def _as_gutter(bands: list[Band], gap: _Gap, in_writing_order: bool) -> _Gap | None:
    """The stretch of the gap that has columns of text on its two sides, if any."""
    items = flatten(bands[gap.start : gap.stop])
    if in_writing_order:
        shared = [
            (stretch, inside)
            for stretch in _stretches(bands, gap)
            if (inside := flatten(bands[stretch.start : stretch.stop]))
            and min(lefts := [item.left for item in inside]) < gap.right <= max(lefts)
        ]
        total = sum(len(inside) for _, inside in shared)
        for stretch, inside in shared:
            share = len(inside) / total
            if len(inside) > (2 if share >= 0.5 else 9) and _written_as_columns(inside, gap, share):
                return stretch
        # From here on only prose on both sides counts, and a table of figures has none.
        items_of_prose = [item for item in items if item.right - item.left > 10 * item.style.size]
        if min(map(len, _sides(items_of_prose, gap))) < 2:
            return None
    left, right = map(_lines, _sides(items, gap))
    if _is_prose([line[-1] for line in left], 3) and _is_prose([line[0] for line in right], 3):
        return gap
    unrelated = min(len(left), len(right)) >= 3 and _aligned_share(left, right) < 0.4
    return gap if unrelated and not in_writing_order else None


def _stretches(bands: list[Band], gap: _Gap) -> list[_Gap]:
    """Cut the gap wherever everything above was written before everything below."""
    orders = [[item.order for item in band] for band in bands[gap.start : gap.stop]]
    latest = list(accumulate(map(max, orders), max))
    earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
    cuts = [index for index in range(1, len(orders)) if latest[index - 1] < earliest[index]]
    return [
        gap._replace(start=gap.start + start, stop=gap.start + stop)
        for start, stop in pairwise([0, *cuts, len(orders)])
    ]


def _written_as_columns(items: list[Item], gap: _Gap, share: float) -> bool:
    sides = [item.left < gap.right for item in sorted(items, key=attrgetter("order"))]
    if sum(one != other for one, other in pairwise(sides)) > max(2, len(items) / 7):
        return False
    left, right = map(_lines, _sides(items, gap))
    if not left or not right:
        return True  # A ruled table stands beside something else.
    inner = [line[-1] for line in left], [line[0] for line in right]
    if share < 0.5:  # Otherwise this is one tall row of a table.
        return all(_is_prose(side, 5) for side in inner)
    alike = min(len(left), len(right)) >= 0.6 * max(len(left), len(right))
    paired = alike and _aligned_share(left, right) > 0.8
    return not (paired and (len(left) == 1 or any(map(_is_numeric, inner))))


def _lines(items: list[Item]) -> list[Line]:
    return find_lines(item for item in items if isinstance(item, Run))


def _is_prose(runs: list[Run], fewest: int) -> bool:
    widths = sorted(run.right - run.left for run in runs)
    if len(widths) < fewest:
        return False
    usual = widths[len(widths) * 3 // 4]
    full = sum(run.right - run.left > max(0.8 * usual, 10 * run.style.size) for run in runs)
    return full >= max(fewest - 1, 0.6 * len(runs))


def _is_numeric(runs: list[Run]) -> bool:
    numbers = sum(run.text in CURRENCIES or bool(NUMBER.fullmatch(run.text)) for run in runs)
    return numbers > 0.6 * len(runs)


def _aligned_share(left: list[Line], right: list[Line]) -> float:
    fewer, more = sorted(([line[0] for line in left], [line[0] for line in right]), key=len)
    return sum(
        any(abs(run.baseline - other.baseline) < 0.25 * run.style.size for other in more)
        for run in fewer
    ) / len(fewer)
