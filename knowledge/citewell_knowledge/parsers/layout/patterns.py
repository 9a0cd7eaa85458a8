"""Kinds of text that several layout passes need to recognise."""

import re

BULLETS = "•◦▪▫■□●○◆◇❖➢➤►▶▸‣⁃✓✔☐☑☒·∙"
RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
UNSPACED = "\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Thai, Chinese, Japanese.
CURRENCIES = frozenset("$€£¥₹")

_COUNTER = r"(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5})"
LIST_MARKER = re.compile(
    rf"[{BULLETS}]|(?:[-–—*>»]|{_COUNTER}[.)]|\({_COUNTER}\)|\[\d{{1,3}}\])(?=\s|$)"
)
NUMBER = re.compile(r"[-–—−+<>~*($€£¥₹\s]*\d[\d.,^\s]*[%)x*\s]*|[$€£¥₹\s]*[-–—][%\s]*")
YEAR = re.compile(r"(?:19|20)\d\d\b\D{0,4}(?:\d\))?")
CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|leau|la)?|chart|diagram|graph|abb(?:ildung)?|图|表)"
    r"\.?\s*[A-Z]?[-.]?\d|(?:sources?|notes?)\s*:\s*\S",
    re.IGNORECASE,
)
LEADER = re.compile(r"(?:\s?[.·…_]){5,}\s?")
SENTENCE_END = re.compile(r"""[.!?:;。！？：]["'”’)\]]*\d{0,3}$""")


def is_amount(text: str) -> bool:
    """A number that is data, as opposed to a year, which usually names a column."""
    # "28," is what a line break leaves of a date.
    return bool(NUMBER.fullmatch(text)) and not YEAR.fullmatch(text) and text[-1] != ","
