"""Prepares an RTF file: unseen text goes, comments become footnotes, headings get levels."""

import re
from binascii import hexlify

from citewell_knowledge.parsers.word.prepared import Prepared
from citewell_knowledge.parsers.word.raised import raised_as_italic_in_rtf

_TOKEN = re.compile(rb"\\u-?\d+ ?|\\'..|\\[A-Za-z]+-?\d* ?|\\.|[{}]|[^\\{}]+", re.DOTALL)
_CONTROL_WORD = re.compile(rb"\\(?!u-?\d)[A-Za-z*]")
_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")
_HIDING = re.compile(rb"\\(deleted|v)(?![a-z])([01]?) ?")
_COMMENT = re.compile(rb"\{\\\*\\annotation(?![a-z])")
_HEADING_STYLE = re.compile(rb"\{\\s(\d+)[^{};]{0,2000} [Hh]eading ([1-9]);")
_TEXT_BOX = re.compile(rb"\{\\shptxt(?![a-z])")


def prepare_rtf(data: bytes) -> Prepared:
    data = _with_binary_as_hex(data)
    if _HIDING.search(data):
        data = _without_unseen(data)
    data = raised_as_italic_in_rtf(data)
    for style, level in _HEADING_STYLE.findall(data)[:9]:
        outlined = rb"\g<0>\\outlinelevel%d " % (int(level) - 1)
        data = re.sub(rb"(?<!\{)\\s%s(?!\d) ?" % style, outlined, data)
    data = _COMMENT.sub(rb"{\\footnote Comment: ", data)
    return Prepared(_TEXT_BOX.sub(rb"{\\shptxt\\line ", data))


def _with_binary_as_hex(data: bytes) -> bytes:
    """A picture's raw bytes would pass for braces and control words in the edits that follow."""
    parts, done, at = [], 0, 0
    while found := _BINARY.search(data, at):
        at = found.end() + int(found[1] or 0)
        if found[1]:
            parts += [data[done : found.start()], b" ", hexlify(data[found.end() : at])]
            done = at
    return b"".join([*parts, data[done:]])


def _without_unseen(data: bytes) -> bytes:
    """Drops tracked deletions and hidden text."""
    kept = []
    hiding: list[set[bytes]] = [set()]  # For each open group, since formatting ends with its group.
    for token in _TOKEN.findall(data):
        if token == b"{":
            hiding.append(hiding[-1])
        elif token == b"}":
            hiding = hiding[:-1] or [set()]
        elif token.rstrip() == rb"\plain":
            hiding[-1] = set()
        elif word := _HIDING.fullmatch(token):
            hiding[-1] = hiding[-1] - {word[1]} if word[2] == b"0" else hiding[-1] | {word[1]}
        elif hiding[-1] and not _CONTROL_WORD.match(token):
            token = b"{}"  # Still ends the control word before it.
        kept.append(token)
    return b"".join(kept)
