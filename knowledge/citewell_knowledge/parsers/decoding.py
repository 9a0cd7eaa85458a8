"""Bytes to text."""

import codecs
import re
import unicodedata
from contextlib import suppress

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument

# Browsers and mail programs read these labels as their Windows supersets.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
# What programs still save. A rare code page wins by chance when a file has few accented letters.
_IN_USE = (
    *(f"cp{number}" for number in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *(f"utf-{form}" for form in ("8", "8-sig", "16", "16-le", "16-be", "32", "32-le", "32-be")),
    *(f"iso8859-{part}" for part in (2, 5, 6, 7, 8)),
    *("gb18030", "big5", "euc-jp", "iso-2022-jp", "koi8-r", "koi8-u", "mac-roman"),
)
# Added to a guess's confidence. It settles near ties, such as whether a lone byte is "£" or "Ł".
_HEAD_STARTS = {"Windows-1252": 0.015, "Windows-1250": 0.01}
# UTF-16, ISO-2022 and binary data can pass for UTF-8, but for these control characters.
_OTHER_ENCODING = re.compile(r"[\x00-\x06].{0,3}[\x00-\x06]|\x1b\$", re.DOTALL)
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ufffe\uffff]"
)
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")


def decode(data: bytes, *labels: str | None) -> str:
    """`labels` are the encodings that a web page or e-mail names; they go stale, so UTF-8 leads."""
    for label in filter(None, ("utf-8", *labels)):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(label).name
            text = data.decode(_SUPERSETS.get(name, name))
            if not (_OTHER_ENCODING.search(text, 0, 4096) or name.startswith("utf-16")):
                return clean(text)

    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=_IN_USE
    )
    best = max(guesses, key=lambda g: g["confidence"] + _HEAD_STARTS.get(g["encoding"] or "", 0))
    if (encoding := best["encoding"]) is None:
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    return clean(data.decode(encoding, "replace"))


def clean(text: str) -> str:
    """One spelling for accents, spaces and line ends, and no invisible characters inside words."""
    visible = _INVISIBLE.sub("", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", visible))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
