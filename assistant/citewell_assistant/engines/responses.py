"""The native engine, on the Responses API. Nothing is stored at the provider."""

from collections.abc import Iterator
from typing import Any

from openai import APIError

from citewell_assistant.engines import OnFrame
from citewell_assistant.engines.frames import open_frames
from citewell_assistant.transcript import Call, Entry, ModelRequest, Reply, ToolSchema

_TEXT_EVENTS = ("response.output_text.delta", "response.refusal.delta")


async def ask(request: ModelRequest, on_frame: OnFrame) -> Reply:
    effort, verbosity = request.provider.reasoning_effort, request.provider.verbosity
    body = {
        "instructions": request.instructions,
        "input": [item for entry in request.entries for item in _items(entry)],
        "tools": [_function(tool) for tool in request.tools],
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "reasoning": {"effort": effort} if effort else None,
        "text": {"verbosity": verbosity} if verbosity else None,
    }
    reply = Reply()
    async with await open_frames(request.provider, "/responses", body) as frames:
        on_frame("")
        async for frame in frames:
            kind, response = frame.get("type"), frame.get("response") or {}
            on_frame(frame["delta"] if kind in _TEXT_EVENTS else "")
            if kind in ("error", "response.failed"):
                error = response.get("error") or frame
                raise APIError(str(error.get("message")), frames.response.request, body=error)
            if kind == "response.output_item.done":
                _take_in(reply.entry, frame["item"])
            if usage := response.get("usage"):
                reply.input_tokens = usage.get("input_tokens") or 0
                reply.output_tokens = usage.get("output_tokens") or 0
            reply.cut_off |= kind == "response.incomplete"
    return reply


def _take_in(entry: Entry, item: dict[str, Any]) -> None:
    if item["type"] == "function_call":
        entry.calls.append(Call(id=item["call_id"], name=item["name"], arguments=item["arguments"]))
    elif item["type"] == "reasoning" and item.get("encrypted_content"):
        entry.reasoning_items.append({name: item[name] for name in ("id", "encrypted_content")})


def _function(tool: ToolSchema) -> dict[str, Any]:
    return {
        "type": "function",
        "name": tool.name,
        "description": tool.description,
        "parameters": tool.parameters,
        "strict": False,  # Strict is the default here, and makes every argument required.
    }


def _items(entry: Entry) -> Iterator[dict[str, Any]]:
    if entry.role == "tool":
        yield {"type": "function_call_output", "call_id": entry.call_id, "output": entry.text}
        return
    for item in entry.reasoning_items:
        yield {"type": "reasoning", "summary": [], **item}
    if entry.text:
        yield {"role": entry.role, "content": entry.text}
    for call in entry.calls:
        yield {
            "type": "function_call",
            "call_id": call.id,
            "name": call.name,
            "arguments": call.arguments,
        }
