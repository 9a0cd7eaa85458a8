"""One request to a chat model, with no memory."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, ValidationError

from citewell_core.errors import Unavailable
from citewell_core.providers.connection import ChatProvider, new_async_client, provider_failure
from citewell_core.providers.records import ChatApi
from citewell_core.providers.thinking import without_thoughts

if TYPE_CHECKING:
    from openai import AsyncOpenAI

Answer = TypeVar("Answer", bound=BaseModel)
Tool = dict[str, Any]

_WATCH_SECONDS = 0.25


class UnusableAnswer(Unavailable):
    """The model answered, but not in the form that was asked for."""


class Interrupted(Exception):
    pass


class Frame(NamedTuple):
    text: str
    calls_tool: bool


def complete(
    provider: ChatProvider,
    instructions: str,
    text: str,
    interrupt: Callable[[], bool] | None = None,
) -> str:
    """Blocks until the whole answer is there, so call it outside any write transaction.

    Once `interrupt` is true, the connection is closed, which makes a server drop the request.
    """

    async def read() -> str:
        return "".join([frame.text async for frame in stream_answer(provider, instructions, text)])

    async def watch() -> str:
        reading = asyncio.create_task(read())
        while interrupt and (await asyncio.wait([reading], timeout=_WATCH_SECONDS))[1]:
            if interrupt():
                raise Interrupted  # Leaving the event loop cancels the reading.
        return await reading

    with start_blocking_portal() as portal:
        return without_thoughts(portal.call(watch)).strip()


def complete_as(
    provider: ChatProvider,
    shape: type[Answer],
    instructions: str,
    text: str,
    interrupt: Callable[[], bool] | None = None,
) -> Answer:
    """Asks for JSON in words, since not every provider has a structured output mode."""
    form = f"Answer with one JSON object that fits this schema: {shape.model_json_schema()}"
    answer = complete(provider, f"{instructions}\n\n{form}", text, interrupt)
    try:
        return shape.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        raise UnusableAnswer("The model did not answer in the form it was asked for.") from None


async def stream_answer(
    provider: ChatProvider, instructions: str, text: str, retries: int = 2, tool: Tool | None = None
) -> AsyncGenerator[Frame]:
    import httpx2
    import openai

    ask = _ask_responses if provider.api is ChatApi.RESPONSES else _ask_chat_completions
    try:
        async with new_async_client(provider) as client:
            client.max_retries = retries
            async for frame in ask(client, provider, instructions, text, tool):
                yield frame
    except (openai.OpenAIError, httpx2.HTTPError, ValueError) as error:
        raise provider_failure(provider, error) from None


def _effort(provider: ChatProvider) -> str | None:
    """The highest levels are for conversations. These calls come in bulk, or inside a turn."""
    return "high" if provider.reasoning_effort in ("xhigh", "max") else provider.reasoning_effort


async def _ask_chat_completions(
    client: "AsyncOpenAI", provider: ChatProvider, instructions: str, text: str, tool: Tool | None
) -> AsyncGenerator[Frame]:
    options = {
        "reasoning_effort": _effort(provider),
        "tools": tool and [{"type": "function", "function": tool}],
        "tool_choice": tool and "auto",
    }
    async with await client.chat.completions.create(
        model=provider.model,
        messages=[{"role": "system", "content": instructions}, {"role": "user", "content": text}],
        stream=True,
        extra_body={name: value for name, value in options.items() if value},
    ) as chunks:
        async for chunk in chunks:
            delta = chunk.choices[0].delta if chunk.choices else None
            yield Frame((delta and delta.content) or "", bool(delta and delta.tool_calls))


async def _ask_responses(
    client: "AsyncOpenAI", provider: ChatProvider, instructions: str, text: str, tool: Tool | None
) -> AsyncGenerator[Frame]:
    effort = _effort(provider)
    options = {
        "reasoning": effort and {"effort": effort},
        "tools": tool and [{"type": "function", "strict": False, **tool}],
    }
    async with await client.responses.create(
        model=provider.model,
        instructions=instructions,
        input=[{"role": "user", "content": text}],
        stream=True,
        store=False,
        extra_body={name: value for name, value in options.items() if value},
    ) as events:
        async for event in events:
            if event.type == "error":
                raise ValueError(event.message)
            if event.type == "response.failed":
                raise ValueError(event.response.error and event.response.error.message)
            called = (
                event.type == "response.output_item.done" and event.item.type == "function_call"
            )
            yield Frame(event.delta if event.type == "response.output_text.delta" else "", called)
