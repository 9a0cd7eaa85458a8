"""Ties an answer's sentences to the passages, and the sentences in them, that support it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from citewell_knowledge.analysis import likely_language
from citewell_knowledge.answers.markers import find_markers, without_markers
from citewell_knowledge.answers.sentences import Span, sentence_spans, without_code
from citewell_knowledge.answers.wording import content_stems, says_not_found

# A passage plainly supports a sentence when a few neighbouring sentences hold most of its words.
PLAIN_SHARE = 0.6
FEWEST_SHARED = 3
NEIGHBOURS = 3
# A sentence that cites one passage gets another's number too, if that holds this much more of it.
CLEARLY_BETTER = 0.25
_MOST_HIGHLIGHTS = 3
_LARGEST_MADE_UP = 99  # A larger number in brackets is a year or a code.
_CLOSING = re.compile(r"[.!?。！？؟।]{0,3}(?: \|)?$")
_DENIAL = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_ONLY_CLOSING = re.compile(r"[\s.,;!?。！？؟।|*_)]*")


class _Passage(NamedTuple):
    text: str
    sentences: dict[Span, frozenset[str]]
    windows: list[frozenset[str]]

    @classmethod
    def of(cls, text: str, language: str) -> "_Passage":
        found = {
            span: frozenset(content_stems(text[slice(*span)], language))
            for span in sentence_spans(text)
        }
        # The first line is a chunk's headings or a table's header, which go with every sentence.
        heading, *_ = each = [*found.values()] or [frozenset()]
        return cls(
            text, found, [heading.union(*each[at : at + NEIGHBOURS]) for at in range(len(each))]
        )

    def has(self, stem: str) -> bool:
        return any(stem in window for window in self.windows)

    def share_of(self, said: frozenset[str]) -> float:
        """None of it, if a number is missing or too few words are shared to tell."""
        shared = max((said & window for window in self.windows), key=len)
        has_number = any(map(str.isdigit, shared))
        if any(map(str.isdigit, said - shared)) or len(shared) + has_number < FEWEST_SHARED:
            return 0
        return len(shared) / len(said)

    def supporting(self, said: frozenset[str]) -> list[Span]:
        """The fewest sentences that hold what was said."""
        chosen: list[Span] = []
        while self.sentences and len(chosen) < _MOST_HIGHLIGHTS:
            best = max(reversed(self.sentences), key=lambda span: len(said & self.sentences[span]))
            if len(said & self.sentences[best]) < (2 if chosen else 1):
                break
            chosen.append(best)
            said -= self.sentences[best]
        return chosen


def with_citations(answer: str, passages: Mapping[int, str]) -> str:
    """Adds the citations that are plainly missing, and takes out those that cite nothing."""
    language = likely_language(answer)
    known = {number: _Passage.of(text, language) for number, text in passages.items()}
    parts, done = [], 0
    for start, end in sentence_spans(without_code(answer)):
        parts += [answer[done:start], _cited(answer[start:end], known, language)]
        done = end
    return "".join(parts) + answer[done:]


def highlights_of(answer: str, passages: Mapping[int, str]) -> dict[int, list[Span]]:
    """For each passage that is cited, its sentences that support the answer."""
    language, citing = likely_language(answer), defaultdict(list)
    said: frozenset[str] = frozenset()
    for start, end in sentence_spans(without_code(answer)):
        # A marker on a line of its own belongs to the sentence before it.
        said = _stems(answer[start:end], language) or said
        for marker in find_markers(answer[start:end]):
            for number in passages.keys() & marker.numbers:
                citing[number].append(said)
    known = {number: _Passage.of(passages[number], language) for number in citing}
    return {
        number: sorted({span for said in sentences for span in known[number].supporting(said)})
        for number, sentences in citing.items()
    }


def answering_sentences(question: str, passage: str) -> list[Span]:
    """The sentence that shares most with the question, other than a heading."""
    language = likely_language(passage)
    found = _Passage.of(passage, language).sentences
    statements = {span: said for span, said in found.items() if passage[span[1] - 1] in ".!。।|"}
    return _Passage(passage, statements or found, []).supporting(_stems(question, language))[:1]


def _stems(sentence: str, language: str) -> frozenset[str]:
    return frozenset(content_stems(without_markers(sentence), language))


def _cited(sentence: str, passages: Mapping[int, _Passage], language: str) -> str:
    said = _stems(sentence, language)
    shares = {number: passage.share_of(said) for number, passage in passages.items()}
    best = max(shares, key=shares.__getitem__, default=0)
    # "The documents do not have to be signed" may be just what a passage says.
    if says_not_found(sentence) and shares.get(best, 0) < 1:
        return _without_dead_numbers(sentence, ())
    sentence = _without_dead_numbers(sentence, passages.keys())
    markers = find_markers(sentence)
    cited = [shares[number] for each in markers for number in each.numbers if number in shares]
    is_better = shares.get(best, 0) >= max(PLAIN_SHARE, max(cited, default=0) + CLEARLY_BETTER)
    if not is_better or sentence.rstrip("*_").endswith((":", "?")):
        return sentence
    if _may_contradict(sentence, passages[best], passages.values(), language):
        return sentence
    if cited:
        return f"{sentence[: markers[-1].end]}[{best}]{sentence[markers[-1].end :]}"
    return _CLOSING.sub(rf" [{best}]\g<0>", sentence, count=1)


def _may_contradict(
    sentence: str, passage: _Passage, shown: Iterable[_Passage], language: str
) -> bool:
    """It denies what the passage does not deny, or its subject is another passage's."""
    subject = content_stems(without_markers(sentence), language)[0]
    if not passage.has(subject) and any(other.has(subject) for other in shown):
        return True
    supporting = passage.supporting(_stems(sentence, language))
    denials = (_DENIAL.search(passage.text, *span) for span in supporting)
    return bool(_DENIAL.search(sentence)) and not any(denials)


def _without_dead_numbers(sentence: str, live: Collection[int]) -> str:
    """Only at its end: within a sentence, such a number may be part of what it says."""
    end, ending = len(sentence), []
    for start, stop, numbers in reversed(find_markers(sentence)):
        if not _ONLY_CLOSING.fullmatch(sentence, stop, end) or max(numbers) > _LARGEST_MADE_UP:
            break
        kept = [number for number in numbers if number in live]
        marker = sentence[start:stop] if kept == numbers else "".join(f"[{n}]" for n in kept)
        ending += [sentence[stop:end], marker]
        end = start
    before, after = sentence[:end], "".join(reversed(ending))
    return (before if after.startswith(("[", "【")) else before.rstrip(" ")) + after
