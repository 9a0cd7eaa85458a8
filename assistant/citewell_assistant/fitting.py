"""Fits a request to the model's context before it is sent, since Ollama cuts it silently."""

from collections.abc import Iterable, Sequence

from citewell_assistant.transcript import Entry, ModelRequest, ToolSchema, cut_notice
from citewell_core.providers.connection import ChatProvider

_BYTES_PER_TOKEN = 3  # English averages four, so this errs on the safe side.
_ANSWER_TOKENS = 4096
_TOOL_SHARE = 0.5
_MAX_TOOLS = 128
_FRAMING_BYTES = 40
_SHORTEST_CUT = 200
_NOTICE_BYTES = 80


def capacity(provider: ChatProvider) -> int:
    """The bytes that a request may hold, with room left for the answer."""
    tokens = provider.context_tokens
    return (tokens - min(tokens // 4, _ANSWER_TOKENS)) * _BYTES_PER_TOKEN


def size(text: str) -> int:
    return len(text.encode())


def cut_to_size(text: str, limit: int) -> str:
    limit = max(limit, _SHORTEST_CUT)
    if size(text) <= limit:
        return text
    kept = text.encode()[: limit - _NOTICE_BYTES].decode(errors="ignore")
    return kept + cut_notice(len(text) - len(kept), "They do not fit the model's context.")


def size_of_entries(entries: Iterable[Entry]) -> int:
    return sum(
        _FRAMING_BYTES
        + size(entry.text)
        + sum(map(size, entry.reasoning.values()))
        + sum(_FRAMING_BYTES + size(call.name + call.arguments) for call in entry.calls)
        for entry in entries
    )


def size_of_request(request: ModelRequest) -> int:
    tools = sum(map(_size_of_tool, request.tools))
    return size(request.instructions) + tools + size_of_entries(request.entries)


def fit(
    provider: ChatProvider,
    instructions: str,
    tools: Sequence[ToolSchema],
    earlier: Sequence[list[Entry]],
    current: list[Entry],
    limit: int,
) -> ModelRequest:
    """Gives up the last tools, then the oldest turns whole, then the ends of the longest texts."""
    request = ModelRequest(provider, instructions, [], _first_tools(tools, limit * _TOOL_SHARE))
    room = limit - size_of_request(request)
    request.entries.extend(_shortened(current, room))
    room -= size_of_entries(request.entries)
    for turn in reversed(earlier):
        room -= size_of_entries(turn)
        if room < 0:
            break
        request.entries[:0] = turn
    request.entries[:] = _alternating(request.entries)
    return request


def without_calls(turn: list[Entry]) -> list[Entry]:
    """For a server that refuses tools, and so their traces in a history too."""
    said = (entry for entry in turn if entry.role != "tool" and entry.text)
    return [entry.model_copy(update={"calls": []}) for entry in said]


def _alternating(entries: list[Entry]) -> list[Entry]:
    """Many chat templates refuse two messages in a row from one side."""
    joined: list[Entry] = []
    for entry in entries:
        if joined and joined[-1].role == entry.role != "tool" and not joined[-1].calls:
            before = joined.pop()
            both = {
                "text": f"{before.text}\n\n{entry.text}",
                "untrusted": before.untrusted or entry.untrusted,
            }
            entry = entry.model_copy(update=both)
        joined.append(entry)
    return joined


def _size_of_tool(tool: ToolSchema) -> int:
    return 2 * _FRAMING_BYTES + tool.size


def _first_tools(tools: Sequence[ToolSchema], room: float) -> list[ToolSchema]:
    kept = []
    for tool in tools[:_MAX_TOOLS]:
        if (needed := _size_of_tool(tool)) <= room:
            room -= needed
            kept.append(tool)
    return kept


def _shortened(entries: list[Entry], room: int) -> list[Entry]:
    """Old results go first, then long messages, and the newest result last."""
    entries = list(entries)
    last = len(entries) - 1
    is_result = [entry.role == "tool" or entry.passages for entry in entries]
    order = sorted(range(len(entries)), key=lambda at: (at == last, not is_result[at], at))
    for at in order:
        excess = size_of_entries(entries) - room
        if excess <= 0:
            break
        text = cut_to_size(entries[at].text, size(entries[at].text) - excess)
        entries[at] = entries[at].model_copy(update={"text": text})
    return entries
