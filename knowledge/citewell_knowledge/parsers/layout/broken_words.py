"""Words that a line's end may have broken. The rest of the document shows how they are spelt."""

import re
from collections.abc import Iterable
from functools import cached_property

# Marks that `join_lines` leaves for `Speller` to settle.
HYPHEN = "\xad"  # "in-house" or "inter-pretation"?
BREAK = "\u200b"  # Two words, or one that was too long for its cell?

_MARKED = re.compile(f"(?<![^\\W\\d])[^\\W\\d]*(?:[{HYPHEN}{BREAK}][^\\W\\d]*)+")
_MARK = re.compile(f"([{HYPHEN}{BREAK}])")


class Speller:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts

    @cached_property
    def _words(self) -> set[str]:
        words = {word for text in self._texts for word in text.lower().split()}
        return {word.strip("\"'“”‘’()[].,;:!?") for word in words}

    def mend(self, text: str) -> str:
        if HYPHEN not in text and BREAK not in text:
            return text
        return _MARKED.sub(self._settle, text)

    def _settle(self, found: re.Match[str]) -> str:
        text, *rest = _MARK.split(found[0])
        whole = _MARK.sub("", found[0])
        if whole.lower() in self._words and (HYPHEN in rest or text.lower() not in self._words):
            return whole
        for mark, piece in zip(rest[::2], rest[1::2], strict=True):
            text += " " if mark == BREAK else "-" * self._is_compound(text.lower(), piece.lower())
            text += piece
        return text

    def _is_compound(self, first: str, second: str) -> bool:
        both_words = len(first) > 3 < len(second) and {first, second} <= self._words
        return both_words or f"{first}-{second}" in self._words
