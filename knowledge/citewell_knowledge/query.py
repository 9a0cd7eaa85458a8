"""Reads what a person typed. No character is syntax, so any text is a safe query."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from citewell_knowledge.analysis import is_stop_word, pairs, stems, words
from citewell_knowledge.follow_ups import NONE, Background
from citewell_knowledge.index.base import Field

FIELD_WEIGHTS = {Field.STEMS: 1.0, Field.NAME: 2.0, Field.ABOUT: 0.15}
PAIR_WEIGHT = 1.0
PAGE_WEIGHT = 6.0
SMALL_NUMBER_WEIGHT = 0.3
# What surrounds a question is mostly background, or says how to answer.
ASIDE_WEIGHT = 0.7
MOST_TERMS = 600  # Elasticsearch may refuse more than 1,024 clauses.
MOST_LITERALS = 5
MOST_PAGES = 10

_CARDINALS = "one|two|three|four|five|six|seven|eight|nine|ten"
_ORDINALS = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+(?![a-z0-9])")
_ACRONYM = re.compile(r"\b[A-Z]{2,3}\b")
_QUOTED = re.compile(r'["“„«「『`]([^"“”„«»「」『』`]+)["”“»」』`]')
_TOKEN = re.compile(r"[0-9A-Za-z]+(?:[-_./:,'][0-9A-Za-z]+)*")
_PAGES = re.compile(
    r"(?:\b(?:pages?|slides?|pp?\.|seiten?|p[áa]ginas?|стр\.|страниц\w)\W{0,2}|第(?=\d+\s?页))"
    r"(\d{1,5})(?:\s?[-–]\s?(\d{1,5}))?",
    re.IGNORECASE,
)
_SPELT_PAGE = re.compile(rf"\b(?:(?:page|slide) ({_CARDINALS})|({_ORDINALS}) (?:page|slide))\b")
_COVER = re.compile(
    r"\b(?:(?:front|cover|title) (?:page|slide)\b|on the (?:front )?cover\b(?! \w))"
)


@dataclass(frozen=True, slots=True)
class Literal:
    """A quoted phrase, a code or a number: something to find as it is written."""

    words: tuple[str, ...]
    leads: bool  # Chunks that hold it come first, and not merely among the hits.


@dataclass(frozen=True, slots=True)
class Query:
    words: list[str]  # Without stop words, unless there are no others.
    weights: dict[tuple[Field, str], float]
    literals: list[Literal]


def read_query(text: str, languages: Collection[str], background: Background = NONE) -> Query:
    """`languages` are those of the sources, each of which was stemmed in its own way."""
    languages = sorted(languages) or [""]
    all_words = words(text)
    asked_in = max(
        ["en", *languages], key=lambda code: sum(is_stop_word(w, code) for w in all_words)
    )
    acronyms = [] if text.isupper() else words(" ".join(_ACRONYM.findall(text)))  # US, WHO, IT
    content = [w for w in all_words if w in acronyms or not is_stop_word(w, asked_in)] or all_words
    wanted = set(content)

    weights = {(Field.PAGE, str(page)): PAGE_WEIGHT for page in islice(_pages(text), MOST_PAGES)}
    for sentence, share in _sentences(text):
        sentence_words = [word for word in words(sentence) if word in wanted]
        for term, weight in _terms(sentence_words, languages):
            weights[term] = max(weights.get(term, 0), share * weight)
    earlier = [word for word in words(background.text) if not is_stop_word(word, asked_in)]
    for term, weight in _terms(earlier, languages):
        weights.setdefault(term, background.share * weight)
    return Query(content, dict(islice(weights.items(), MOST_TERMS)), _literals(text, wanted))


def _sentences(text: str) -> list[tuple[str, float]]:
    """Each with its weight, questions first."""
    sentences = _SENTENCE_END.split(text)
    questions = [sentence for sentence in sentences if sentence.endswith("?")] or sentences
    asides = [sentence for sentence in sentences if sentence not in questions]
    return [(sentence, 1.0) for sentence in questions] + [(s, ASIDE_WEIGHT) for s in asides]


def _terms(content: list[str], languages: list[str]) -> Iterator[tuple[tuple[Field, str], float]]:
    for field, weight in FIELD_WEIGHTS.items():
        for language in languages:
            for word, stem in zip(content, stems(content, language), strict=True):
                yield (field, stem), weight * (SMALL_NUMBER_WEIGHT if _is_small_number(word) else 1)
    for language in languages:
        for pair in pairs(content, language):
            yield (Field.PAIRS, pair), PAIR_WEIGHT


def _is_small_number(word: str) -> bool:
    """It counts through its pairs; alone, it is in every list and table of contents."""
    return word.isdigit() and len(word) < 3


def _pages(text: str) -> Iterator[int]:
    if _COVER.search(text.lower()):
        yield 1
    for cardinal, ordinal in _SPELT_PAGE.findall(text.lower()):
        yield 1 + (_CARDINALS if cardinal else _ORDINALS).split("|").index(cardinal or ordinal)
    for first, last in _PAGES.findall(text):
        yield from range(int(first), max(int(first), int(last or first)) + 1)


def _literals(text: str, wanted: set[str]) -> list[Literal]:
    quoted = [tuple(words(phrase)) for phrase in _QUOTED.findall(text)]
    codes = [tuple(words(token)) for token in _TOKEN.findall(text) if _is_code(token)]
    codes.sort(key=lambda code: -len("".join(code)))  # If there are too many, keep the rarest.
    found = [phrase for phrase in dict.fromkeys(quoted + codes) if len("".join(phrase)) > 1]
    nothing_else = wanted <= {word for phrase in found for word in phrase}
    return [
        Literal(phrase, nothing_else or (phrase in quoted and sum(map(str.isalpha, phrase)) > 1))
        for phrase in found[:MOST_LITERALS]
    ]


def _is_code(token: str) -> bool:
    return "_" in token or any(map(str.isdigit, token)) or ("-" in token and token.isupper())
