"""Local reasoning models put their thoughts before the answer, between <think> tags."""

_OPEN, _CLOSE = "<think>", "</think>"


class ThoughtFilter:
    """Drops those thoughts from a stream, wherever its chunks split the tags."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._answering = False

    def feed(self, chunk: str) -> str:
        """The part of the answer that is now certain."""
        if self._answering:
            return chunk
        text = self._held + chunk
        if not self._thinking:
            start = text.lstrip()
            if _OPEN.startswith(start):
                self._held = start
                return ""
            self._thinking = start.startswith(_OPEN)
        if self._thinking:
            _, closed, after = text.partition(_CLOSE)
            if not closed:
                self._held = text[-len(_CLOSE) :]
                return ""
            text = after
        self._held, self._answering = "", True
        return text

    def rest(self) -> str:
        """What was held back as a possible tag, once the stream has ended."""
        return "" if self._thinking or self._held == _OPEN else self._held


def without_thoughts(text: str) -> str:
    thoughts = ThoughtFilter()
    return thoughts.feed(text) + thoughts.rest()
