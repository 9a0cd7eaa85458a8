"""Both engines, against each way in which real providers differ or fail."""

import ast
import threading
from pathlib import Path

import pytest

from citewell_assistant import engines
from support.provider import Frames, Refuse, Say, call
from support.provider_frames import INPUT_TOKENS, OUTPUT_TOKENS, chunk

TWO_CALLS = [("dept_list", {"search": "north"}), ("role_list", {"search": "member"})]
BOTH_RAN = [("dept_list", "success"), ("role_list", "success")]
OVERFLOWS = [
    {"error": {"message": "Too long.", "code": "context_length_exceeded"}},
    {"message": "This model's maximum context length is 4096 tokens."},
    [{"error": {"message": "The input token count (9) exceeds the maximum."}}],
    {"error": {"message": "Too long.", "type": "exceed_context_size_error"}},
]


@pytest.fixture(autouse=True, params=["native", "pydantic_ai"])
def engine(request, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_ENGINE", request.param)


def fragment(**fields):
    return chunk({"tool_calls": [fields]})


async def test_stream_quirks(provider, chat):
    whole = {"type": "function", "index": 0}
    dept, role = ({"name": name, "arguments": "{}"} for name, _ in TWO_CALLS)
    for quirk, step in {
        "interleaved fragments": Say(calls=TWO_CALLS),
        "no index, signatures, and stop": Say(calls=TWO_CALLS, gemini=True),
        "reasoning_content": Say(calls=TWO_CALLS, reasoning="Look at both."),
        "reasoning": Say(calls=TWO_CALLS, reasoning="Look at both.", reasoning_field="reasoning"),
        "empty arguments": Say(calls=[("dept_list", ""), ("role_list", "")]),
        "one index for all, a null delta, no finish reason": Frames(
            [
                fragment(id="a", function=dept, **whole),
                chunk(None),
                fragment(id="b", function=role, **whole),
            ]
        ),
        "no ids": Frames([fragment(index=0, function=dept), fragment(index=1, function=role)]),
    }.items():
        provider.script(step, "Done.")
        events = await chat.say(quirk)
        assert (events.steps, events.answer["text"]) == (BOTH_RAN, "Done."), quirk
        assert "Member" in provider.results()[-1]


async def test_thoughts_in_tags_are_neither_shown_nor_remembered(provider, chat):
    for chunks in (["<think>", "Hmm", "</think>", "\n\nYes."], ["<th", "ink>Hmm</thi", "nk>Yes."]):
        provider.script(Say(chunks))
        events = await chat.say("Well?")
        assert events.answer["text"] == "Yes."
        assert "Hmm" not in str(events) + provider.sent()
    provider.script("<")
    assert (await chat.say("Which sign?")).answer["text"] == "<"


async def test_reasoning_with_half_a_character_leaves_a_working_conversation(provider, chat):
    provider.script(Frames([chunk({"reasoning_content": "\ud83d"}), chunk({"content": "Yes."})]))
    await chat.say("Well?")
    assert (await chat.say("Still there?")).answer["text"] == "OK."


async def test_broken_and_invented_calls_leave_a_working_conversation(provider, chat):
    calls = [("dept_list", '{"search": '), ("dept_list", "[1]"), ("dept_list", {"x": 1})]
    provider.script(Say(calls=[*calls, ("drop.tables", {})]), "")
    events = await chat.say("Go")
    assert [outcome for _, outcome in events.steps] == ["failed", "failed", "failed", "denied"]
    assert "not valid JSON" in provider.results()[0]
    assert "no such tool" in events.answer["text"]
    assert (await chat.say("Still there?")).answer["text"] == "OK."


@pytest.mark.parametrize("api", ["chat_completions", "responses"])
async def test_nothing_that_was_cut_off_is_run(provider, chat, monkeypatch, api):
    monkeypatch.setenv("CITEWELL_LLM_API", api)
    provider.script(Say(calls=[("dept_create", {"name": "Sal"})], finish="length"))
    events = await chat.say("Create Sales")
    assert events.steps == [("dept_create", "canceled")]
    assert "cut off" in events.answer["text"]

    provider.script(Say("It began", finish="length"))
    assert (await chat.say("Tell")).answer["text"].startswith("It began\n\n*The answer was cut off")


async def test_a_model_that_refuses_tools_with_reasoning_gets_the_responses_api(
    provider, chat, monkeypatch, client
):
    monkeypatch.setenv("CITEWELL_LLM_REASONING_EFFORT", "xhigh")
    monkeypatch.setenv("CITEWELL_LLM_VERBOSITY", "low")
    provider.tools_need_responses = True
    provider.script(Say("Looking.", TWO_CALLS, reasoning="Both."), "Done.")
    events = await chat.say("List them")
    assert (events.steps, events.answer["text"]) == (BOTH_RAN, "Done.")
    assert (await chat.say("Thanks")).answer["text"] == "OK."

    refused, *later = provider.requests
    assert (refused["reasoning_effort"], refused["verbosity"]) == ("xhigh", "low")
    assert [request["path"] for request in later] == ["/v1/responses"] * 3
    assert (later[0]["reasoning"], later[0]["text"]) == ({"effort": "xhigh"}, {"verbosity": "low"})
    stored = client.get(f"/ai/conversations/{events.last['conversationId']}/messages").json()
    last = stored["messages"][-1]
    assert (last["inputTokens"], last["outputTokens"]) == (INPUT_TOKENS, OUTPUT_TOKENS)


async def test_only_what_is_set_is_sent_and_optional_arguments_stay_optional(provider, chat):
    await chat.say("Edit a source")
    (request,) = provider.requests
    assert {"reasoning_effort", "verbosity", "temperature", "max_tokens"}.isdisjoint(request)
    edit = next(
        t["function"] for t in request["tools"] if t["function"]["name"] == "knowledge_edit"
    )
    assert edit["parameters"]["required"] == ["ref"]
    assert edit["parameters"]["properties"]["name"] == {"type": "string"}
    assert not edit.get("strict")


async def test_provider_failures_are_told_and_only_passing_ones_are_retried(provider, chat):
    quota = {"error": {"message": "You are out of quota.", "code": "insufficient_quota"}}
    midway = Frames([chunk({"content": "Half"}), {"error": {"message": "Overloaded."}}])
    for step, reason in [
        (Refuse(429, quota), "out of quota"),
        (Refuse(401, {"error": {"message": "Bad key."}}), "API key"),
        (midway, "Overloaded."),
    ]:
        provider.requests.clear()
        provider.script(step)
        events = await chat.say("Hello")
        assert reason in events.of("error")[0]["message"]
        assert (events.last["outcome"], len(provider.requests)) == ("failed", 1)
    assert events.answer["text"] == "Half"

    provider.script(Refuse(503, {"error": {"message": "Busy."}}), "Back.")
    assert (await chat.say("Hello")).answer["text"] == "Back."


async def test_an_overflow_is_summarised_and_retried_once(provider, chat):
    await chat.say("My name is Ann")
    for body in OVERFLOWS:
        provider.script(Refuse(400, body), "She is Ann.", "Hello Ann.")
        assert (await chat.say("Who am I?")).answer["text"] == "Hello Ann."
        assert "She is Ann." in provider.sent()
        assert "My name is Ann" not in provider.sent()

    provider.script(Refuse(400, OVERFLOWS[0]), "She is Ann.", Refuse(400, OVERFLOWS[0]))
    assert "too long for the model" in (await chat.say("Again")).of("error")[0]["message"]


async def test_a_stalled_stream_is_given_up(provider, chat, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_STALL_SECONDS", "1")
    provider.script(Say("Well", hold=threading.Event()))
    assert "sent nothing for 1 seconds" in (await chat.say("Hello")).of("error")[0]["message"]


async def test_a_stopped_turn_keeps_its_text_and_the_model_is_told(provider, chat):
    provider.script(Say("Once upon", hold=threading.Event()))
    await chat.emit("user.message", {"text": "A story"})
    await chat.until("response.stream.text")
    await chat.emit("cancel.message")
    events = await chat.until("loading.end")
    assert events.last["outcome"] == "canceled"
    assert events.answer["text"].startswith("Once")

    provider.script(call("system_whoami"), "Hello.")
    assert (await chat.say("Never mind")).answer["text"] == "Hello."
    assert "cut off" in provider.sent()


def test_engines_can_reach_nothing_executable():
    allowed = ("citewell_assistant.engines", "citewell_assistant.transcript")
    for path in Path(engines.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            assert getattr(node, "attr", None) != "handler"
            if isinstance(node, ast.ImportFrom) and node.module.startswith("citewell_assistant"):
                assert node.module.startswith(allowed), path
