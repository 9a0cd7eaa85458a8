"""Streams an ingestion's progress as newline-delimited JSON."""

from collections.abc import AsyncIterator
from typing import Any

from fastapi.responses import StreamingResponse

from citewell_core.ingestion.progress import Progress, follow
from citewell_core.installation import Installation

_MEDIA_TYPE = "application/x-ndjson"


class ProgressResponse(StreamingResponse):
    """Only watches: closing the connection leaves the ingestion running."""

    media_type = _MEDIA_TYPE

    def __init__(self, steps: AsyncIterator[Progress], status_code: int = 200) -> None:
        lines = (f"{step.model_dump_json(exclude_none=True)}\n" async for step in steps)
        super().__init__(lines, status_code, headers={"X-Accel-Buffering": "no"})


STREAMS_PROGRESS: dict[str, Any] = {
    "response_class": ProgressResponse,
    "responses": {
        200: {"model": Progress, "description": "A line per step; the last is Finished or Failed."}
    },
}
"""The options of a route that returns a `ProgressResponse`."""


def stream_progress(installation: Installation, revision_id: str) -> ProgressResponse:
    return ProgressResponse(follow(installation, revision_id))
