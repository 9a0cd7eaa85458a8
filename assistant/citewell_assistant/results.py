"""Turns what a tool returned into text for the model and a summary for the log."""

from typing import Any

from pydantic_core import to_json, to_jsonable_python

from citewell_assistant.calls import Change, Effects, Passages, ToolResult
from citewell_assistant.tool import Tool
from citewell_assistant.transcript import cut, storable
from citewell_core.conversations.records import CallOutcome


def success(tool: Tool, value: object, effects: Effects) -> ToolResult:
    result = ToolResult(
        outcome=CallOutcome.SUCCESS,
        events=effects.events,
        shown=effects.shown,
        untrusted=tool.untrusted or effects.untrusted,
        bulky=tool.bulky,
    )
    if isinstance(value, Passages):
        result.passages, result.untrusted = value.passages, bool(value.passages)
        result.text, result.summary = value.note, f"{len(value.passages)} passages"
        return result
    if isinstance(value, Change):
        value = {"done": True, "subject": value.subject, "result": value.after}
    result.text = as_text(value, tool.max_characters)
    result.summary = "Done" if tool.write else f"{len(result.text)} characters"
    return result


def as_text(value: object, limit: int) -> str:
    """A list that is too long loses whole items, so that what is left is still JSON."""
    if isinstance(value, str):
        return cut(storable(value), limit)
    data = to_jsonable_python(value, exclude_none=True)
    page: Any = {"items": data, "total": len(data)} if isinstance(data, list) else data
    text = to_json(page).decode()
    items = page.get("items") if isinstance(page, dict) else None
    while len(text) > limit and isinstance(items, list) and len(items) > 1:
        items = items[: max(1, min(len(items) - 1, len(items) * limit // len(text)))]
        text = to_json({**page, "items": items, "note": "Not all are shown."}).decode()
    return cut(text, limit)
