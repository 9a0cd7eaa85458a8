"""Turns text into the words and terms that keyword search compares, alike for every back end."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise

import regex
from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

_WITH_STOP_WORDS = {
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nb": "norwegian",
    "nl": "dutch",
    "nn": "norwegian",
    "no": "norwegian",
    "pt": "portuguese",
    "ru": "russian",
    "sv": "swedish",
}
_WITH_STEMMER = _WITH_STOP_WORDS | {
    "": "english",
    "ar": "arabic",
    "el": "greek",
    "ro": "romanian",
    "ta": "tamil",
    "tr": "turkish",
}
# Tantivy's English list leaves in the words that questions are made of.
_ENGLISH_STOP_WORDS = """
    about am been being can could did do does doing from had has have having he her him his how i
    its me many much my our please s she should so t than them those us we were what when where
    which who whom whose why would you your
"""
# Snowball only strips endings, so it never joins these plurals to their singulars.
_ENGLISH_PLURALS = """
    analyses:analysis antennae:antenna appendices:appendix axes:axis bacteria:bacterium buses:bus
    children:child crises:crisis criteria:criterion curricula:curriculum diagnoses:diagnosis
    feet:foot formulae:formula fungi:fungus gases:gas halves:half hypotheses:hypothesis
    indices:index knives:knife larvae:larva loci:locus matrices:matrix maxima:maximum men:man
    metastases:metastasis mice:mouse minima:minimum nuclei:nucleus parentheses:parenthesis
    phenomena:phenomenon quizzes:quiz radii:radius shelves:shelf spectra:spectrum stimuli:stimulus
    syllabi:syllabus teeth:tooth theses:thesis vertices:vertex wives:wife women:woman
"""
_ENGLISH_SINGULARS = dict(pair.split(":") for pair in _ENGLISH_PLURALS.split())
# Where no stemmer exists, a word's beginning stands in for its stem.
_PREFIX_LENGTH = 6
_LONGEST_WORD = 64
_GUESSED_CHARACTERS = 1000

# Scripts written without spaces between words, and Korean, whose words carry their particles.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_SIGNS = r"(?:(?<=\b[cf])(?:\+\+|#))?"  # C++, C# and F# are not C and F.
_WORD = regex.compile(rf"(?V1)[0-9]+|[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+{_SIGNS}")
_ASCII_WORD = re.compile(f"[0-9]+|[a-z]+{_SIGNS}")  # The same, several times as fast.
_ACCENT = regex.compile(
    r"(?V1)(?<=[\p{Latin}\p{Greek}е])\p{Mn}+|(?<=[\p{Arabic}\p{Hebrew}])\p{Mn}+|[\p{Cf}ـ]"
)
_OTHER_DIGIT = regex.compile(r"(?V1)[\p{Nd}--[0-9]]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ى": "ي"}
)
_GROUPED_NUMBER = re.compile(
    r"[1-9](?<![0-9].)(?<![0-9][.,].)[0-9]{0,2}([,.'’])[0-9]{3}(?:\1[0-9]{3})*(?![0-9]|\1[0-9])"
)
_NUMBER_SPACE = re.compile("(?<=[0-9])[\u00a0\u2009\u202f](?=[0-9])")
_EXTENSION = regex.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_HASH = regex.compile(r"\b(?=[a-f-]*[0-9])[0-9a-f-]{20,}\b", regex.IGNORECASE)


def words(text: str) -> list[str]:
    """Words and numbers in order, without case, accents or thousands separators.

    Letters and digits part, so `FY2018`, `fy-2018` and `FY 2018` are the same. In a script without
    spaces, each character is a word.
    """
    folded = _GROUPED_NUMBER.sub(lambda number: number[0].replace(number[1], ""), _fold(text))
    found: list[str] = (_ASCII_WORD if folded.isascii() else _WORD).findall(folded)
    return [word[:_LONGEST_WORD] for word in found]


def stems(text_words: Iterable[str], language: str) -> list[str]:
    return [_stem(word, language) for word in text_words]


def pairs(text_words: Iterable[str], language: str) -> list[str]:
    """Each number or lone character with its neighbours: `table_4`, `appendix_e`, `東_京`.

    Such a word says little alone. Pairing all words would triple the cost of a small commit.
    """
    content = (word for word in text_words if not is_stop_word(word, language))
    return [
        f"{_stem(a, language)}_{_stem(b, language)}"
        for a, b in pairwise(content)
        if a.isdigit() != b.isdigit() or (not a.isdigit() and 1 in (len(a), len(b)))
    ]


@lru_cache(maxsize=50_000)
def is_stop_word(word: str, language: str) -> bool:
    name = _WITH_STOP_WORDS.get(language or "en")
    return name is not None and not _stop_filter(name).analyze(word)


def likely_language(text: str) -> str:
    """A quick guess from stop words, or empty. A few keywords in Latin letters pass as English."""
    found = Counter(words(text[:_GUESSED_CHARACTERS]))
    counts = {
        code: sum(count for word, count in found.items() if is_stop_word(word, code))
        for code in _WITH_STOP_WORDS
    }
    best = max(counts, key=counts.__getitem__)
    if counts[best] > 2 * counts["en"]:
        return best
    plain = sum(count for word, count in found.items() if word.isascii())
    return "en" if 2 * plain >= found.total() else ""


def readable_name(source_name: str) -> str:
    """A file name as a person would say it: no extension, underscores or hashes."""
    spaced = _EXTENSION.sub("", well_formed(source_name)).replace("_", " ")
    return " ".join(_HASH.sub(" ", spaced).split())


def well_formed(text: str) -> str:
    """Without the lone surrogates that JSON and file names can carry, but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    # As a symbol it ends a word; decomposed, it would extend the word by "tm".
    text = _NUMBER_SPACE.sub("'", text.replace("™", " "))
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    plain = _ACCENT.sub("", decomposed).translate(_PLAIN_LETTERS)
    plain = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), plain)
    return unicodedata.normalize("NFC", plain)


@lru_cache(maxsize=50_000)
def _stem(word: str, language: str) -> str:
    if word.isdigit():
        return word
    if language not in _WITH_STEMMER:
        return word[:_PREFIX_LENGTH]
    name = _WITH_STEMMER[language]
    regular = _ENGLISH_SINGULARS.get(word, word) if name == "english" else word
    return "".join(_stemmer(name).analyze(regular)) or word


@cache
def _stemmer(name: str) -> TextAnalyzer:
    return TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stemmer(name)).build()


@cache
def _stop_filter(name: str) -> TextAnalyzer:
    builder = TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(name))
    if name == "english":
        builder = builder.filter(Filter.custom_stopword(_ENGLISH_STOP_WORDS.split()))
    return builder.build()
