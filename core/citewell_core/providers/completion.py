"""One request to a chat model, with no tools and no memory."""

from collections.abc import Generator
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from citewell_core.errors import Unavailable
from citewell_core.providers.connection import ChatProvider, provider_failure, sync_client
from citewell_core.providers.records import ChatApi
from citewell_core.providers.thinking import without_thoughts

if TYPE_CHECKING:
    from openai import OpenAI

Answer = TypeVar("Answer", bound=BaseModel)


class UnusableAnswer(Unavailable):
    """The model answered, but not in the form that was asked for."""


def complete(provider: ChatProvider, instructions: str, text: str) -> str:
    """Blocks until the whole answer is there, so call it outside any write transaction."""
    return without_thoughts("".join(stream_answer(provider, instructions, text))).strip()


def complete_as(
    provider: ChatProvider, shape: type[Answer], instructions: str, text: str
) -> Answer:
    """Asks for JSON in words, since not every provider has a structured output mode."""
    form = f"Answer with one JSON object that fits this schema: {shape.model_json_schema()}"
    answer = complete(provider, f"{instructions}\n\n{form}", text)
    try:
        return shape.model_validate_json(answer[answer.find("{") : answer.rfind("}") + 1])
    except ValidationError:
        raise UnusableAnswer("The model did not answer in the form it was asked for.") from None


def stream_answer(
    provider: ChatProvider, instructions: str, text: str, retries: int = 2
) -> Generator[str]:
    """Yields once for each frame that arrives, with its text if it has any."""
    import httpx2
    import openai

    client = sync_client(provider).with_options(max_retries=retries)
    ask = _ask_responses if provider.api is ChatApi.RESPONSES else _ask_chat_completions
    try:
        yield from ask(client, provider, instructions, text)
    except (openai.OpenAIError, httpx2.HTTPError, ValueError) as error:
        raise provider_failure(provider, error) from None


def _effort(provider: ChatProvider) -> str | None:
    """The highest levels are for conversations. These calls come in bulk, or inside a turn."""
    return "high" if provider.reasoning_effort in ("xhigh", "max") else provider.reasoning_effort


def _ask_chat_completions(
    client: "OpenAI", provider: ChatProvider, instructions: str, text: str
) -> Generator[str]:
    effort = _effort(provider)
    with client.chat.completions.create(
        model=provider.model,
        messages=[{"role": "system", "content": instructions}, {"role": "user", "content": text}],
        stream=True,
        extra_body={"reasoning_effort": effort} if effort else None,
    ) as chunks:
        for chunk in chunks:
            delta = chunk.choices[0].delta if chunk.choices else None
            yield (delta and delta.content) or ""


def _ask_responses(
    client: "OpenAI", provider: ChatProvider, instructions: str, text: str
) -> Generator[str]:
    effort = _effort(provider)
    options: dict[str, Any] = {"reasoning": {"effort": effort}} if effort else {}
    with client.responses.create(
        model=provider.model,
        instructions=instructions,
        input=[{"role": "user", "content": text}],
        stream=True,
        store=False,
        extra_body=options,
    ) as events:
        for event in events:
            if event.type == "error":
                raise ValueError(event.message)
            if event.type == "response.failed":
                raise ValueError(event.response.error and event.response.error.message)
            yield event.delta if event.type == "response.output_text.delta" else ""
