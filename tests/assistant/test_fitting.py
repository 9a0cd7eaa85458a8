import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_assistant.evidence import Evidence
from citewell_assistant.fitting import fit, size, size_of_request
from citewell_assistant.results import as_text
from citewell_assistant.transcript import Call, Entry, ToolSchema
from citewell_core.conversations.schemas import Citation
from citewell_core.providers.connection import ChatProvider
from support.provider import call

PROVIDER = ChatProvider("http://127.0.0.1", "model")
texts = st.builds(lambda letter, n: letter * n, st.sampled_from("aя語"), st.integers(1, 4000))


def turn(question, results):
    calls = [Call(id=str(at), name="tool") for at in range(len(results))]
    return [
        Entry(role="user", text=question),
        Entry(role="assistant", calls=calls),
        *(Entry(role="tool", call_id=str(at), text=text) for at, text in enumerate(results)),
    ]


turns = st.builds(turn, texts, st.lists(texts, min_size=1, max_size=3))


@given(st.lists(turns, max_size=6), turns, st.integers(0, 200), st.integers(3000, 300_000))
def test_a_request_fits_with_its_calls_paired(earlier, current, tool_count, limit):
    tools = [ToolSchema(f"t{at}", "Does it.", {}, False) for at in range(tool_count)]
    request = fit(PROVIDER, "Be brief.", tools, earlier, current, limit)
    assert size_of_request(request) <= limit
    assert len(request.tools) <= 128
    assert request.entries[0].role == "user"
    assert [e.call_id for e in request.entries[-len(current) :]] == [e.call_id for e in current]
    called = [each.id for entry in request.entries for each in entry.calls]
    assert called == [entry.call_id for entry in request.entries if entry.role == "tool"]


def passages(*contents):
    return [
        Citation(project_id="p", knowledge_ref="r", name="n", position=at, text=text)
        for at, text in enumerate(contents)
    ]


@given(st.lists(texts, min_size=1, max_size=8), st.integers(500, 20_000))
def test_only_passages_that_were_shown_can_be_cited(contents, room):
    evidence = Evidence()
    shown = evidence.present(passages(*contents), room)
    cited = evidence.cited_in("[1-99]")
    assert size(shown) <= room + 50
    assert [each.number for each in cited] == [n for n in range(1, 9) if f"[{n}] n" in shown]
    assert all(each.text in shown for each in cited[1:])


@pytest.mark.parametrize(
    ("answer", "numbers"),
    [
        ("A [1][3].", [1, 3]),
        ("A [1, 2] and again [2].", [1, 2]),
        ("A [2–3] 【1】", [1, 2, 3]),
        ("`x[1]`\n```\ny[2]\n```\n[0] [4] [2024]", []),
    ],
)
def test_markers(answer, numbers):
    evidence = Evidence()
    for _ in range(2):  # A passage that is found again keeps its number.
        evidence.present(passages("a", "b", "c"), 5000)
    assert [each.number for each in evidence.cited_in(answer)] == numbers


def test_a_long_list_loses_whole_items_and_keeps_its_total():
    page = json.loads(as_text([{"name": f"item {n}"} for n in range(5000)], 4000))
    assert page["total"] == 5000
    assert 100 < len(page["items"]) < 5000


async def test_a_small_context_still_gets_a_cited_answer(
    provider, chat, upload, ingest_pending, monkeypatch
):
    monkeypatch.setenv("CITEWELL_LLM_CONTEXT_TOKENS", "4096")
    upload("long.txt", "\n\n".join(f"Kettle rule {n}. " + "Boil it well. " * 50 for n in range(20)))
    ingest_pending()
    for question in ("First?", "Second?"):
        provider.script(call("knowledge_search", query="kettle", top_k=20), "See [1] [2] [20].")
        events = await chat.say(question)
        assert [each["number"] for each in events.answer["citations"]] == [1, 2]
        assert {"knowledge_search", "navigate"} <= set(provider.offered())
        assert len(json.dumps(provider.requests[-1])) < 4096 * 3
