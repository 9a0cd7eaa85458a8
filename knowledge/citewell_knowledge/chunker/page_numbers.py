"""The numbers that are printed on pages, which a cover or a preface sets apart from the file's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from citewell_knowledge.document import Block, BlockKind

_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?!\d|[.,]\d)")
_NEARBY = (-2, -1, 1, 2)
_PAGES_PER_SHEET = (1, 2)  # A brochure may be saved as spreads.


def printed_numbers(blocks: Iterable[Block]) -> dict[int, tuple[int, ...]]:
    """By physical page: the other numbers in its margins that count on in the pages nearby."""
    seen: dict[int, Counter[int]] = defaultdict(Counter)
    for block in blocks:
        if block.kind is BlockKind.MARGIN and block.page:
            seen[block.page].update(map(int, _NUMBER.findall(block.text)))

    def counts_on(page: int, number: int) -> bool:
        nearby = [(step, seen[page + step]) for step in _NEARBY if page + step in seen]
        # A chapter's number counts on too, but it also stays the same for some pages.
        stays = any(numbers[number] >= seen[page][number] for _, numbers in nearby)
        return not stays and any(
            number + step * each in numbers for step, numbers in nearby for each in _PAGES_PER_SHEET
        )

    return {
        page: tuple(number for number in sorted(numbers.keys() - {page}) if counts_on(page, number))
        for page, numbers in seen.items()
    }
