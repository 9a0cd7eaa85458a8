"""OCR with the Tesseract program, which has models for nearly every script."""

import csv
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from io import BytesIO
from statistics import median
from typing import NamedTuple

from PIL import Image

from citewell_knowledge.errors import KnowledgeError
from citewell_knowledge.parsers.layout.model import Style, Word
from citewell_knowledge.parsers.ocr.reading import Reading, new_frame

_LEGIBLE = 60  # Of 100.
_GUESSED = 20


class _Found(NamedTuple):
    text: str
    left: int
    top: int
    width: int
    height: int
    confidence: float


_Line = list[_Found]


def read(image: Image.Image, page: int, languages: str, alive: Callable[[], None]) -> Reading:
    check_installed(languages)
    image = image.convert("L")
    attempts: list[tuple[int, int, int, list[_Line]]] = []
    for angle in (0, 90, 180, 270):
        lines = _recognise(image.rotate(angle, expand=True), languages)
        alive()
        seen = sum(len(word.text) for line in lines for word in line)
        legible = sum(
            len(word.text)
            for line in filter(_lies_flat, lines)
            for word in line
            if word.confidence >= _LEGIBLE
        )
        attempts.append((legible, seen, angle, lines))
        if legible >= 0.7 * seen:
            break
    legible, seen, angle, lines = max(attempts, key=lambda attempt: attempt[0])
    frame, scale = new_frame(page, image.size, angle)
    for line in lines if legible > 0.3 * seen else ():
        style = Style(max(1.15 * median(word.height for word in line) * scale, 1))
        baseline = frame.bounds.top + median(word.top + word.height for word in line) * scale
        for word in line:
            if word.confidence >= _GUESSED:
                left = frame.bounds.left + word.left * scale
                frame.words.append(
                    Word(word.text, left, left + word.width * scale, baseline, style, False)
                )
    return Reading([frame] if frame.words else [], 1 - legible / seen if seen else 0)


def _lies_flat(line: _Line) -> bool:
    """Tesseract also reads lines that run down the page, but layout needs them upright."""
    return len(line[0].text) < 3 or sum(word.width - word.height for word in line) > 0


def _recognise(image: Image.Image, languages: str) -> list[_Line]:
    picture = BytesIO()
    image.save(picture, "PPM")
    table = _run(
        "stdin", "stdout", "-l", languages, "-c", "tessedit_create_tsv=1", stdin=picture.getvalue()
    )
    lines = defaultdict(list)
    for row in csv.DictReader(table.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        if text := (row["text"] or "").strip():
            left, top, width, height = (int(row[key]) for key in ("left", "top", "width", "height"))
            found = _Found(text, left, top, width, height, float(row["conf"]))
            lines[row["block_num"], row["par_num"], row["line_num"]].append(found)
    return list(lines.values())


@cache
def check_installed(languages: str) -> None:
    installed = _run("--list-langs").splitlines()[1:]
    if missing := [language for language in languages.split("+") if language not in installed]:
        raise KnowledgeError(
            f"Tesseract has no model for {', '.join(missing)}. Install it, or choose among: "
            f"{', '.join(installed)}."
        )


def _run(*arguments: str, stdin: bytes = b"") -> str:
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # Its threads only slow it down.
    try:
        done = subprocess.run(
            ["tesseract", *arguments], input=stdin, capture_output=True, check=True, env=environment
        )
    except FileNotFoundError as error:
        raise KnowledgeError(
            "Tesseract is chosen for OCR but is not installed. Install it, or unset "
            "CITEWELL_TESSERACT_LANGUAGES."
        ) from error
    return done.stdout.decode()
