"""Bytes to text."""

import codecs
import re
import unicodedata
from contextlib import suppress

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument

# Browsers and mail programs read these labels as their Windows supersets.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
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

    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    return clean(data.decode(encoding, "replace"))


def clean(text: str) -> str:
    """One spelling for accents and line ends, and no invisible characters inside words."""
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", _INVISIBLE.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
