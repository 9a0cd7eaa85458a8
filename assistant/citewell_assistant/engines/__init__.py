"""Engines put one request to a model. They see tools as schemas and can run none."""

from collections.abc import Awaitable, Callable

from citewell_assistant.transcript import ModelRequest, Reply

OnFrame = Callable[[str], None]
"""Called for each frame that arrives, with its text if it has any."""

Engine = Callable[[ModelRequest, OnFrame], Awaitable[Reply]]
"""Raises the errors of the `openai` SDK. Retries and time limits are the caller's."""
