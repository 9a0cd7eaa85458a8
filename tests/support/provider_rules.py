"""What one real provider or another answers 400 to."""

import json
import re

TOOLS_WITH_REASONING = (
    "Function tools with reasoning_effort are not supported for this model in "
    "/v1/chat/completions. Please use /v1/responses instead."
)
_COMMON = {"model", "stream", "tools", "tool_choice", "temperature"}
_CHAT = _COMMON | {"messages", "stream_options", "reasoning_effort", "verbosity"}
_CHAT |= {"max_tokens", "max_completion_tokens", "response_format"}
_RESPONSES = _COMMON | {"input", "instructions", "store", "include", "reasoning", "text"}


class Violation(Exception):
    pass


def _require(condition, message):
    if not condition:
        raise Violation(message)


def check_chat(body, echoes):
    _check_body(body, _CHAT, [tool["function"] for tool in body.get("tools", [])])
    waiting = []
    for at, message in enumerate(body["messages"]):
        role = message["role"]
        _require(role != "system" or at == 0, "A system message must come first.")
        if role == "tool":
            _require(message["tool_call_id"] in waiting, "A tool message answers no call.")
            waiting.remove(message["tool_call_id"])
            continue
        _require(not waiting, f"These tool calls have no tool message: {waiting}.")
        _require(message.get("content") or message.get("tool_calls"), "A message is empty.")
        for call in message.get("tool_calls", []):
            _check_call(call["id"], call["function"], waiting)
            echo = echoes.get(call["id"], {})
            _require(echo.get("message", {}).items() <= message.items(), "Reasoning is missing.")
            signature = echo.get("extra_content")
            _require(call.get("extra_content") == signature, "The thought signature is missing.")
    _require(not waiting, f"These tool calls have no tool message: {waiting}.")
    _require(body["messages"][-1]["role"] in ("user", "tool"), "The last message is the model's.")


def check_responses(body, echoes):
    _check_body(body, _RESPONSES, body.get("tools", []))
    _require(body.get("store") is False, "The conversation would be stored at the provider.")
    for tool in body.get("tools", []):
        _require(tool.get("strict") is False, "Strict mode would make every argument required.")
    waiting, secrets = [], {None}
    for item in body["input"]:
        kind = item.get("type", "message")
        if kind == "reasoning":
            _require(item.get("encrypted_content"), "Items are not kept when store is false.")
            _require("summary" in item, "A reasoning item needs a summary.")
            secrets.add(item["encrypted_content"])
        elif kind == "function_call":
            _check_call(item["call_id"], item, waiting)
            needed = echoes.get(item["call_id"], {}).get("encrypted_content")
            _require(needed in secrets, "A function call lacks its reasoning item.")
        elif kind == "function_call_output":
            _require(item["call_id"] in waiting, "An output answers no call.")
            waiting.remove(item["call_id"])
    _require(not waiting, f"These function calls have no output: {waiting}.")


def _check_body(body, known, functions):
    _require(body.keys() <= known, f"Unknown parameters: {body.keys() - known}.")
    _require(None not in body.values(), "A parameter is null.")
    _require(body.get("stream"), "This provider only streams.")
    _require(body.get("tools") != [], "The list of tools is empty.")
    _require(functions or "tool_choice" not in body, "tool_choice needs tools.")
    _require(len(functions) <= 128, "There are too many tools.")
    _require(len({each["name"] for each in functions}) == len(functions), "A tool is repeated.")
    for function in functions:
        _check_name(function["name"])
        _require(function["parameters"]["type"] == "object", "Parameters must be an object.")


def _check_call(call_id, function, waiting):
    _require(call_id and call_id not in waiting, "A tool call needs an id of its own.")
    waiting.append(call_id)
    _check_name(function["name"])
    try:
        _require(isinstance(json.loads(function["arguments"]), dict), "Arguments are an object.")
    except ValueError:
        raise Violation("A tool call's arguments are not JSON.") from None


def _check_name(name):
    _require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"The name {name!r} is not valid.")
