"""Formatting that changes what the text says: 10³ is not 103, and a struck-out price is void."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

_POWER = re.compile(r"[-−–+]?\d")
_LINE = re.compile(r"\S(?:[^\r\u2028]*\S)?")


class Run(NamedTuple):
    text: str
    raised: bool = False
    struck: bool = False


def marked(runs: Iterable[Run]) -> str:
    """The runs' text, with exponents as 10^3 (but 1st as 1st) and struck-out text as ~~50~~."""
    groups = groupby((run for run in runs if run.text), lambda run: run.struck)
    return "".join(strike(_with_carets(group), struck) for struck, group in groups)


def strike(text: str, struck: bool = True) -> str:
    return _LINE.sub(r"~~\g<0>~~", text) if struck else text


def _with_carets(runs: Iterable[Run]) -> str:
    parts = [""]
    for raised, group in groupby(runs, lambda run: run.raised):
        text = "".join([run.text for run in group])
        is_exponent = raised and parts[-1][-1:].isdigit() and _POWER.match(text)
        parts.append(f"^{text}" if is_exponent else text)
    return "".join(parts)


def split_runs(text: str, changes: list[tuple[int, bool, bool]]) -> Iterator[Run]:
    """For binary Office files, which list (start, raised, struck) in UTF-16 units beside a text."""
    units = text.encode("utf-16-le", "surrogatepass")
    ends = [*(start for start, _, _ in changes[1:]), len(units)]
    for (start, raised, struck), end in zip(changes, ends, strict=True):
        yield Run(units[2 * start : 2 * end].decode("utf-16-le", "ignore"), raised, struck)
