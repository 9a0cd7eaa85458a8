"""What an OCR engine returns."""

from dataclasses import dataclass

from citewell_knowledge.parsers.layout.model import Frame
from citewell_knowledge.parsers.unread import Reason

_POINTS = 792  # A picture is laid out as if its longer side were that of a letter.


@dataclass(frozen=True, slots=True)
class Reading:
    frames: list[Frame]  # The main text first.
    unread: float  # The share of the writing that the engine saw but could not read.

    @property
    def problem(self) -> Reason | None:
        if self.unread > 0.3:
            return Reason.ILLEGIBLE
        return None if self.frames else Reason.NO_TEXT


def new_frame(page: int, size: tuple[int, int], angle: float) -> tuple[Frame, float]:
    """A frame for a picture of `size` pixels, and its units per pixel."""
    scale = _POINTS / max(size)
    frame = Frame(page, size[0] * scale, size[1] * scale, angle)
    frame.sizes_estimated = True
    return frame, scale
