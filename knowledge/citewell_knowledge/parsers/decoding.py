"""Bytes to text."""

import codecs
import re
import unicodedata

from charset_normalizer import from_bytes

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument

# What editors and spreadsheets save in. Rarer code pages would only add wrong guesses.
_ENCODINGS = [
    *("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"),
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949, 950)),
    *("iso8859_2", "koi8_r", "mac_roman", "euc_jp", "iso2022_jp", "gb18030"),
]
# Browsers and mail programs read these labels as their Windows supersets.
_SUPERSETS = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030", "euc_kr": "cp949"}
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ufffe\uffff]")
_LINE_END = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")


def decode(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise UnreadableDocument(CORRUPT_OR_LOCKED)
    return clean(str(match))


def decode_labelled(data: bytes, *labels: str | None) -> str:
    """For web pages and e-mail, which name their encoding, though often wrongly for UTF-8."""
    for label in filter(None, ("utf-8", *labels)):
        try:
            name = codecs.lookup(label).name
            text = data.decode(_SUPERSETS.get(name, name))
        except (LookupError, ValueError):
            continue
        # UTF-16 and ISO-2022 text passes for UTF-8, but is full of control characters.
        if text.count("\x00") * 100 <= len(text) and "\x1b$" not in text and name != "utf-16":
            return clean(text)
    return decode(data)


def clean(text: str) -> str:
    """One spelling for accents and line ends, and no invisible characters inside words."""
    return unicodedata.normalize("NFC", _LINE_END.sub("\n", _INVISIBLE.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())
