"""Words into runs, runs into lines, and both into text."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from citewell_knowledge.parsers.layout.broken_words import BREAK, HYPHEN
from citewell_knowledge.parsers.layout.model import Line, Run, Style, Word
from citewell_knowledge.parsers.layout.patterns import (
    CURRENCIES,
    LIST_MARKER,
    NUMBER,
    RIGHT_TO_LEFT,
    UNSPACED,
)

_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_FIELDS = attrgetter("text", "left", "right", "baseline", "style")


def find_runs(words: Sequence[Word], in_writing_order: bool) -> list[Run]:
    groups: list[list[Word]] = []
    for word in words:
        if in_writing_order and groups and _follows(groups[-1], word):
            groups[-1].append(word)
        else:
            groups.append([word])
    for group in groups:
        if len(group) == 1 and len(group[0].text) == 1 and _attach_drop_cap(group[0], groups):
            group.clear()
    pieces = (piece for group in groups if group for piece in _split_at_odd_gaps(group))
    return [make_run(piece, order) for order, piece in enumerate(pieces)]


def _split_at_odd_gaps(words: list[Word]) -> list[list[Word]]:
    """Justified prose has wide spaces throughout. One wide space among narrow ones parts cells."""
    if len(words) == 1:
        return [words]
    gaps = [word.left - before.right for before, word in pairwise(words)]
    wide = 0.55 * words[0].style.size
    if max(gaps) < wide or words[0].style.monospaced:
        return [words]
    if len(gaps) > 1 and not any(" " in word.text for word in words):
        wide = max(wide, 2 * min((gap for gap in gaps if gap > wide / 4), default=0))
    pieces = [words[:1]]
    for (before, word), gap in zip(pairwise(words), gaps, strict=True):
        marker = before is words[0] and LIST_MARKER.fullmatch(before.text)
        if gap >= wide and not marker and before.text[-1] not in ".,;:?!":
            pieces.append([])
        pieces[-1].append(word)
    return pieces


def _follows(group: list[Word], word: Word) -> bool:
    last = group[-1]
    size = last.style.size
    if word.baseline != last.baseline:
        if abs(word.baseline - last.baseline) > 0.6 * min(size, word.style.size) + 0.1 * size:
            return False
        size = max(size, word.style.size)
    gap = (word.left - last.right) / size
    if -0.5 < gap < 0.5:
        return not (word.text in CURRENCIES and last.text[-1] in "0123456789%)—")
    if gap < 0:  # Right-to-left text, or a jump back.
        return -0.3 < (min([other.left for other in group]) - word.right) / size < 1
    if len(group) == 1 and LIST_MARKER.fullmatch(last.text) and not NUMBER.fullmatch(word.text):
        return gap < 4 and word.text not in CURRENCIES
    if last.style.monospaced:
        return gap < 1.4
    amounts = NUMBER.fullmatch(last.text) and (
        word.text in CURRENCIES or NUMBER.fullmatch(word.text)
    )
    return gap < 0.95 and not amounts


def _attach_drop_cap(letter: Word, groups: list[list[Word]]) -> bool:
    size = letter.style.size
    if size < 16 or not letter.text.isupper():
        return False
    beside = [
        word
        for word in (group[0] for group in groups if group)
        if size > 1.8 * word.style.size > abs(word.left - letter.right)
        and -word.style.size < letter.baseline - word.baseline < 0.7 * size
    ]
    if len(beside) < 2:
        return False
    first = min(beside, key=attrgetter("baseline"))
    first.text, first.left = letter.text + first.text, letter.left
    return True


def make_run(words: list[Word], order: int) -> Run:
    if len(words) == 1:
        text, left, right, baseline, style = _FIELDS(words[0])
    else:
        text, style = join_words(words), main_style(words)
        left, right = min([word.left for word in words]), max([word.right for word in words])
        baseline = next(word.baseline for word in words if word.style == style)
    top, bottom = baseline - 0.8 * style.size, baseline + 0.2 * style.size
    return Run(words, text, left, top, right, bottom, baseline, style, order)


def main_style(texts: Iterable[Word | Run]) -> Style:
    weights: dict[Style, int] = {}
    for text in texts:
        weights[text.style] = weights.get(text.style, 0) + len(text.text)
    return max(weights, key=weights.__getitem__)


def find_lines(runs: Iterable[Run]) -> list[Line]:
    """Group runs by baseline, joining those that turn out to be neighbours."""
    lines: list[Line] = []
    anchor: Run | None = None
    for run in sorted(runs, key=attrgetter("baseline")):
        if anchor and run.baseline - anchor.baseline < 0.5 * max(run.style.size, anchor.style.size):
            lines[-1].append(run)
            if run.style.size > 1.2 * anchor.style.size:
                anchor = run
        else:
            lines.append([run])
            anchor = run
    return [line if len(line) == 1 else _joined(line) for line in lines]


def _joined(line: Line) -> Line:
    groups: list[Line] = []
    for run in sorted(line, key=attrgetter("left")):
        if groups and _belong_together(groups[-1][-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    runs = [merge_runs(group) for group in groups]
    return [merge_runs(runs)] if _is_numbered_step(runs) else runs


def _is_numbered_step(runs: Line) -> bool:
    if len(runs) != 2 or len(runs[0].text) > 2 or not runs[0].text.isdecimal():
        return False
    return len(runs[1].text) > 25 and runs[1].left - runs[0].right < 2 * runs[1].style.size


def _belong_together(left: Run, right: Run) -> bool:
    if left.text in CURRENCIES:
        return bool(NUMBER.fullmatch(right.text))
    gap = (right.left - left.right) / max(left.style.size, right.style.size)
    if right.text in ("%", ")", ")%") or LIST_MARKER.fullmatch(left.text):
        return gap < 2 and not NUMBER.fullmatch(right.text) and right.text not in CURRENCIES
    return gap < 0.45 and right.text not in CURRENCIES


def merge_runs(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    return make_run([word for run in runs for word in run.words], min(run.order for run in runs))


def join_words(words: list[Word]) -> str:
    """The text of words on one line, in the order in which they are read."""
    text = _spaced(words)
    if not text.isascii() and _RIGHT_TO_LEFT.search(text) and len(words) > 1:
        return _bidirectional(words)
    return text


def _spaced(words: list[Word]) -> str:
    parts = [words[0].text]
    for before, word in pairwise(words):
        if word.spaced or _apart(before, word) or word.left < before.right - word.style.size:
            parts.append(" ")
        parts.append(word.text)
    return "".join(parts)


def _apart(one: Word, other: Word) -> bool:
    return max(other.left - one.right, one.left - other.right) > 0.1 * other.style.size


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > sum(
        map(str.isalpha, text)
    )


def _bidirectional(words: list[Word]) -> str:
    """Files store such lines in any order, so work it out from where the words stand."""
    backwards = is_right_to_left("".join(word.text for word in words))

    def against_the_line(word: Word) -> bool:
        if _RIGHT_TO_LEFT.search(word.text):
            return not backwards
        return backwards and any(map(str.isalnum, word.text)) and not word.text.isdigit()

    ordered: list[Word] = []
    placed = sorted(words, key=lambda word: word.left + word.right, reverse=backwards)
    for against, stretch in groupby(placed, against_the_line):
        ordered += list(stretch)[:: -1 if against else 1]
    return ordered[0].text + "".join(
        " " * _apart(before, word) + word.text for before, word in pairwise(ordered)
    )


def join_lines(lines: Iterable[str]) -> str:
    """Lines as one text, with a mark for `Speller` wherever a word may be broken."""
    parts: list[str] = []
    for line in filter(None, lines):
        if parts and parts[-1].endswith("~~") and line.startswith("~~") and line.strip("~"):
            parts[-1], line = parts[-1][:-2] or "~~", line[2:]  # The strike-through goes on.
        if parts:
            parts[-1] = _line_end(parts[-1], line)
        parts.append(line)
    return "".join(parts)


def _line_end(line: str, following: str) -> str:
    if line[-1] == HYPHEN:
        return line
    runs_on = following[0].islower()
    if line[-1] in "-‐" and line[-2:-1].isalnum():
        compound = "-" in line[:-1].rpartition(" ")[2] or "-" in following.partition(" ")[0][:-1]
        return line[:-1] + HYPHEN if runs_on and line[-2].islower() and not compound else line
    if _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
        return line
    return line + (BREAK if runs_on and line.isalpha() else " ")
