"""Finds out what a provider's server offers, and what its model can do."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from citewell_core.errors import Unavailable
from citewell_core.providers.completion import Tool, stream_answer
from citewell_core.providers.connection import ChatProvider, new_async_client, provider_failure
from citewell_core.providers.records import ChatApi
from citewell_core.providers.refusals import refuses_tools, wants_responses
from citewell_core.providers.schemas import ConnectionResult

_TOOL: Tool = {
    "name": "get_time",
    "description": "Get the current time.",
    "parameters": {"type": "object", "properties": {}},
}
_INSTRUCTIONS = "If you have a tool for it, call that at once. Otherwise answer in a few words."
_ASK_FOR_TOOL = "What time is it?"
_LISTING_SECONDS = 5
_MOST_MODELS = 1000
_ROOMY_TOKENS = 16_000  # From here on, each section's tools fit.


async def try_connection(provider: ChatProvider) -> ConnectionResult:
    try:
        latency_ms, calls_tools = await _converse(provider, _TOOL)
    except Unavailable as failure:
        return ConnectionResult(ok=False, latency_ms=None, message=str(failure))
    context = await _context_tokens(provider)
    findings = [
        f"{provider.model} answered.",
        "It calls tools."
        if calls_tools
        else "It did not call the tool that it was offered. A model without tools gives cited "
        "answers, but cannot search again or change anything.",
    ]
    if context and context != provider.context_tokens:
        findings.append(f"Its server gives it a context of {context:,} tokens.")
    if calls_tools and (context or provider.context_tokens) < _ROOMY_TOKENS:
        findings.append("So small a context holds only some of the tools at a time.")
    return ConnectionResult(
        ok=True,
        latency_ms=latency_ms,
        message=" ".join(findings),
        calls_tools=calls_tools,
        context_tokens=context,
    )


async def model_names(provider: ChatProvider) -> list[str]:
    listed = _items(await _get(provider, f"{provider.base_url}/models"), "data")
    return sorted({str(each["id"]) for each in listed[:_MOST_MODELS] if "id" in each})


async def _converse(provider: ChatProvider, tool: Tool | None) -> tuple[int, bool]:
    """Reads to the end, since a server can fail after its first frame."""
    import openai  # noqa: F401 (Loading the SDK is not the provider's latency.)

    started, latency_ms, calls_tools = time.perf_counter(), None, False
    question = _ASK_FOR_TOOL if tool else "Ready?"
    try:
        async for frame in stream_answer(provider, _INSTRUCTIONS, question, 0, tool):
            latency_ms = latency_ms or max(1, round((time.perf_counter() - started) * 1000))
            calls_tools |= frame.calls_tool
    except Unavailable as failure:
        if provider.api is ChatApi.AUTOMATIC and wants_responses(str(failure)):
            return await _converse(replace(provider, api=ChatApi.RESPONSES), tool)
        if tool and refuses_tools(str(failure)):
            return await _converse(provider, None)
        raise
    if latency_ms is None:
        raise Unavailable("This address answered, but not as a chat API does. Check it.")
    return latency_ms, calls_tools


async def _context_tokens(provider: ChatProvider) -> int | None:
    """As the server runs the model, which can be far less than the model allows."""
    if not provider.is_self_hosted:
        return None
    root, names = (
        provider.base_url.removesuffix("/v1"),
        (provider.model, f"{provider.model}:latest"),
    )
    sizes = []
    with suppress(Unavailable):  # llama.cpp
        sizes += [(await _get(provider, f"{root}/props")).get("default_generation_settings")]
    with suppress(Unavailable):  # Ollama lists the model, now that it has answered.
        running = _items(await _get(provider, f"{root}/api/ps"), "models")
        sizes += [each for each in running if each.get("name") in names]
    with suppress(Unavailable):  # vLLM
        listed = _items(await _get(provider, f"{provider.base_url}/models"), "data")
        sizes += [each for each in listed if each.get("id") in names]
    found = (
        each.get(name)
        for each in sizes
        if isinstance(each, dict)
        for name in ("n_ctx", "context_length", "max_model_len")
    )
    return next((size for size in found if isinstance(size, int) and size > 0), None)


async def _get(provider: ChatProvider, address: str) -> dict[str, Any]:
    import openai

    try:
        async with new_async_client(provider) as client:
            body = await client.get(
                address, cast_to=object, options={"max_retries": 0, "timeout": _LISTING_SECONDS}
            )
    except (openai.OpenAIError, ValueError) as error:
        raise provider_failure(replace(provider, timeout_seconds=_LISTING_SECONDS), error) from None
    return body if isinstance(body, dict) else {}


def _items(body: dict[str, Any], name: str) -> list[dict[str, Any]]:
    items = body.get(name)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []
