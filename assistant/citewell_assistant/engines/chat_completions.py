"""The native engine, on chat completions."""

from typing import Any

from citewell_assistant.engines import OnFrame
from citewell_assistant.engines.frames import open_frames
from citewell_assistant.transcript import Call, Entry, ModelRequest, Reply, ToolSchema

_REASONING_FIELDS = ("reasoning_content", "reasoning")


async def ask(request: ModelRequest, on_frame: OnFrame) -> Reply:
    system = {"role": "system", "content": request.instructions}
    body = {
        "messages": [system, *map(_message, request.entries)],
        "tools": [_function(tool) for tool in request.tools],
        "tool_choice": "auto" if request.tools else None,
        "stream_options": {"include_usage": True},
        "reasoning_effort": request.provider.reasoning_effort,
        "verbosity": request.provider.verbosity,
    }
    reply, slots = Reply(), CallSlots()
    async with await open_frames(request.provider, "/chat/completions", body) as frames:
        on_frame("")
        async for frame in frames:
            if usage := frame.get("usage"):
                reply.input_tokens = usage.get("prompt_tokens") or 0
                reply.output_tokens = usage.get("completion_tokens") or 0
            choice = (frame.get("choices") or [{}])[0]
            reply.cut_off |= choice.get("finish_reason") in ("length", "content_filter")
            on_frame(_take_in(reply.entry, slots, choice.get("delta") or {}))
    return reply


class CallSlots:
    """Tells which call a fragment belongs to. Gemini sends no index, or 0 for every call."""

    def __init__(self) -> None:
        self._ids: list[str | None] = []
        self._by_index: dict[int | None, int] = {}

    def slot(self, index: int | None, call_id: str | None) -> int:
        slot = self._by_index.get(index)
        if index is None and call_id and call_id in self._ids:
            slot = self._ids.index(call_id)
        elif slot is None or (call_id and self._ids[slot] not in (None, call_id)):
            slot = len(self._ids)
            self._ids.append(call_id or None)
        self._by_index[index] = self._by_index[None] = slot
        return slot


def _take_in(entry: Entry, slots: CallSlots, delta: dict[str, Any]) -> str:
    for name in _REASONING_FIELDS:
        if isinstance(delta.get(name), str):
            entry.reasoning[name] = entry.reasoning.get(name, "") + delta[name]
    for fragment in delta.get("tool_calls") or ():
        slot = slots.slot(fragment.get("index"), fragment.get("id"))
        if slot == len(entry.calls):
            entry.calls.append(Call())
        call, function = entry.calls[slot], fragment.get("function") or {}
        call.id = call.id or fragment.get("id") or ""
        call.name = call.name or function.get("name") or ""
        call.arguments += function.get("arguments") or ""
        call.extra_content = fragment.get("extra_content") or call.extra_content
    return delta.get("content") or delta.get("refusal") or ""


def _function(tool: ToolSchema) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _message(entry: Entry) -> dict[str, Any]:
    message: dict[str, Any] = {"role": entry.role, "content": entry.text, **entry.reasoning}
    if entry.role == "tool":
        message["tool_call_id"] = entry.call_id
    if entry.calls:
        message["content"] = entry.text or None
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": call.arguments},
                **({"extra_content": call.extra_content} if call.extra_content else {}),
            }
            for call in entry.calls
        ]
    return message
