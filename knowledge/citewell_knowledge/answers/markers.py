"""Reads the citation markers of an answer, in each form that models write them."""

import re
from typing import NamedTuple

from citewell_knowledge.answers.sentences import without_code

_NUMBERS = r"\d{1,4}(?:\s{0,2}[,;，、–-]\s{0,2}\^?\d{1,4}){0,30}"
_MARKER = re.compile(
    rf"(?<!\\)\[\^?({_NUMBERS})\](?!\([^\s)]*\))|【\^?({_NUMBERS})(?:(?::\d+)?†[^【】\n]{{0,80}})?】"
)
_RANGE = re.compile(r"(\d+)(?:\s*[–-]\s*(\d+))?")
_LONGEST_RANGE = 100


class Marker(NamedTuple):
    start: int
    end: int
    numbers: list[int]


def find_markers(answer: str) -> list[Marker]:
    """[1], [1, 2], [1-3], [1; 2], [^1], 【1】 and 【1†…】, but not in code or as a link's text."""
    markers = (
        Marker(*found.span(), _numbers(found[1] or found[2]))
        for found in _MARKER.finditer(without_code(answer))
    )
    return [marker for marker in markers if min(marker.numbers, default=0) > 0]


def without_markers(answer: str, filler: str = "") -> str:
    """With a space as `filler`, positions stay as they are."""
    parts, done = [], 0
    for start, end, _ in find_markers(answer):
        before = answer[done:start]
        parts += [before if filler else before.rstrip(" "), filler * (end - start)]
        done = end
    return "".join(parts) + answer[done:]


def _numbers(listed: str) -> list[int]:
    ranges = (range(int(first), int(last or first) + 1) for first, last in _RANGE.findall(listed))
    return list(dict.fromkeys(number for each in ranges for number in each[:_LONGEST_RANGE]))
