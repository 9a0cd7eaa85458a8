"""Turns what a tool returned into text for the model and a summary for the log."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from citewell_assistant.calls import Change, Effects, Passages, ToolResult
from citewell_assistant.tool import Tool
from citewell_assistant.transcript import cut, storable
from citewell_core.conversations.records import CallOutcome
from citewell_core.conversations.schemas import Citation

_IN_THE_APP = "The rest is in the web app."


def success(tool: Tool, arguments: dict[str, Any], value: object, effects: Effects) -> ToolResult:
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
        result.following = value.following
        return result
    if isinstance(value, Change):
        value = {"done": True, "subject": value.subject, "result": value.after}
    offset = str(arguments.get("offset"))
    skipped = int(offset) if offset.isdecimal() else 0
    result.text = as_text(value, tool.max_characters, partial(_remedy, tool), skipped)
    result.summary = "Done" if tool.write else f"{len(result.text)} characters"
    return result


def as_text(
    value: object,
    limit: int,
    remedy: Callable[[int | None], str] = lambda _offset: _IN_THE_APP,
    skipped: int = 0,
) -> str:
    """A list that is too long loses whole items, so that what is left is still JSON."""
    if isinstance(value, str):
        return cut(storable(value), limit, remedy(None))
    data = to_jsonable_python(value, exclude_none=True)
    page: Any = {"items": data, "total": len(data)} if isinstance(data, list) else data
    items = page.get("items") if isinstance(page, dict) else None
    if not isinstance(items, list):
        return cut(to_json(page).decode(), limit, remedy(None))
    total = page["total"] if isinstance(page.get("total"), int) else skipped + len(items)

    def listing(count: int) -> str:
        left = total - skipped - count
        note = {"note": f"{left} more are not shown. {remedy(skipped + count)}"} if left > 0 else {}
        return to_json({**page, "items": items[:count], **note}).decode()

    count = len(items)
    while len(text := listing(count)) > limit and count > 1:
        count = max(1, min(count - 1, count * limit // len(text)))
    return cut(text, limit, remedy(None))


def what_remains(passages: Sequence[Citation], shown: int, following: int | None) -> str:
    """Of a search or a reading, when the model has been given only the first passages."""
    left_out = passages[shown:]
    if following is None:
        places = "; ".join(
            f"ref {each.knowledge_ref}, start {each.position}" for each in left_out[:5]
        )
        return places and f"[{len(left_out)} more hits did not fit. Use knowledge_read: {places}.]"
    if not (left_out or following):
        return ""
    last = passages[shown - 1]
    return (
        f"[This is only a part: {len(left_out) + following} more passages follow. To read on, "
        f"call knowledge_read with ref {last.knowledge_ref} and start {last.position + 1}.]"
    )


def _remedy(tool: Tool, offset: int | None) -> str:
    """How to get what a result leaves out, from the arguments that the tool has."""
    known = tool.parameters.get("properties", {})
    if offset is not None and "offset" in known:
        return f"Call again with offset {offset}."
    optional = [name for name in known if name not in tool.parameters.get("required", ())]
    if optional and not tool.write:
        return f"Narrow the call with {', '.join(optional[:8])}."
    return _IN_THE_APP
