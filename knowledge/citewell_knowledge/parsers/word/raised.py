"""anydoc reports italics, which are of no use here, but not raised text.

So each format's italics are taken out before anydoc reads it, and its raised text is set in
italics. That leaves styles, inheritance and notes to anydoc. The binary .doc does so in `binary`.
"""

import re

_IN_TAG = rb"(?=[^<>]*>)"
_DOCX = (
    (rb"<w:i(?: [^<>]*)?(?:/>|></w:i>)", b""),
    (rb'<w:vertAlign w:val="superscript"\s*(?:/>|></w:vertAlign>)', b"<w:i/>"),
)
_ODT = (
    (rb' fo:font-style="\w*"' + _IN_TAG, b""),
    (rb' style:text-position="(?:super|[1-9])[^"]*"' + _IN_TAG, b' fo:font-style="italic"'),
    (rb' style:text-position="[^"]*"' + _IN_TAG, b' fo:font-style="normal"'),
)
_HTML = ((rb"(</?)(?:i|em|cite|dfn|var)(?=[\s/>])", rb"\1span"), (rb"(</?)sup(?=[\s/>])", rb"\1i"))
_CSS = ((rb"font-style\s*:\s*\w+\b", b""), (rb"vertical-align\s*:\s*super", b"font-style:italic"))
_PAGE_CSS = tuple((rule + rb"(?=[^<>]*>|[^<]*</style)", new) for rule, new in _CSS)
_CHANGES: dict[str, dict[str, tuple[tuple[bytes, bytes], ...]]] = {
    "docx": {"xml": _DOCX},
    "odt": {"xml": _ODT},
    "epub": {"css": _CSS, **dict.fromkeys(("xhtml", "html", "htm", "xml"), _HTML + _PAGE_CSS)},
}

_RTF_WORDS = {rb"\i": rb"\j", rb"\super": rb"\i", rb"\nosupersub": rb"\i0"}  # \j means nothing.
_RTF_WORD = re.compile(rb"\\\\|\\(?:i|super|nosupersub)(?![A-Za-z])")


def raised_as_italic(kind: str, part: str, data: bytes) -> bytes:
    """For one part of a docx, odt or epub file."""
    for pattern, replacement in _CHANGES[kind].get(part.lower().rpartition(".")[2], ()):
        data = re.sub(pattern, replacement, data)
    return data


def raised_as_italic_in_rtf(data: bytes) -> bytes:
    return _RTF_WORD.sub(lambda word: _RTF_WORDS.get(word[0], word[0]), data)
