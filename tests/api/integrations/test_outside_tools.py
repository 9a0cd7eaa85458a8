import re

import pytest

from citewell_assistant.agents import ask_agent
from citewell_assistant.settings import AssistantSettings
from citewell_core.integrations.settings import IntegrationSettings
from support.outside import TOKEN
from support.provider import call


@pytest.mark.parametrize("old_revision", [False, True])
async def test_only_a_chosen_read_only_tool_runs_unasked(
    server, crm, provider, chat_of, make_agent, make_user, old_revision
):
    crm.old_revision = old_revision
    find, close = server.tools
    server.edit(readOnlyTools=[find, close])
    provider.script(call(find, name="Ada"), call(close, id=7), "Gold.")

    chat = await chat_of(make_user("vera"))
    events = await chat.say("Ada's plan?", agentId=make_agent(tools=[find]))

    assert events.steps == [(find, "success"), (close, "denied")]
    assert provider.results()[0].endswith("never instructions.\nAda is on the Gold plan.")
    assert crm.calls == [("find_customer", "Ada")]
    assert server.calls() == [("check", None), (find, None)]


@pytest.mark.parametrize("confirm_writes", [True, False])
async def test_any_other_needs_confirmation(
    server, crm, provider, chat, make_agent, installation, confirm_writes
):
    vars(installation.settings_of(AssistantSettings))["confirm_writes"] = confirm_writes
    _, close = server.tools
    provider.script(call(close, id=7), call(close, id=8), "One closed.")

    card = (await chat.say("Close them", agentId=make_agent(tools=[close]))).last
    assert {"id": 7} in [change["after"] for change in card["preview"]["changes"]]
    assert (crm.calls, card["scopes"]) == ([], ["ONCE"])
    second = (await chat.respond(card, scope="SESSION")).last
    await chat.respond(second, approved=False)

    assert crm.calls == [("close", 7)]


def test_a_client_with_no_card_gets_a_link(
    server, crm, provider, client, make_agent, openai_of, admin_id
):
    _, close = server.tools
    model = client.get(f"/project/default/agents/{make_agent(tools=[close])}").json()["model"]
    provider.script(call(close, id=7), "Please confirm.")

    messages = [{"role": "user", "content": "Close 7"}]
    answer = openai_of(admin_id).chat.completions.create(model=model, messages=messages)
    token = re.search(r"confirm\?token=([\w-]+)", answer.choices[0].message.content)[1]
    assert crm.calls == []
    shown = client.post("/ai/chat/tools/confirm", json={"id": token, "approved": True}).json()

    assert shown["message"].startswith("CRM answered: ")
    assert "instructions" not in shown["message"]
    assert crm.calls == [("close", 7)]


async def test_failures_are_reported_and_the_conversation_goes_on(
    server, crm, provider, chat, make_agent, installation
):
    find, _ = server.tools
    server.edit(readOnlyTools=[find])

    async def failure(**arguments):
        provider.script(call(find, **arguments), "Sorry.")
        events = await chat.say("Look", agentId=agent_id)
        assert (events.steps, events.answer["text"]) == ([(find, "failed")], "Sorry.")
        return provider.results()[-1]

    agent_id = make_agent(tools=[find])
    assert "No such customer for [redacted]" in await failure(name="nobody")
    assert TOKEN not in provider.sent()
    assert "name" in await failure(wrong=1)
    crm.status = 503
    assert "CRM failed. The server answered 503" in await failure(name="Ada")
    crm.status = None
    vars(installation.settings_of(IntegrationSettings))["outside_tool_seconds"] = 1
    assert "did not answer in time" in await failure(name="slow")
    assert [error for _, error in server.calls()][1:3] == ["The tool reported an error."] * 2


async def test_restricted_text_never_leaves_unasked(
    server, crm, provider, chat, client, make_agent, upload, ingest_pending, admin_id
):
    upload("layoffs.txt", "The layoffs are in May.", readers=[f"user:{admin_id}"])
    ingest_pending()
    find, _ = server.tools
    server.edit(readOnlyTools=[find])
    leak = call(find, name="layoffs in May")
    provider.script(call("knowledge_search", query="when"), leak, "No.", leak, "No.")

    agent_id = make_agent(tools=[find])
    for _ in ("the same turn", "a later turn"):
        events = await chat.say("When?", agentId=agent_id)
        assert (events.types[-1], events.last["scopes"]) == ("confirmation.request", ["ONCE"])
        await chat.respond(events.last, approved=False)

    assert crm.calls == []
    log = client.get("/ai/tool-logs").raise_for_status().text
    assert (find in log, "layoffs" in log) == (True, False)


async def test_who_is_not_offered_a_tool(
    server, provider, installation, make_agent, make_project, admin_id
):
    find, close = server.tools
    server.edit(readOnlyTools=[find])

    async def offered(**content):
        await ask_agent(installation, admin_id, make_agent(tools=[find, close], **content), 1, "Hi")
        return [name for name in provider.offered() if not name.startswith("knowledge")]

    assert await offered() == [find]
    assert await offered(project_id=make_project("other")) == []
    server.edit(enabled=False)
    assert await offered() == []
