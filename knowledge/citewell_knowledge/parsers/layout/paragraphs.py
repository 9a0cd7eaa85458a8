"""Lines of one region into paragraphs and list items."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from citewell_knowledge.parsers.layout.lines import is_right_to_left, merge_runs
from citewell_knowledge.parsers.layout.model import Line, Run
from citewell_knowledge.parsers.layout.patterns import (
    BULLETS,
    CAPTION,
    LEADER,
    LIST_MARKER,
    SENTENCE_END,
)


def find_paragraphs(lines: list[Line]) -> Iterator[list[Run]]:
    runs = [merge_runs(line) for line in lines]
    steps = [_step(above, below) for above, below in pairwise(runs) if _flows_on(above, below)]
    usual_step = min(median(steps), 2.6) if steps else 1.3
    paragraph = [runs[0]]
    for index in range(1, len(runs)):
        run = runs[index]
        right = max([other.right for other in runs[max(0, index - 3) : index + 2]])
        fields = _has_fields(lines[index - 1]) and _has_fields(lines[index])
        if fields or _starts_anew(paragraph, run, usual_step, right):
            yield paragraph
            paragraph = []
        paragraph.append(run)
    yield paragraph


def is_uniform(run: Run) -> bool:
    """Whether the line is in one weight, rather than opened or stressed by a few bold words."""
    bold = run.style.bold
    return all(word.style.bold == bold or not word.text[0].isalpha() for word in run.words)


def ends_in_a_field(run: Run) -> bool:
    if len(run.words) < 2 or len(run.words[-1].text) > 6:
        return False
    return run.words[-1].left - run.words[-2].right > 3 * run.style.size


def _step(above: Run, below: Run) -> float:
    return (below.baseline - above.baseline) / max(above.style.size, below.style.size)


def _flows_on(above: Run, below: Run) -> bool:
    return len(above.text) > 25 and below.text[0].islower() and above.style.size == below.style.size


def _has_fields(line: Line) -> bool:
    return any(right.left - left.right > 2 * left.style.size for left, right in pairwise(line))


def _starts_anew(paragraph: list[Run], run: Run, usual_step: float, right: float) -> bool:
    last = paragraph[-1]
    size = last.style.size
    if abs(run.style.size - size) > 0.08 * size or run.left > last.right or run.right < last.left:
        return True
    step = _step(last, run)
    if last.style.monospaced and run.style.monospaced:
        return step > 2.6
    if step > 1.2 * (_step(*paragraph[-2:]) if len(paragraph) > 1 else usual_step) + 0.05:
        return True
    if run.text[0] in BULLETS or (LEADER.search(last.text) and last.text[-1].isalnum()):
        return True
    if _changes_style(last, run):
        return True
    if run.text[0].islower() and not LIST_MARKER.match(run.text):
        return False
    ended = bool(SENTENCE_END.search(last.text))
    if LIST_MARKER.match(run.text) and (ended or LIST_MARKER.match(paragraph[0].text)):
        return True
    if ended and (
        CAPTION.match(run.text) or (len(paragraph) > 1 and abs(run.left - last.left) > 0.7 * size)
    ):
        return True
    return _stops_short(last, run, right)


def _changes_style(last: Run, run: Run) -> bool:
    if last.style.font == run.style.font and last.style.bold == run.style.bold:
        return False
    if run.text[0].islower() and not run.style.monospaced:
        return False
    fonts = {word.style.font for word in run.words if word.text[0].isalpha()}
    if fonts.isdisjoint(word.style.font for word in last.words):
        return True
    if last.style.bold:
        return not run.style.bold and is_uniform(last)
    return run.style.bold and is_uniform(run) and bool(SENTENCE_END.search(last.text))


def _stops_short(last: Run, run: Run, right: float) -> bool:
    """Whether the line was ended on purpose: the next word would have fitted on it."""
    size = last.style.size
    centred = (
        abs(last.left + last.right - run.left - run.right) < size < 2 * abs(last.left - run.left)
    )
    display = size >= 15 or (last.text.isupper() and run.text.isupper())
    if centred or display or is_right_to_left(last.text):
        return False
    first_word = (run.right - run.left) * len(run.text.partition(" ")[0]) / len(run.text)
    return right - last.right > first_word + 2 * size
