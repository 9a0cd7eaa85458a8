"""Finds the sentences of a passage or of an answer in Markdown."""

import re
from collections.abc import Iterator

Span = tuple[int, int]
"""From the first character to the one after the last."""

_CODE = re.compile(r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)|`[^`\n]*`", re.DOTALL)
# A line without its bullet, number, heading mark or quotation mark.
_LINE = re.compile(
    r"^[ \t]*(?:(?:[-*+•>]|#{1,6}|(?:Step )?\d{1,3}[.):])[ \t]+)*(\S.*)$", re.MULTILINE
)
# Citations that follow the full stop belong to the sentence before it.
_END = re.compile(
    r"(?:(?<![.!?])[.!?؟।]+(?=[\s【\"'”’)*_]|\[\^?\d|$)|[。！？]+)[\"'”’)*_]*"
    r"(?: ?[\[【]\^?\d[^\[\]【】\n]{0,80}[\]】](?!\())*"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|No|Nr|Fig|vs|approx|ca|bzw|pp?)|\b\w\.\w)$"
)
_GOES_ON = re.compile(r"\s*[a-z,;]")
_LONGEST_ABBREVIATION = 8


def sentence_spans(text: str) -> list[Span]:
    """A line's end also ends a sentence, so each list item and table row is one."""
    return [
        (start, start + len(text[start:end].rstrip()))
        for line in _LINE.finditer(text)
        for start, end in _within(text, *line.span(1))
        if any(map(str.isalnum, text[start:end]))
    ]


def without_code(markdown: str) -> str:
    """Of the same length, so that a position in it is a position in the original."""
    return _CODE.sub(_hidden, markdown)


def _hidden(code: re.Match[str]) -> str:
    is_block = code[0].startswith(("```", "~~~"))
    return ("\n" if is_block else "`") * len(code[0])


def _within(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _END.finditer(text, start, end):
        before = text[max(start, stop.start() - _LONGEST_ABBREVIATION) : stop.start()]
        if stop[0] == "." and _ABBREVIATION.search(before):
            continue
        if stop[0][-1] not in "]】" and _GOES_ON.match(text, stop.end(), end):
            continue
        yield start, stop.end()
        start = stop.end()
        while start < end and text[start].isspace():
            start += 1
    yield start, end
