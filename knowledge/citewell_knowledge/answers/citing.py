"""Ties an answer's sentences to the passages, and the sentences in them, that support it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from citewell_knowledge.analysis import likely_language
from citewell_knowledge.answers.markers import Marker, find_markers, without_markers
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
_ONLY_CLOSING = re.compile(r"[\s.,;!?。！？؟।|*_)]*")


class _Passage(NamedTuple):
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
        return cls(found, [heading.union(*each[at : at + NEIGHBOURS]) for at in range(len(each))])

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
    return _Passage(statements or found, []).supporting(_stems(question, language))[:1]


def _stems(sentence: str, language: str) -> frozenset[str]:
    return frozenset(content_stems(without_markers(sentence), language))


def _cited(sentence: str, passages: Mapping[int, _Passage], language: str) -> str:
    if says_not_found(sentence):
        return _without_dead_numbers(sentence, ())
    sentence = _without_dead_numbers(sentence, passages.keys())
    if sentence.rstrip("*_").endswith((":", "?")):
        return sentence
    said = _stems(sentence, language)
    shares = {number: passage.share_of(said) for number, passage in passages.items()}
    markers = find_markers(sentence)
    cited = [shares[number] for each in markers for number in each.numbers if number in shares]
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or shares[best] < max(PLAIN_SHARE, max(cited, default=0) + CLEARLY_BETTER):
        return sentence
    if cited:
        return f"{sentence[: markers[-1].end]}[{best}]{sentence[markers[-1].end :]}"
    return _CLOSING.sub(rf" [{best}]\g<0>", sentence, count=1)


def _without_dead_numbers(sentence: str, live: Collection[int]) -> str:
    """Within a sentence such a number stays as plain text, since the sentence may need it."""
    for marker in reversed(find_markers(sentence)):
        before, after = sentence[: marker.start], sentence[marker.end :]
        kept = [number for number in marker.numbers if number in live]
        if kept and kept != marker.numbers:
            sentence = before + "".join(f"[{number}]" for number in kept) + after
        elif not kept and _is_made_up(marker, after):
            sentence = (before if after.startswith("[") else before.rstrip(" ")) + after
    return sentence


def _is_made_up(marker: Marker, after: str) -> bool:
    ends_sentence = _ONLY_CLOSING.fullmatch(without_markers(after))
    return bool(ends_sentence) and all(0 < each <= _LARGEST_MADE_UP for each in marker.numbers)
