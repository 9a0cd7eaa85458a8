"""Finds the statements of an answer that its passages do not support."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from citewell_knowledge.analysis import is_stop_word, likely_language, stems, words
from citewell_knowledge.answers.figures import Figure, figures_of, results_of, totals_of
from citewell_knowledge.answers.markers import without_markers
from citewell_knowledge.answers.sentences import Span, sentence_spans, without_code
from citewell_knowledge.answers.wording import content_stems, says_not_found

# A sentence's novelty is its new words over all its words plus this, so a short one needs more.
SMOOTHING = 5
NOVEL_SENTENCE = 0.3

_ADDRESS = re.compile(
    r"(?:https?://|\bwww\.)[^\s<>()\[\]\"'*`]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<!\S)#[a-z][\w-]+"
)
_REFERENCE = re.compile(
    r"\b(?:passage|source|document|step|page)s? #?\d{1,3}(?:(?:,| and|, and| &) \d{1,3})*",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=[a-z\d,] )[A-Z][a-zA-Z]{2,}")
_CALCULATES = re.compile(
    r"\b(?:total|sum|(?:al)?together|combined|in all|overall|plus|difference|more|less|fewer)",
    re.IGNORECASE,
)
_OFFER = re.compile(r"\b(?:please|let me know|feel free|I can|I could)\b", re.IGNORECASE)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DATE = re.compile(r"\b(?:\d{4}-(\d\d)-\d\d|(\d\d?)[./](\d\d?)[./]\d{2,4})\b")
_AGREES = re.compile(r"\W*yes\b", re.IGNORECASE)
_TIME = re.compile(r"\b\d\d?:\d\d\b")
_FEW_NUMBERS = 6
_MOST_READ = 20  # Passages, by the checks that cost most.
_TRANSLATION_SHARES = 0.4
_ENGLISH_STOP_SHARE = 0.2


def unsupported_spans(
    answer: str, passages: Sequence[str], question: str = "", background: str = ""
) -> list[Span]:
    """Whole sentences. `background` is what else the model was told, which it may repeat."""
    text = _REFERENCE.sub(lambda found: " " * len(found[0]), without_markers(answer, " "))
    text = without_code(text)
    known = _Known(passages, question, background, text)
    statements = {span: text[slice(*span)] for span in sentence_spans(without_code(answer))}
    return [
        span
        for span, said in statements.items()
        if _states_something(said)
        and (known.novelty(said) >= NOVEL_SENTENCE or known.lacks_a_fact(said))
    ]


def _states_something(sentence: str) -> bool:
    return not (sentence.rstrip("*_ ").endswith((":", "?", "：", "？")) or says_not_found(sentence))


def _is_english_prose(text: str) -> bool:
    found = [word for word in words(text) if len(word) > 1 and not word.isdigit()]
    return sum(is_stop_word(word, "en") for word in found) >= _ENGLISH_STOP_SHARE * len(found)


class _Known:
    """What the passages and the question hold."""

    def __init__(
        self, passages: Sequence[str], question: str, background: str, answer: str
    ) -> None:
        self._passages, self._question, self._answer = passages, question, answer
        self._text = "\n".join([*passages, question, background])
        self._language = likely_language(answer)
        self._stems = set(stems(set(words(self._text)), self._language))
        # The words of a translation cannot be compared, but its numbers and addresses can.
        self._translated = self._is_translation()
        self._asks_for_sum = bool(_CALCULATES.search(question))
        self._units: dict[float, set[str]] = defaultdict(set)
        # "Yes, 45 days" confirms a figure of the question's, which the passages must then hold.
        stated = self._text.replace(question, "") if _AGREES.match(answer) else self._text
        times = [time.replace(":", ".") for time in _TIME.findall(stated)]  # 17:30 is 17.30 too.
        for figure in figures_of("\n".join([stated, *times])):
            for value in figure.values:
                self._units[value].add(figure.unit)

    def novelty(self, sentence: str) -> float:
        if self._translated or _OFFER.search(sentence):
            return 0
        used = {stem for stem in content_stems(sentence, self._language) if not stem.isdigit()}
        return len(used - self._stems) / (len(used) + SMOOTHING)

    def lacks_a_fact(self, sentence: str) -> bool:
        """Whether it gives an address, a name, a date or a number that is not known."""
        addresses = (found.rstrip(".,;:!?/").lower() for found in _ADDRESS.findall(sentence))
        if any(re.sub(r"^https?://", "", each) not in self._lower for each in addresses):
            return True
        sentence = _ADDRESS.sub(" ", sentence)
        names_tell = self._language == "en" and not self._translated  # German capitalises nouns.
        if names_tell and not all(map(self._has_name, _NAME.findall(sentence))):
            return True
        calculates = self._asks_for_sum or self._translated or bool(_CALCULATES.search(sentence))
        return not all(self._has_figure(each, calculates) for each in figures_of(sentence))

    def _is_translation(self) -> bool:
        languages = [*map(likely_language, self._passages[:_MOST_READ])]
        if languages and 2 * languages.count(self._language) <= len(languages):
            return True
        # A language whose stop words are not known shows only in sharing next to no words.
        used = set(content_stems(self._answer, self._language))
        shared = set(stems(set(words(" ".join(self._passages))), self._language)) & used
        both_english = all(map(_is_english_prose, [self._answer, *self._passages[:1]]))
        return len(shared) < _TRANSLATION_SHARES * len(used) and not both_english

    def _has_name(self, name: str) -> bool:
        if name == "May":  # Which is a verb too.
            return name in self._text or "may" in self._months
        return self._stems.issuperset(content_stems(name)) or name[:3].lower() in self._months

    def _has_figure(self, figure: Figure, calculates: bool) -> bool:
        if figure.spelt and not figure.unit:  # "There are two ways" counts what follows.
            return True
        for units in filter(None, map(self._units.get, figure.values)):
            if not figure.unit or units & {figure.unit, ""}:
                return True
        if figure.values & self._results or (calculates and figure.values & self._totals):
            return True
        return any((value, figure.unit) in self._sums for value in figure.values)

    @cached_property
    def _sums(self) -> set[tuple[float, str]]:
        """Of two neighbouring amounts in one unit, which an answer adds without saying so."""
        return {
            (round(max(a.values) + max(b.values), 2), a.unit)
            for text in self._passages[:_MOST_READ]
            for a, b in pairwise(each for each in figures_of(text) if each.unit)
            if a.unit == b.unit
        }

    @cached_property
    def _lower(self) -> str:
        return self._text.lower().replace("\\", "")

    @cached_property
    def _months(self) -> set[str]:
        numbers = {int(part) for date in _DATE.findall(self._text) for part in date if part}
        return {
            month
            for number, month in enumerate(_MONTHS, 1)
            if number in numbers or re.search(rf"\b{month.title()}\b", self._text)
        }

    @cached_property
    def _results(self) -> set[float]:
        """From the known numbers that the answer or the question repeats."""
        said = figures_of(f"{self._question}\n{self._answer}")
        return results_of({value for each in said for value in each.values if value in self._units})

    @cached_property
    def _totals(self) -> set[float]:
        if len(self._units) <= _FEW_NUMBERS:
            return results_of(self._units)
        each_passage = [[max(each.values) for each in figures_of(text)] for text in self._passages]
        return set().union(*map(totals_of, each_passage[:_MOST_READ]))
