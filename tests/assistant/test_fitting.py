import json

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
    cited = evidence.cite("See [1-99].").citations
    assert size(shown) <= room + 50
    assert [each.number for each in cited] == [n for n in range(1, 9) if f'"[{n}]"' in shown]
    assert all(each.text in shown for each in cited[1:])


def test_a_passage_that_is_found_again_keeps_its_number():
    evidence = Evidence()
    evidence.present(passages("a", "b"), 5000)
    assert evidence.present(passages("a", "b", "c")[1:], 5000).count("[2]") == 1
    assert [each.number for each in evidence.retrieved] == [1, 2, 3]


def test_a_copied_tag_becomes_its_citation():
    evidence = Evidence()
    copied = evidence.present(passages("Yes."), 5000).partition("\n\n")[2]
    assert evidence.cite(copied).text == "[1]\nYes."


def test_a_long_list_loses_whole_items_and_says_how_to_get_them():
    listing = {"total": 9000, "items": [{"name": f"item {n}"} for n in range(5000)]}
    page = json.loads(as_text(listing, 4000, lambda offset: f"Go on at {offset}.", skipped=30))
    shown = len(page["items"])
    assert 100 < shown < 5000
    assert page["note"] == f"{8970 - shown} more are not shown. Go on at {30 + shown}."
    assert "note" not in json.loads(as_text({"total": 31, "items": [1]}, 4000, skipped=30))


async def test_a_small_context_still_gets_a_cited_answer(
    provider, chat, upload, ingest_pending, monkeypatch
):
    monkeypatch.setenv("CITEWELL_LLM_CONTEXT_TOKENS", "4096")
    upload("long.txt", "\n\n".join(f"Kettle rule {n}. " + "Boil it well. " * 50 for n in range(20)))
    ingest_pending()
    provider.script("See [1] [2] [20].", call("knowledge_search", query="kettle", top_k=20), "[1]")
    for question, cited in (("What are the kettle rules?", [1, 2]), ("And the rest?", [1])):
        events = await chat.say(question)
        assert [each["number"] for each in events.answer["citations"]] == cited
        assert "knowledge_search" in provider.offered()
        assert len(json.dumps(provider.requests[-1])) < 4096 * 3
    assert "more hits did not fit" in provider.results()[0]


async def test_a_small_context_keeps_the_tools_that_a_command_names(provider, chat, monkeypatch):
    monkeypatch.setenv("CITEWELL_LLM_CONTEXT_TOKENS", "4096")
    await chat.say("Create a role called Auditors")
    assert "role_create" in provider.offered()
    provider.script(call("more_tools"))
    events = await chat.say("Create a role called Auditors")
    assert "context holds only" in events.of("response.text")[0]["text"]
