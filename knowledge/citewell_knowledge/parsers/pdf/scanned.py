"""Which pages need OCR, and how its lines join what the text layer has."""

from PIL import Image, ImageDraw

from citewell_knowledge.parsers.layout.margins import EDGE
from citewell_knowledge.parsers.layout.model import Frame, Rect, Style, Word
from citewell_knowledge.parsers.pdf.drawings import Drawings

CAPTION_LENGTH = 30
_SPARSE_LENGTH = 100


def body_length(frame: Frame) -> int:
    """Characters outside the top and bottom margins, where scans are often stamped."""
    _, top, _, bottom = frame.bounds
    margin = EDGE * (bottom - top)
    return sum(
        len(word.text) for word in frame.words if top + margin < word.baseline < bottom - margin
    )


def looks_scanned(frame: Frame, drawings: Drawings) -> bool:
    pictured = drawings.picture_area / (frame.width * frame.height)
    if not frame.words:
        return pictured > 0.005 or drawings.outlines > 100
    if pictured < 0.2 and drawings.outlines < 2000:
        return False
    length = body_length(frame)
    if length < CAPTION_LENGTH:
        return True
    return length < _SPARSE_LENGTH and (pictured > 0.4 or drawings.outlines > 5000)


def blank_out(picture: Image.Image, frames: list[Frame]) -> None:
    """Hide the text layer's words from OCR: they are exact, and may be in any script."""
    canvas = ImageDraw.Draw(picture)
    for frame in frames:
        for word in frame.words if frame.angle % 90 == 0 else ():
            box = frame.box(_area(word))
            corners = (
                box.left * picture.width,
                box.top * picture.height,
                box.right * picture.width,
                box.bottom * picture.height,
            )
            canvas.rectangle(corners, fill="white")


def combine(scanned: list[Frame], typed: list[Frame]) -> list[Frame]:
    """One set of frames, with the text layer's words among the lines that run the same way."""
    main, others = scanned[0], []
    for frame in typed:
        if abs((frame.angle - main.angle + 180) % 360 - 180) > 10:
            others.append(frame)
            continue
        scale = main.width / frame.width
        for word in frame.words:
            box = frame.box(_area(word))
            shown = Rect(
                box.left * main.width,
                box.top * main.height,
                box.right * main.width,
                box.bottom * main.height,
            )
            left, top, right, bottom = main.upright_rect(shown)
            size = word.style.size * scale
            main.words.append(
                Word(word.text, left, right, (top + bottom) / 2 + 0.3 * size, Style(size))
            )
    return scanned + others


def _area(word: Word) -> Rect:
    size = word.style.size
    return Rect(word.left, word.baseline - 0.9 * size, word.right, word.baseline + 0.3 * size)
