"""Streams a request through the `openai` SDK as plain dictionaries.

The SDK's typed methods walk every message and build a model for every frame, which is costly with
many chats at once.
"""

from typing import Any

from openai import AsyncStream
from pydantic_core import to_json

from citewell_core.providers.connection import ChatProvider, async_client


async def open_frames(provider: ChatProvider, path: str, body: dict[str, Any]) -> AsyncStream[Any]:
    given = {name: value for name, value in body.items() if value not in (None, [])}
    return await async_client(provider).post(
        path,
        content=to_json({"model": provider.model, "stream": True, **given}),
        cast_to=object,
        options={"max_retries": 0, "timeout": None},
        stream=True,
        stream_cls=AsyncStream[object],
    )
