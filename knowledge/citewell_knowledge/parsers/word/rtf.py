"""Prepares an RTF file: tracked deletions go, comments become footnotes, headings get levels."""

import re

from citewell_knowledge.parsers.word.prepared import Prepared

_TOKEN = re.compile(rb"\\u-?\d+ ?|\\'..|\\[A-Za-z]+-?\d* ?|\\.|[{}]|[^\\{}]+", re.DOTALL)
_CONTROL_WORD = re.compile(rb"\\(?!u-?\d)[A-Za-z*]")
_COMMENT = re.compile(rb"\{\\\*\\annotation(?![a-z])")
_HEADING_STYLE = re.compile(rb"\{\\s(\d+)[^{};]{0,2000} [Hh]eading ([1-9]);")
_TEXT_BOX = re.compile(rb"\{\\shptxt(?![a-z])")


def prepare_rtf(data: bytes) -> Prepared:
    if rb"\deleted" in data:
        data = _without_deletions(data)
    for style, level in _HEADING_STYLE.findall(data)[:9]:
        outlined = rb"\g<0>\\outlinelevel%d " % (int(level) - 1)
        data = re.sub(rb"(?<!\{)\\s%s(?!\d) ?" % style, outlined, data)
    data = _COMMENT.sub(rb"{\\footnote Comment: ", data)
    return Prepared(_TEXT_BOX.sub(rb"{\\shptxt\\line ", data))


def _without_deletions(data: bytes) -> bytes:
    kept = []
    deleted = [False]  # For each open group, since formatting ends with its group.
    for token in _TOKEN.findall(data):
        if token == b"{":
            deleted.append(deleted[-1])
        elif token == b"}":
            deleted = deleted[:-1] or [False]
        elif token.rstrip() in (rb"\deleted", rb"\deleted1", rb"\deleted0", rb"\plain"):
            deleted[-1] = token.rstrip() in (rb"\deleted", rb"\deleted1")
        elif deleted[-1] and not _CONTROL_WORD.match(token):
            token = b"{}"  # Still ends the control word before it.
        kept.append(token)
    return b"".join(kept)
