"""The frames in which the scripted provider streams an answer."""

import itertools
import json
import re

AFTER_TEXT = object()
INPUT_TOKENS, OUTPUT_TOKENS = 11, 7


def chunk(delta, finish=None):
    return {**_empty_chunk(), "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def _empty_chunk():
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "scripted",
        "choices": [],
    }


def _pieces(say):
    return say.text if isinstance(say.text, list) else re.findall(r"\s*\S+\s*|\s+", say.text)


def _calls(say, ids):
    for name, arguments in say.calls:
        text = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"call_{next(ids)}", name, text


def chat(say, body, ids, echoes):
    yield _empty_chunk()  # Azure opens with one.
    yield chunk({"role": "assistant", "content": ""})
    if say.reasoning:
        yield from (chunk({say.reasoning_field: part}) for part in say.reasoning.partition(" "))
    yield from (chunk({"content": piece}) for piece in _pieces(say))
    yield AFTER_TEXT
    fragments = []
    for index, (call_id, name, arguments) in enumerate(_calls(say, ids)):
        place = {} if say.gemini else {"index": index}
        first = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        if say.gemini:
            first["extra_content"] = {"google": {"thought_signature": f"signature-{call_id}"}}
        reasoning = {say.reasoning_field: say.reasoning} if say.reasoning else {}
        echoes[call_id] = {"message": reasoning, "extra_content": first.get("extra_content")}
        halves = (arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :])
        rest = [{"function": {"arguments": half}} for half in halves]
        fragments.append([place | fragment for fragment in (first, *rest)])
    # With an index to tell them apart, the fragments of several calls are interleaved.
    for fragment in itertools.chain(*(fragments if say.gemini else zip(*fragments, strict=True))):
        yield chunk({"tool_calls": [fragment]})
    yield chunk({}, say.finish or ("tool_calls" if say.calls and not say.gemini else "stop"))
    if body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
        yield {**_empty_chunk(), "usage": usage | {"total_tokens": sum(usage.values())}}


def responses(say, body, ids, echoes):
    numbers, output = itertools.count(), []
    response = {"id": f"resp_{next(ids)}", "object": "response", "created_at": 1, "output": []}
    response |= {"model": "scripted", "status": "in_progress"}

    def event(kind, **fields):
        return {"type": f"response.{kind}", "sequence_number": next(numbers), **fields}

    def item(begun, ending, deltas=()):
        where = {"output_index": len(output)}
        yield event("output_item.added", item=begun, **where)
        for kind, fields in deltas:
            yield event(kind, item_id=begun["id"], **where, **fields)
        output.append(begun | ending)
        yield event("output_item.done", item=output[-1], **where)

    yield event("created", response=response)
    secret = f"encrypted-{next(ids)}" if say.reasoning else None
    if secret:
        asked = "reasoning.encrypted_content" in body.get("include", [])
        begun = {"type": "reasoning", "id": f"rs_{next(ids)}", "summary": []}
        yield from item(begun, {"encrypted_content": secret} if asked else {})
    if pieces := _pieces(say):
        begun = {"type": "message", "id": f"msg_{next(ids)}", "role": "assistant", "content": []}
        whole = {"type": "output_text", "text": "".join(pieces), "annotations": []}
        deltas = [
            ("output_text.delta", {"content_index": 0, "delta": piece, "logprobs": []})
            for piece in pieces
        ]
        yield from item(begun, {"content": [whole], "status": "completed"}, deltas)
    yield AFTER_TEXT
    for call_id, name, arguments in _calls(say, ids):
        echoes[call_id] = {"encrypted_content": secret}
        begun = {"type": "function_call", "id": f"fc_{next(ids)}", "call_id": call_id, "name": name}
        deltas = [("function_call_arguments.delta", {"delta": arguments})]
        yield from item(begun | {"arguments": ""}, {"arguments": arguments}, deltas)
    status = "incomplete" if say.finish == "length" else "completed"
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    ending = {
        "status": status,
        "output": output,
        "usage": usage | {"total_tokens": sum(usage.values())},
        "incomplete_details": {"reason": "max_output_tokens"} if status == "incomplete" else None,
    }
    yield event(status, response=response | ending)
