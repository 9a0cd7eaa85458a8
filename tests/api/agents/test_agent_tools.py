import json

import pytest

from support.provider import call

AGENTS = "/project/default/agents"


@pytest.fixture
def perform(provider):
    async def confirmed(chat, tool, **arguments):
        """The card, and the events after approving it."""
        provider.script(call(tool, **arguments), "Done.")
        card = (await chat.say("Do it")).last
        events = await chat.respond(card)
        assert events.steps == [(tool, "success")]
        return card, events

    return confirmed


async def test_an_agent_is_built_and_approved_through_chat(
    provider, chat, chat_of, perform, make_user, upload, client
):
    ref = upload("kettle.txt", "Two years.", is_global=False)
    ann = await chat_of(make_user("ann", "editor"))
    await perform(chat, "wf_require_approval", required=True)
    _, events = await perform(ann, "agent_create", name="Helper", guardrails="No prices.")
    agent_id = events.of("render.agent.detail")[0]["ref"]

    card, events = await perform(ann, "agent_attach_source", agent_id=agent_id, ref=ref)
    assert {"field": "sources", "before": [], "after": ["kettle.txt"]} in card["preview"]["changes"]
    assert events.of("agent.ai.updated") == [
        {"agentId": agent_id, "revision": 2, "fields": ["instructions"]}
    ]
    await perform(ann, "agent_edit", agent_id=agent_id, base_revision=2, clear=["guardrails"])
    _, events = await perform(ann, "agent_request_publication", agent_id=agent_id)
    request = events.of("render.approval.detail")[0]["ref"]

    provider.script(
        call("agent_edit", agent_id=agent_id, base_revision=2, purpose="Stale"),
        call("agent_promote", agent_id=agent_id, to="published"),
        call("wf_approve", instance_id=request),
        "I cannot.",
    )
    steps = (await ann.say("Just publish it")).steps
    assert [outcome for _, outcome in steps] == ["failed", "denied", "denied"]

    provider.script(call("wf_todo_list"), call("wf_instance_detail", instance_id=request), "One.")
    await chat.say("What waits for me?")
    todo, detail = map(json.loads, provider.results()[-2:])
    assert [each["id"] for each in todo["items"]] == [request]
    assert f"+ kettle.txt ({ref})" in detail["diff"]
    card, _ = await perform(chat, "wf_approve", instance_id=request)
    assert card["scopes"] == ["ONCE"]
    assert client.get(f"{AGENTS}/{agent_id}").json()["published"] == 3


async def test_requests_are_transferred_rejected_and_withdrawn_through_chat(
    chat, chat_of, perform, make_user, client_of
):
    ann, bob = make_user("ann", "editor"), make_user("bob", "editor")
    approvals, requester = "/project/default/approvals", client_of(ann)
    agent = requester.post("/project/default/agents", json={"name": "Helper"}).json()
    new = {"agentId": agent["id"], "revision": 1}
    first = requester.post(approvals, json=new).json()["id"]
    await perform(chat, "wf_transfer", instance_id=first, reviewer="bob")
    await perform(await chat_of(bob), "wf_reject", instance_id=first, comment="Too vague")
    second = requester.post(approvals, json=new).json()["id"]
    await perform(await chat_of(ann), "wf_withdraw", instance_id=second)

    listed = requester.get(approvals).json()["items"]
    assert [each["state"] for each in listed] == ["withdrawn", "rejected"]


async def test_revert_clone_promote_and_delete_are_dangerous(chat, perform, make_agent, client):
    agent_id = make_agent()
    calls = {
        "agent_revert": {"revision": 1},
        "agent_promote": {"to": "published"},
        "agent_clone": {"name": "Copy"},
        "agent_delete": {},
    }
    for tool, arguments in calls.items():
        card, _ = await perform(chat, tool, agent_id=agent_id, **arguments)
        assert card["dangerous"]
    assert "its approval trail, its test runs" in str(card["preview"])
    assert [agent["name"] for agent in client.get(AGENTS).json()] == ["Copy"]


async def test_an_edit_made_while_the_card_is_open_is_not_published_unseen(
    provider, chat, make_agent, client
):
    agent_id = make_agent(published=False)
    provider.script(call("agent_promote", agent_id=agent_id, to="published"))
    card = (await chat.say("Publish")).last
    client.put(f"{AGENTS}/{agent_id}", json={"baseRevision": 1, "purpose": "Slipped in"})

    assert "revision 2" in (await chat.respond(card)).last["preview"]["summary"]
    assert client.get(f"{AGENTS}/{agent_id}").json()["published"] is None


async def test_generating_offers_no_restricted_source_and_drops_invented_ones(
    provider, chat, upload, admin_id
):
    ref = upload("kettle.txt", "Two years.")
    upload("layoffs.txt", "Soon.", readers=[f"user:{admin_id}"])
    instructions = f"Use @knowledge:{ref} and @knowledge:invented;"
    written = {"name": "A", "purpose": "B", "instructions": instructions, "guardrails": "C"}
    provider.script(call("agent_generate", description="Kettle help"), json.dumps(written), "Here.")

    await chat.say("Make an agent")

    assert "kettle.txt" in provider.sent(1)
    assert "layoffs" not in provider.sent(1)
    assert json.loads(provider.results()[0])["instructions"] == f"Use @knowledge:{ref}; and"


def test_a_review_flags_broken_references_and_invalid_output_is_an_error(
    provider, make_agent, client
):
    review = f"{AGENTS}/{make_agent(instructions='@knowledge:gone')}/review"
    finding = {"field": "purpose", "problem": "It is empty.", "fix": "Write one."}
    provider.script(json.dumps({"summary": "Thin.", "findings": [finding]}), "Looks great!")

    broken, second = client.post(review).json()["findings"]
    assert ("gone" in broken["problem"], second) == (True, finding)
    assert client.post(review).status_code == 503
