"""Pages that could not be read, told to the user with their numbers and the remedy."""

from collections import defaultdict
from enum import StrEnum
from itertools import groupby


class Reason(StrEnum):
    OCR_IS_OFF = (
        "the text is a picture or is garbled, and OCR is off. Turn OCR on and add the file again."
    )
    ILLEGIBLE = (
        "OCR could not read much of the text. For a script such as Cyrillic, Arabic or Korean, "
        "install Tesseract and name the language in CITEWELL_TESSERACT_LANGUAGES, for example "
        "rus+eng. Otherwise use a sharper scan."
    )
    NO_TEXT = "OCR found no text. If there is some, use a sharper scan."
    DAMAGED = "the file is damaged here. Export or print it to PDF again."
    NOT_ANALYSED = (
        "not analysed by Azure Document Intelligence, whose free tier reads only two pages. "
        "Use a paid tier, or the local parser."
    )


class UnreadPages:
    def __init__(self) -> None:
        self._pages: dict[Reason, list[int]] = defaultdict(list)

    def add(self, page: int, reason: Reason | None) -> None:
        if reason:
            self._pages[reason].append(page)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(
            f"Page{'s' * (len(pages) > 1)} {_ranges(pages)}: {reason}"
            for reason, pages in self._pages.items()
        )


def _ranges(pages: list[int]) -> str:
    runs = [
        [page for _, page in run]
        for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
