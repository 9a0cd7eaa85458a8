"""The date and time half of Excel's format codes. Names of months and days are English."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400
_LAST_DAY = 2_957_003
_EPOCH = datetime.fromisoformat("1899-12-30")
_DAYS_UNTIL_1904 = 1462


def is_date_token(token: str) -> bool:
    return _FIELD.fullmatch(token) is not None


def serial_of(iso: str) -> float:
    """The day number of a date or time that a file stores as ISO 8601 text."""
    moment = datetime.fromisoformat(iso if "-" in iso[:5] else f"1899-12-30T{iso.lstrip('T')}")
    return (moment.replace(tzinfo=None) - _EPOCH) / timedelta(days=1)


def show_date(
    serial: float, tokens: Sequence[str], from_1904: bool, literal: Callable[[str], str]
) -> str:
    """Empty for a number that is no date."""
    if not 0 <= serial <= _LAST_DAY:
        return ""
    lower = [token.lower() for token in tokens]
    decimals = min(lower.count("0"), 3)
    seconds = round(serial * _DAY, decimals)
    # Excel counts a 29 February 1900 that never was.
    offset = _DAYS_UNTIL_1904 if from_1904 else int(serial < 60)
    moment = _EPOCH + timedelta(days=offset, seconds=seconds)
    fields = [index for index, token in enumerate(lower) if is_date_token(token)]
    letters = " " + "".join(lower[index].strip("[")[0] for index in fields) + " "
    twelve_hours = "am/pm" in lower or "a/p" in lower
    fraction = iter(f"{moment.microsecond:06}")

    parts = []
    for index, token in enumerate(lower):
        if index in fields:
            place = fields.index(index) + 1
            is_minute = letters[place - 1] == "h" or letters[place + 1] == "s"
            parts.append(_field(token, moment, seconds, is_minute, twelve_hours))
        elif token in ("am/pm", "a/p"):
            parts.append(token.upper().split("/")[moment.hour >= 12])
        else:
            parts.append(next(fraction, "0") if token == "0" else literal(tokens[index]))
    return " ".join("".join(parts).split())


def _field(token: str, moment: datetime, seconds: float, is_minute: bool, twelve: bool) -> str:
    letter, width = token[0], len(token)
    if letter == "[":
        return str(int(seconds // _SECONDS_IN[token[1]])).zfill(width - 2)
    if letter == "y":
        return str(moment.year)[-2 if width <= 2 else 0 :]
    if letter in "md" and width > 2:
        name = moment.strftime("%B" if letter == "m" else "%A")
        return name[: {3: 3, 5: 1}.get(width)]
    number = {
        "m": moment.minute if is_minute else moment.month,
        "d": moment.day,
        "h": (moment.hour % 12 or 12) if twelve else moment.hour,
        "s": moment.second,
    }[letter]
    return str(number).zfill(min(width, 2))
