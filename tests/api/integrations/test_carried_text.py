"""Restricted text that is brought into a conversation from elsewhere."""

import json

import pytest

from citewell_core.agents.review import list_agent_conversations
from citewell_core.context import acting_as
from citewell_core.schema import Paging
from support.provider import call
from support.waiting import wait_for

SECRET = "The layoffs are in May."


@pytest.fixture
def ask(provider, openai_of, admin_id):
    def send(model, *texts):
        roles = ["user", "assistant"] * len(texts)
        messages = [{"role": roles[at], "content": text} for at, text in enumerate(texts)]
        with openai_of(admin_id) as gpt:
            completion = gpt.chat.completions.create(model=model, messages=messages)
        return completion.choices[0].message.content

    return send


@pytest.fixture
def answer(ask, provider, make_agent, upload, ingest_pending, admin_id):
    upload("layoffs.txt", SECRET, readers=[f"user:{admin_id}"])
    ingest_pending()
    agent_id = make_agent("First")
    provider.script(call("knowledge_search", query="layoffs"), f"{SECRET} [1]")
    return agent_id, ask("first", "When?")


@pytest.fixture
def reviewed(installation, make_user):
    def titles(agent_id, project_id="default"):
        editor = make_user("erin", "editor", project_id=project_id)
        with acting_as(installation, editor) as ctx:
            page = list_agent_conversations(ctx, project_id, agent_id, Paging())
        return {each.title for each in page.items}

    return titles


@pytest.mark.parametrize("fate", ["unchanged", "edited", "deleted here"])
def test_it_reaches_no_editor_webhook_or_outside_tool(
    fate, answer, ask, provider, client, make_agent, reviewed, server, crm, webhook, receiver
):
    first, text = answer
    if fate == "edited":
        text = f"So: {text}"
    if fate == "deleted here":
        client.delete(f"/project/default/agents/{first}").raise_for_status()
    find, _ = server.tools
    server.edit(readOnlyTools=[find])
    webhook.edit(includeText=True)
    second = make_agent("Second", tools=[find], webhooks=[webhook.id])
    provider.script(call(find, name=SECRET), SECRET)

    assert "/ai/confirm" in ask("second", "When?", text, "Why layoffs?")

    wait_for(lambda: len(receiver.events) == 2)
    assert "layoffs" not in json.dumps(receiver.events)
    assert (reviewed(second), crm.calls) == (set(), [])


def test_a_known_harmless_history_stays_reviewable(answer, ask, make_agent, reviewed):
    second = make_agent("Second")
    ask("second", "Hello", ask("first", "Hello"), "Go on")
    assert reviewed(second) == {"Go on"}


def test_it_reaches_no_editor_of_another_project(answer, ask, make_agent, make_project, reviewed):
    second = make_agent("Second", project_id=make_project("other"))
    ask("second.other", "When?", answer[1], "Repeat that")
    ask("second.other", "Hello")
    assert reviewed(second, "other") == {"Hello"}


def test_a_test_question_takes_its_source_along(
    provider, client, make_agent, upload, ingest_pending, admin_id, server, crm, run_queued
):
    ref = upload("layoffs.txt", SECRET, readers=[f"user:{admin_id}"])
    ingest_pending()
    find, _ = server.tools
    server.edit(readOnlyTools=[find])
    suites, new = "/project/default/test-suites", {"name": "S", "agentId": make_agent(tools=[find])}
    suite = f"{suites}/{client.post(suites, json=new).json()['id']}"
    cases = [{"question": "Why layoffs in May?", "sourceRef": ref, "mustSay": "Costs"}]
    client.post(f"{suite}/questions", json={"cases": cases}).raise_for_status()
    provider.script(call(find, name=SECRET), "Costs.", '{"reason": "Yes.", "passed": true}')

    client.post(f"{suite}/runs", json={}).raise_for_status()
    run_queued()

    assert client.get(suite).json()["latestRun"]["scores"]["passed"] == 1
    assert crm.calls == []


@pytest.mark.usefixtures("answer")
async def test_so_does_the_assistants_message_to_a_draft(provider, chat, make_agent, server, crm):
    find, _ = server.tools
    server.edit(readOnlyTools=[find])
    provider.script(
        call("knowledge_search", query="layoffs"),
        call("navigate", place="agent.list"),
        call("agent_converse", agent_id=make_agent(tools=[find]), message=SECRET),
        call(find, name=SECRET),
        "I cannot look that up.",
        "It declined.",
    )
    assert (await chat.say("Try it")).steps[-1] == ("agent_converse", "success")
    assert crm.calls == []
