import threading

import openai
import pytest
from sqlalchemy import select

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.extensions import ToolSource
from citewell_assistant.tool import REHEARSE, Write, tool
from citewell_core.agents.records import AgentTurn
from support.provider import Refuse, Say, call
from support.provider_frames import INPUT_TOKENS
from support.waiting import wait_for

HELLO = [{"role": "user", "content": "How long is the warranty?"}]


@pytest.fixture
def gpt(provider, openai_of, make_user):
    with openai_of(make_user("vera")) as client:
        yield client


@pytest.fixture
def kettle(provider, upload, ingest_pending):
    ref = upload("kettle.md", "# Warranty\n\nIt lasts two years.", name="Kettle [v2] *new*")
    ingest_pending()
    return ref


@pytest.fixture
def turns(installation):
    def stored():
        with installation.transaction() as db:
            return db.scalars(select(AgentTurn).order_by(AgentTurn.created_at)).all()

    return stored


def test_models_are_the_published_agents_of_the_callers_projects(gpt, make_agent, make_project):
    make_agent("Help desk", purpose="Answers staff.")
    make_agent("Unfinished", published=False)
    make_agent("Elsewhere", project_id=make_project("other"))

    assert [model.id for model in gpt.models.list()] == ["help-desk"]
    assert gpt.models.retrieve("help-desk").description == "Answers staff."
    for hidden in ("unfinished", "unfinished:draft", "help-desk:draft", "elsewhere.other", "gpt"):
        with pytest.raises(openai.NotFoundError) as refused:
            gpt.chat.completions.create(model=hidden, messages=HELLO)
        assert refused.value.code == "model_not_found"


def test_an_answer_cites_in_text_and_in_data(kettle, gpt, provider, make_agent, api_url, turns):
    agent_id = make_agent()
    provider.script(call("knowledge_search", query="warranty"), "Two years [1].")

    completion = gpt.chat.completions.create(model="helper", messages=HELLO)

    message = completion.choices[0].message
    link = f"{api_url}/knowledge/{kettle}?project=default&revision=1&chunk=0&mark=9-28"
    line = rf"[1] [Kettle \[v2\] \*new\*, Warranty]({link})"
    assert message.content == f"Two years [1].\n\n**Sources**\n\n- {line}"
    place = message.annotations[0].url_citation
    assert (place.url, message.content[place.start_index : place.end_index]) == (link, line)
    assert message.citations[0]["knowledgeRef"] == kettle
    assert completion.usage.prompt_tokens == 2 * INPUT_TOKENS
    (turn,) = turns()
    assert (turn.agent_id, turn.revision, turn.channel) == (agent_id, 1, "openai")
    assert (turn.citation_count, turn.completed, turn.trial) == (1, True, False)
    assert turn.latency_ms > 0


@pytest.mark.parametrize("server_streams", ["true", "false"])
def test_a_stream_adds_up_to_the_same_answer(
    server_streams, kettle, gpt, provider, make_agent, monkeypatch
):
    monkeypatch.setenv("CITEWELL_CHAT_STREAMING", server_streams)
    make_agent()
    steps = Say("Let me look.", [("knowledge_search", {"query": "warranty"})]), "Two years [1]."
    provider.script(*steps, *steps)
    whole = gpt.chat.completions.create(model="helper", messages=HELLO)

    options = {"include_usage": True}
    with gpt.chat.completions.stream(model="helper", messages=HELLO, stream_options=options) as it:
        streamed = it.get_final_completion()

    message = streamed.choices[0].message
    assert message.content == whole.choices[0].message.content
    assert message.content.startswith("Let me look.\n\nTwo years [1].\n\n**Sources**")
    assert message.citations == whole.choices[0].message.citations
    assert (streamed.choices[0].finish_reason, streamed.usage) == ("stop", whole.usage)


def test_text_arrives_before_the_end_and_hanging_up_stops_the_turn(
    gpt, provider, make_agent, turns
):
    make_agent()
    hold = threading.Event()
    provider.script(Say("Once", hold=hold))
    with gpt.chat.completions.create(model="helper", messages=HELLO, stream=True) as chunks:
        assert next(filter(None, (chunk.choices[0].delta.content for chunk in chunks))) == "Once"
    assert not wait_for(turns)[0].completed
    hold.set()


def test_what_real_clients_send_is_accepted(gpt, provider, make_agent):
    make_agent(guardrails="No prices.")
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    own_call = {"id": "1", "type": "function", "function": {"name": "clock", "arguments": "{}"}}
    gpt.chat.completions.create(
        model="Helper",
        messages=[
            {"role": "system", "content": "Answer in French."},
            {"role": "developer", "content": [{"type": "text", "text": "Be terse."}]},
            {"role": "assistant", "content": "Bonjour."},
            {"role": "assistant", "content": None, "tool_calls": [own_call]},
            {"role": "tool", "tool_call_id": "1", "content": "Noon"},
            {"role": "user", "name": "v", "content": [{"type": "text", "text": "A\0B"}, picture]},
        ],
        temperature=0.2,
        tools=[{"type": "function", "function": {"name": "clock"}}],
        extra_body={"chat_id": 7, "stream": None},
    )
    sent = provider.sent()
    assert sent.index("Answer in French") < sent.index("Be terse") < sent.index("No prices")
    assert all(text in sent for text in ("Bonjour.", "AB", "cannot see"))
    assert provider.offered() == ["knowledge_search", "knowledge_read"]


def test_a_resent_history_continues_the_conversation(kettle, gpt, provider, make_agent, turns):
    make_agent()
    provider.script(call("knowledge_search", query="warranty"), "Two years [1].")
    answer = gpt.chat.completions.create(model="helper", messages=HELLO).choices[0].message

    messages = [*HELLO, answer, {"role": "user", "content": "And then?"}]
    gpt.chat.completions.create(model="helper", messages=messages)
    assert provider.sent().count("Two years") == 1
    assert "Sources" not in provider.sent()
    gpt.chat.completions.create(model="helper", messages=HELLO)

    first, second, third = (turn.conversation_id for turn in turns())
    assert first == second != third


def test_refusals_have_openais_shape(gpt, provider, make_agent, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_RATE_PER_MINUTE", "2")
    make_agent()

    def refused(kind, client=gpt, **request):
        with pytest.raises(kind) as caught:
            list(client.chat.completions.create(**{"model": "helper", "messages": HELLO} | request))
        assert caught.value.body.keys() == {"message", "type", "param", "code"}
        return caught.value

    stranger = gpt.with_options(api_key="wrong")
    assert refused(openai.AuthenticationError, stranger).code == "invalid_api_key"
    refused(openai.AuthenticationError, stranger, messages=HELLO * 1999)
    refused(openai.BadRequestError, messages=[])
    refused(openai.BadRequestError, messages=[{"role": "assistant", "content": "Hi"}])
    with pytest.raises(openai.NotFoundError, match="serves only"):
        gpt.responses.create(model="helper", input="Hi")

    provider.default = Refuse(400, {"error": {"message": "The model is retired."}})
    assert "retired" in refused(openai.InternalServerError).message
    assert "retired" in refused(openai.APIError, stream=True).message
    provider.default = "OK."
    with pytest.raises(openai.RateLimitError) as limited:
        for _ in range(5):  # A new minute may start in between.
            list(gpt.chat.completions.create(model="helper", messages=HELLO, stream=True))
    assert limited.value.response.headers["retry-after"]


def test_a_write_is_confirmed_by_a_link(provider, make_agent, declare, openai_of, admin_id, client):
    @tool("outside", write=Write("Open a ticket", REHEARSE))
    def ticket_open(ctx: ToolContext, title: str) -> Change:
        return Change(title, None, {"title": title})

    declare(ToolSource(lambda ctx: [ticket_open]))
    make_agent(tools=["ticket_open"])
    provider.script(call("ticket_open", title="Leak"), "Please confirm.")

    completion = openai_of(admin_id).chat.completions.create(model="helper", messages=HELLO)

    token = completion.choices[0].message.content.partition("/ai/confirm?token=")[2].rstrip(")")
    answer = client.post("/ai/chat/tools/confirm", json={"id": token, "approved": True})
    assert answer.json()["outcome"] == "success"


def test_reset_is_an_ordinary_question(provider, make_agent, openai_of, admin_id):
    make_agent()
    provider.script("Hold the button.")
    messages = [{"role": "user", "content": "RESET"}]
    completion = openai_of(admin_id).chat.completions.create(model="helper", messages=messages)
    assert completion.choices[0].message.content == "Hold the button."
