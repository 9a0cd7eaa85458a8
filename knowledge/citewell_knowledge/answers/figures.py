"""Reads the numbers of a text, and tells whether one follows from others."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, combinations, permutations
from typing import NamedTuple

_SPELT = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SPELT.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_WORDS |= {"once": 1, "twice": 2, "dozen": 12, "hundred": 100}
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6}
_SCALES |= {"b": 1e9, "bn": 1e9, "billion": 1e9}
_FIGURE = re.compile(
    r"(?:([$€£]) ?)?"
    rf"(?:(\d{{1,3}}(?:[ '’\u00a0\u202f]\d{{3}}){{1,4}}(?!\d)|\d{{1,20}}(?:[.,]\d{{1,20}}){{0,6}})"
    rf"|\b({'|'.join(_WORDS)})(?:[ -]({'|'.join(_SPELT.split()[1:10])}))?\b)"
    rf"(?: ?({'|'.join(_SCALES)})\b)?"
    r"(?:\)?[ -](?:(?:business|calendar|working) )?"
    r"(minute|hour|day|week|month|year|dollar|euro|usd|eur|gbp)s?\b)?",
    re.IGNORECASE,
)
_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "gbp": "£"}
_MOST_OPERANDS = 10
_LONGEST_RUN = 30
_MOST_PAIRED = 200


class Figure(NamedTuple):
    values: frozenset[float]  # Each reading: 1.500 is 1.5 to some, and 1500 to others.
    unit: str  # Of time or money, if it has one.
    spelt: bool


def figures_of(text: str) -> list[Figure]:
    return [_figure(*found) for found in _FIGURE.findall(text)]


def results_of(operands: Collection[float]) -> set[float]:
    """What a few numbers give: any sum, and each pair's difference, product, ratio and share."""
    few = sorted(operands, reverse=True)[:_MOST_OPERANDS]
    results = {sum(some) for count in range(2, len(few) + 1) for some in combinations(few, count)}
    for a, b in permutations(filter(None, few), 2):
        results |= {a - b, a * b, a / b, a * b / 100, 100 * a / b, 100 * (a - b) / b}
    return {round(abs(value), places) for value in results for places in (0, 1, 2)}


def totals_of(numbers: Sequence[float]) -> set[float]:
    """What a passage's numbers give: each pair's sum and difference, and sums of neighbours."""
    numbers = numbers[:_MOST_PAIRED]
    totals = {total for a, b in combinations(numbers, 2) for total in (a + b, abs(a - b))}
    for step in (1, 2, 3):  # In a table, a column's numbers lie a row apart.
        for start in range(len(numbers)):
            totals.update(accumulate(numbers[start::step][:_LONGEST_RUN]))
    return {round(total, 2) for total in totals}


def _figure(sign: str, digits: str, word: str, ones: str, scale: str, unit: str) -> Figure:
    if word:
        values = {float(_WORDS.get(word.lower(), 0) + _WORDS.get(ones.lower(), 0))}
    else:
        values = set(_readings(digits))
    values |= {round(value * _SCALES.get(scale.lower(), 1), 2) for value in values}
    return Figure(
        frozenset(values), sign or _CURRENCIES.get(unit.lower(), unit.lower()), bool(word)
    )


def _readings(digits: str) -> Iterator[float]:
    parts = re.split(r"\D", digits)
    if all(len(part) == 3 for part in parts[1:]):
        yield float("".join(parts))
    if len(parts) > 1 and all(len(part) == 3 for part in parts[1:-1]):
        with suppress(ValueError):
            yield float(f"{''.join(parts[:-1])}.{parts[-1]}")
    if " " in digits or (len(parts) > 2 and len(parts[1]) != 3):  # A list, a date or a version.
        yield from map(float, parts)
