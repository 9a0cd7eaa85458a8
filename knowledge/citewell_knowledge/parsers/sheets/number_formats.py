"""Shows a stored number the way its Excel format code does (ECMA-376 part 1, 18.8.31)."""

import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from citewell_knowledge.parsers.sheets.date_formats import is_date_token, show_date

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
# Codes whose look depends on the reader's region are shown in the one unambiguous way.
_REGIONAL = {
    "mm-dd-yy": "yyyy-mm-dd",
    "m/d/yy h:mm": "yyyy-mm-dd hh:mm",
}


class _Section(NamedTuple):
    tokens: tuple[str, ...]
    condition: re.Match[str] | None
    is_date: bool


def display(stored: str | float, code: str, dates_from_1904: bool = False) -> str:
    try:
        value = float(stored)
    except ValueError:
        return str(stored)
    if code == "General" or not math.isfinite(value):
        return _general(value)
    section, signed = _choose(_sections(code), value)
    if section.is_date:
        return show_date(value, section.tokens, dates_from_1904, _literal) or _general(value)
    text = " ".join(_show_number(abs(value), section.tokens).split())
    return f"-{text}" if signed and value < 0 and text.strip("0.,% ") else text


def _general(value: float) -> str:
    text = f"{value:.15g}"  # Excel keeps 15 digits; the rest is binary noise.
    return format(Decimal(text), "f") if "e" in text and 1e-12 < abs(value) < 1e21 else text


@lru_cache(maxsize=1024)
def _sections(code: str) -> tuple[_Section, ...]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(_REGIONAL.get(code, code)):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    numeric = [part for part in parts[:3] if "@" not in part]
    return tuple(
        _Section(
            tuple(part),
            next(filter(None, map(_CONDITION.fullmatch, part)), None),
            any(map(is_date_token, part)),
        )
        for part in (numeric if any(numeric) or len(numeric) > 1 else [["General"]])
    )


def _choose(sections: tuple[_Section, ...], value: float) -> tuple[_Section, bool]:
    """The section for the value, and whether a minus sign is still to be added."""
    if any(section.condition for section in sections):
        for section in sections:
            test = section.condition
            if test is None or _COMPARISONS[test[1]](value, float(test[2])):
                return section, "-" not in section.tokens and "(" not in section.tokens
    if value < 0 and len(sections) > 1:
        # A section that marks negatives by colour alone would lose the sign in plain text.
        shown = ["".join(map(_literal, section.tokens)).strip() for section in sections]
        return sections[1], shown[0] == shown[1]
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # A currency sign, then a locale.
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": " ", "*": " ", "[": ""}.get(token[0], token)


def _show_number(value: float, tokens: tuple[str, ...]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(_general(value) if t.lower() == "general" else _literal(t) for t in tokens)
    if "/" in tokens[places[0] :] and tokens[tokens.index("/", places[0]) - 1] in _DIGITS:
        return _fraction(value, tokens, places[0])
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    marker = next((i for i, token in enumerate(tokens) if token.upper() in ("E+", "E-")), None)
    if marker is None:
        return _fixed(number, tokens)
    whole, _, decimals = "".join(t for t in tokens[:marker] if t in (*_DIGITS, ".")).partition(".")
    step = max(len(whole), 1)
    exponent = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-exponent), len(decimals)) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else tokens[marker][1].strip("-")
    power = _fixed(Decimal(abs(exponent)), tokens[marker + 1 :])
    return f"{_fixed(number.scaleb(-exponent), tokens[:marker])}E{sign}{power}"


def _rounded(number: Decimal, decimals: int) -> Decimal:
    return number.quantize(Decimal(1).scaleb(-decimals), context=_EXACT)


class _Picture(NamedTuple):
    whole: tuple[str, ...]
    decimals: tuple[str, ...]
    grouped: bool
    thousands: int  # How many times the number is divided by 1,000.


@lru_cache(maxsize=1024)
def _picture(tokens: tuple[str, ...]) -> _Picture:
    kept: list[str] = []
    grouped, thousands = False, 0
    for index, token in enumerate(tokens):
        if token != "," or not kept or kept[-1] not in _DIGITS:
            kept.append(token)
        elif tokens[index + 1 : index + 2] in [(digit,) for digit in _DIGITS]:
            grouped = True
        else:
            thousands += 1
    point = kept.index(".") if "." in kept else len(kept)
    return _Picture(tuple(kept[:point]), tuple(kept[point + 1 :]), grouped, thousands)


def _fixed(number: Decimal, tokens: tuple[str, ...]) -> str:
    picture = _picture(tokens)
    places = [token for token in picture.decimals if token in _DIGITS]
    rounded = _rounded(number.scaleb(-3 * picture.thousands), len(places))
    whole, _, fraction = format(rounded, "f").partition(".")
    whole = whole.lstrip("0").zfill(picture.whole.count("0"))
    fraction = fraction.rstrip("0").ljust(len("".join(places).rstrip("#?")), "0")

    # Digits fill their places from the right, and the first place takes all that are left.
    slots = [index for index, token in enumerate(picture.whole) if token in _DIGITS]
    left = list(map(_literal, picture.whole))
    if picture.grouped and whole:
        whole = f"{int(whole):,}"
    for slot in reversed(slots[1:]):
        left[slot], whole = whole[-1:], whole[:-1]
    if slots:
        left[slots[0]] = whole
    else:
        left.append(whole)
    digits = iter(fraction)
    right = (next(digits, "") if t in _DIGITS else _literal(t) for t in picture.decimals)
    return "".join(left) + "." * bool(fraction) + "".join(right)


def _fraction(value: float, tokens: tuple[str, ...], first_place: int) -> str:
    bar = end = tokens.index("/", first_place)
    while end + 1 < len(tokens) and (tokens[end + 1] in _DIGITS or tokens[end + 1].isdigit()):
        end += 1
    below = "".join(tokens[bar + 1 : end + 1])
    is_mixed = any(token not in _DIGITS for token in tokens[first_place:bar])
    whole = int(value) if is_mixed else 0
    if below.isdigit() and int(below):
        numerator, denominator = round((value - whole) * int(below)), int(below)
    else:
        nearest = Fraction(value - whole).limit_denominator(max(10 ** len(below) - 1, 1))
        numerator, denominator = nearest.as_integer_ratio()
    text = f"{whole or ''} {numerator}/{denominator}".strip()
    if is_mixed and numerator % denominator == 0:
        text = str(whole + numerator // denominator)
    return "".join([*map(_literal, tokens[:first_place]), text, *map(_literal, tokens[end + 1 :])])
