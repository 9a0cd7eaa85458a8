"""One assistant message as it streams."""

import asyncio

from citewell_assistant.events import Emit, StreamText
from citewell_core.conversations.schemas import ToolStep
from citewell_core.database import new_id

BATCH_SECONDS = 0.05
BATCH_CHUNKS = 64


class Bubble:
    """Sends the first chunk at once, and the rest in batches."""

    def __init__(self, emit: Emit | None) -> None:
        """Without `emit`, nothing is sent before the final event."""
        self.id = new_id()
        self.steps: list[ToolStep] = []
        self.input_tokens = 0
        self.output_tokens = 0
        self.notice = ""
        """The end of the text, if Citewell wrote that and not the model."""
        self._emit = emit
        self._chunks: list[str] = []
        self._sent = 0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def text(self) -> str:
        return "".join(self._chunks)

    def add(self, text: str) -> None:
        if not self._chunks:
            text = text.lstrip()  # Models often send a blank line before a tool call.
        if not text:
            return
        self._chunks.append(text)
        if not self._sent or len(self._chunks) - self._sent >= BATCH_CHUNKS:
            self.flush()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(BATCH_SECONDS, self.flush)

    def add_notice(self, text: str) -> None:
        self.notice = f"\n\n{text}" if self._chunks else text
        self.add(self.notice)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        batch, self._sent = "".join(self._chunks[self._sent :]), len(self._chunks)
        if batch and self._emit:
            self._emit(StreamText(stream_id=self.id, text=batch).event())
