"""A source's language and a short description, taken from its own text without a chat model."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from citewell_knowledge.analysis import words
from citewell_knowledge.document import Chunk

SUMMARY_CHARACTERS = 300
_OPENING_CHUNKS = 12
_SAMPLED_CHUNKS = 12
_SAMPLE_CHARACTERS = 600
_FEWEST_LETTERS = 20
# Frequent in English and no word of its neighbours, unlike "in", "to", "is", "of" or "for".
_ENGLISH_MARKERS = ("the", "and", "with", "that", "this", "from", "you", "your", "which", "were")
_ENGLISH_SHARE = 0.05

_SENTENCE_END = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])|\n+")


def summarise(chunks: Sequence[Chunk]) -> str:
    """The first heading and the opening sentences; failing those, the opening text."""
    if not chunks:
        return ""
    opening = chunks[:_OPENING_CHUNKS]
    heading = chunks[0].section[0] if chunks[0].section else ""
    prose = " ".join(dict.fromkeys(filter(_is_prose, _sentences(opening))))
    body = prose or " ".join(_sentences(opening)).replace("|", " ")
    text = " ".join((f"{heading}: {body}" if heading and body else heading or body).split())
    if len(text) <= SUMMARY_CHARACTERS:
        return text
    return textwrap.wrap(text[: 2 * SUMMARY_CHARACTERS], SUMMARY_CHARACTERS - 1)[0] + "…"


def detect_language(chunks: Sequence[Chunk]) -> str:
    """The ISO 639-1 code of most of the text, or "" when there is too little to tell."""
    step = max(1, len(chunks) // _SAMPLED_CHUNKS)
    sample = " ".join(chunk.text[-_SAMPLE_CHARACTERS:] for chunk in chunks[::step])
    counts = Counter(word for word in words(sample) if not word.isdigit())
    if sum(len(word) * count for word, count in counts.items()) < _FEWEST_LETTERS:
        return ""
    # The model takes most of a second and 70 MB to load, which plain English need not pay.
    if sum(counts[word] for word in _ENGLISH_MARKERS) >= _ENGLISH_SHARE * counts.total():
        return "en"
    import py3langid

    ranked = py3langid.rank(re.sub(r"[\d|\s]+", " ", sample))
    return str(next(code for code, _ in ranked if len(code) == 2))


def _sentences(chunks: Sequence[Chunk]) -> Iterator[str]:
    for chunk in chunks:
        body = chunk.text.partition("\n")[2] if chunk.section else chunk.text
        yield from filter(None, map(str.strip, _SENTENCE_END.split(body)))


def _is_prose(sentence: str) -> bool:
    """A whole sentence, as opposed to a table row, a contents line or a label."""
    return (
        sentence[-1] in ".!?؟।。！？"
        and "|" not in sentence
        and len(words(sentence)) >= 5
        and sum(map(str.isalpha, sentence)) > 0.6 * len(sentence)
    )
