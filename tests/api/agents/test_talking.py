from citewell_assistant.agents import ask_agent
from citewell_core.context import acting_as
from citewell_core.sources.access import require_source
from citewell_core.sources.restrictions import restrict_source
from citewell_core.web_pages.pages import add_page
from citewell_core.web_pages.schemas import NewPage
from support.provider import call

AGENTS = "/project/default/agents"
SEARCH = call("knowledge_search", query="policy")


async def test_an_agent_reaches_global_and_named_sources_that_the_asker_may_read(
    provider, chat_of, make_user, make_agent, upload, ingest_pending, admin_id
):
    upload("global.txt", "The global policy.")
    named = upload("named.txt", "The named policy.", is_global=False)
    unnamed = upload("unnamed.txt", "The other policy.", is_global=False)
    hidden = upload("layoffs.txt", "The hidden policy.", readers=[f"user:{admin_id}"])
    ingest_pending()
    agent_id = make_agent(instructions=f"Use @knowledge:{named} and @knowledge:{hidden}.")
    reads = [call("knowledge_read", ref=ref) for ref in (unnamed, hidden)]
    provider.script(SEARCH, *reads, "So [1][2].")

    events = await (await chat_of(make_user("vera"))).say("Policies?", agentId=agent_id)

    assert {each["name"] for each in events.answer["citations"]} == {"global.txt", "named.txt"}
    assert [outcome for _, outcome in events.steps] == ["success", "failed", "failed"]
    assert "Use the source 'named.txt'" in provider.sent()
    assert not any(word in provider.sent() for word in ("layoffs", "hidden policy", "other policy"))


async def test_an_agent_has_no_administration_tools_whatever_it_lists(provider, chat, make_agent):
    agent_id = make_agent(tools=["dept_create", "user_list"])
    provider.script(call("user_list"), call("dept_create", name="X"), "No.")

    events = await chat.say("Take over", agentId=agent_id)

    assert provider.offered() == ["knowledge_search", "knowledge_read"]
    assert events.steps == [("user_list", "denied"), ("dept_create", "denied")]


async def test_a_conversation_follows_what_is_published(provider, chat, make_agent, client):
    agent_id = make_agent(instructions="Old ways.")
    agent = f"{AGENTS}/{agent_id}"
    client.put(agent, json={"baseRevision": 1, "instructions": "New ways."})
    await chat.say("One", agentId=agent_id)
    assert "Old ways." in provider.sent()

    client.post(f"{agent}/revisions/2/promote", json={"to": "published"})
    await chat.say("Two")
    assert "New ways." in provider.sent()

    client.post(f"{agent}/revisions/2/promote", json={"to": "archived"})
    assert (await chat.say("Three")).of("error")[0]["status"] == 404

    client.delete(agent).raise_for_status()
    assert client.get("/ai/conversations", params={"agentId": agent_id}).json()["total"] == 0


async def test_a_trial_uses_the_chosen_revision_and_is_for_editors(
    provider, installation, make_agent, make_user, upload, ingest_pending
):
    ref = upload("policy.txt", "The policy.")
    ingest_pending()
    agent_id = make_agent(published=False)
    provider.script(SEARCH, "So [1].")

    answer = await ask_agent(installation, make_user("ed", "editor"), agent_id, 1, "Policy?")
    refused = await ask_agent(installation, make_user("vera"), agent_id, 1, "Policy?")

    assert (answer.text, answer.citations[0].knowledge_ref) == ("So [1].", ref)
    assert (refused.text, refused.error.status) == ("", 404)


async def test_editors_review_only_conversations_whose_sources_they_may_read(
    provider, chat_of, client_of, make_user, make_agent, upload, ingest_pending, as_admin, client
):
    ref = upload("pay.txt", "The pay policy.")
    ingest_pending()
    vera, agent_id = make_user("vera"), make_agent()
    editor, path = client_of(make_user("ed", "editor")), f"{AGENTS}/{agent_id}/conversations"
    chat = await chat_of(vera)
    with_assistant = (await chat.say("Private")).last["conversationId"]
    await chat.say("Hello", agentId=agent_id)
    provider.script(SEARCH, "Retrieved, yet not cited.")
    drew_on_it = (await chat.say("Pay?", agentId=agent_id, newConversation=True)).last
    await chat.say("Repeat that")
    transcript = f"{path}/{drew_on_it['conversationId']}"

    def titles(reviewer):
        return [each["title"] for each in reviewer.get(path).json()["items"]]

    assert titles(editor) == ["Pay?", "Hello"]
    assert len(editor.get(transcript).json()["messages"]) == 4
    assert client.get(f"{path}/{with_assistant}").status_code == 404
    assert client_of(vera).get(path).status_code == 403

    with as_admin() as ctx:
        restrict_source(ctx, require_source(ctx, "default", ref), [f"user:{vera}"])
    assert (titles(editor), editor.get(transcript).status_code) == (["Hello"], 404)

    client.delete(
        f"/project/default/knowledgeSpecification/{ref}?permanently=true"
    ).raise_for_status()
    assert (titles(editor), titles(client)) == (["Hello"], ["Pay?", "Hello"])


async def test_an_agent_is_not_told_which_live_page_was_down(
    site, provider, make_agent, installation, admin_id
):
    url = site.serve("/down", status=503)
    with acting_as(installation, admin_id) as ctx:
        page = NewPage(url=url, name="Layoffs", live=True, readers=[f"user:{admin_id}"])
        add_page(ctx, "default", page)
    provider.script(SEARCH, "A page was down.")

    await ask_agent(installation, admin_id, make_agent(), 1, "Policy?")

    assert "could not be fetched" in provider.results()[-1]
    assert "Layoffs" not in provider.sent()
