"""Make a text layer's characters plain, and drop the text of fonts that map to nonsense."""

import re
import unicodedata
from collections import defaultdict

from citewell_knowledge.parsers.layout.model import Frame, Word

_MEANINGLESS = "\x00-\x1f\x7f-\x9f\ud800-\udfff\ue000-\uf8ff\ufffd\uffff"
_NONSENSE = re.compile(f"[{_MEANINGLESS}]")
_INVISIBLE = re.compile(f"[{_MEANINGLESS}\u200b\u200e\u200f\ufeff]|\xad(?!$)")
_PRIVATE_BULLET = re.compile("[\ue000-\uf8ff\ufffd](?: |$)")
_SYMBOL_BULLET = re.compile(f"[§{_MEANINGLESS}](?: |$)")
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]+")
_LOOSE_ACCENT = re.compile("([´¨ˆ˜ˇ˚¸])([a-zA-Zı])")  # As TeX draws an accented letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚¸", "\u0301\u0308\u0302\u0303\u030c\u030a\u0327", strict=True))
_SYMBOL_FONT = re.compile("symbol|dings|dingbat|awesome|icon|cmex|math", re.IGNORECASE)
_LETTER = re.compile("[a-zA-Z]")
_VOWEL = re.compile("[aeiouyAEIOUY]")
_ACCENTED = re.compile("[\xc0-\xff]")


def clean(frames: list[Frame]) -> float:
    """Clean the words in place, and return the share of the text that was garbled."""
    words = [word for frame in frames for word in frame.words]
    by_font = defaultdict(list)
    for word in words:
        if not (word.text.isascii() and word.text.isprintable()):
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        by_font[word.style.font].append(word.text)
    texts = {font: "".join(texts).replace(" ", "") for font, texts in by_font.items()}
    garbled = {font for font, text in texts.items() if _is_garbled(font, text)}
    for frame in frames:
        frame.words = [
            word for word in frame.words if word.style.font not in garbled and _tidy(word)
        ]
    lost = sum(len(texts[font]) for font in garbled)
    return lost and lost / sum(map(len, texts.values()))


def _is_garbled(font: str, text: str) -> bool:
    if len(text) < 20 or _SYMBOL_FONT.search(font):
        return False
    if len(set(text[:400])) < 8:  # Bullets or leaders.
        return False
    if len(_NONSENSE.findall(text)) > 0.1 * len(text) or len(_ACCENTED.findall(text)) > 0.5 * len(
        text
    ):
        return True
    # An alphabet shifted by some places has too few vowels for any language.
    sample = text[:400]
    letters = len(_LETTER.findall(sample))
    return letters > max(200, 0.7 * len(sample)) and len(_VOWEL.findall(sample)) < 0.17 * letters


def _tidy(word: Word) -> bool:
    """Whether anything is left of the word."""
    text = word.text
    if text.isascii() and text.isprintable():
        return True
    symbol = _SYMBOL_BULLET.match(text) and _SYMBOL_FONT.search(word.style.font)
    if symbol or _PRIVATE_BULLET.match(text):
        text = "•" + text[1:]
    text = _INVISIBLE.sub("", text.replace("\ufffe", "-").replace("\xa0", " "))
    text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    text = _LOOSE_ACCENT.sub(lambda pair: pair[2].replace("ı", "i") + _ACCENTS[pair[1]], text)
    word.text = " ".join(unicodedata.normalize("NFC", text).split())
    return bool(word.text)
