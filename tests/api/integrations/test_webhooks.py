import json
from contextlib import closing
from unittest.mock import patch

from sqlalchemy import select

from citewell_assistant.agents import ask_agent
from citewell_core.integrations.courier import Courier
from citewell_core.integrations.records import Delivery
from support.provider import call
from support.waiting import wait_for

STARTED, ANSWERED = "conversation.started", "conversation.answered"
SEARCH = call("knowledge_search", query="policy")


def received(receiver, count):
    wait_for(lambda: len(receiver.events) == count)
    return receiver.events


async def test_signed_events_surround_a_conversation(
    webhook, receiver, chat, make_agent, installation, admin_id
):
    agent_id = make_agent(webhooks=[webhook.id])
    await ask_agent(installation, admin_id, agent_id, 1, "A test run sends nothing.")

    await chat.say("Private words", agentId=agent_id)
    await chat.say("More private words")

    events = received(receiver, 3)
    assert sorted(event["type"] for event in events) == [ANSWERED, ANSWERED, STARTED]
    assert len({event["data"]["conversationId"] for event in events}) == 1
    assert "words" not in json.dumps(events)


async def test_text_is_sent_on_request_and_never_from_a_restricted_source(
    webhook, receiver, provider, chat, make_agent, upload, ingest_pending, admin_id
):
    webhook.edit(includeText=True, events=[ANSWERED])
    upload("leave.txt", "The leave policy.")
    ingest_pending()
    provider.script(SEARCH, "Thirty days [1].", SEARCH, "Layoffs [1][2].", "As I said, layoffs.")

    await chat.say("Leave?", agentId=make_agent(webhooks=[webhook.id]))
    data = received(receiver, 1)[0]["data"]
    assert (data["question"], data["answer"]) == ("Leave?", "Thirty days [1].")
    assert [citation["name"] for citation in data["citations"]] == ["leave.txt"]

    upload("layoffs.txt", "The layoffs policy.", readers=[f"user:{admin_id}"])
    ingest_pending()
    await chat.say("And?")
    await chat.say("Again?")
    later = received(receiver, 3)[1:]
    assert all(event["data"]["textWithheld"] for event in later)
    assert "layoffs" not in json.dumps(later).lower()


async def test_a_stuck_receiver_does_not_stop_the_answer_and_is_tried_again(
    webhook, receiver, chat, make_agent
):
    webhook.edit(events=[STARTED])
    receiver.open.clear()
    receiver.statuses.append(503)

    events = await chat.say("Hello", agentId=make_agent(webhooks=[webhook.id]))
    assert (events.answer["text"], receiver.ids) == ("OK.", [])
    receiver.open.set()

    wait_for(lambda: (STARTED, None) in webhook.calls())
    assert (STARTED, "The server answered 503 Service Unavailable.") in webhook.calls()
    assert len(set(receiver.ids)) == 1


async def test_waiting_events_outlast_a_stop_and_respect_later_restrictions(
    webhook, receiver, provider, chat, make_agent, upload, ingest_pending, installation, client
):
    webhook.edit(includeText=True, events=[ANSWERED])
    ref = upload("leave.txt", "The leave policy.")
    ingest_pending()
    provider.script(SEARCH, "Thirty days [1].")
    with patch.object(Courier, "_attempt"):  # The process ends before its first attempt.
        await chat.say("Leave?", agentId=make_agent(webhooks=[webhook.id]))
        installation.shared(Courier).close()
    access = f"/project/default/knowledgeSpecification/{ref}/access"
    client.put(access, json={"readers": ["role:administrator"]}).raise_for_status()

    receiver.statuses += [503] * 4
    with closing(Courier(installation)), closing(Courier(installation)):  # Two replicas.
        wait_for(lambda: (ANSWERED, None) in webhook.calls())
    assert len(receiver.ids) == 5 and len(set(receiver.ids)) == 1
    assert receiver.events[-1]["data"]["textWithheld"]
    with installation.transaction() as db:
        assert db.scalar(select(Delivery)) is None


async def test_a_receiver_that_never_answers_is_given_up(
    webhook, receiver, chat, make_agent, installation
):
    webhook.edit(events=[STARTED])
    receiver.statuses += [503] * 10
    await chat.say("Hello", agentId=make_agent(webhooks=[webhook.id]))
    wait_for(lambda: len(webhook.calls()) == 7)
    with installation.transaction() as db:
        assert db.scalar(select(Delivery)) is None


def test_a_check_sends_a_test_and_follows_no_redirect(webhook, receiver):
    assert webhook.check() is None
    receiver.statuses.append(307)
    assert "307" in webhook.check()
    webhook.edit(secret="A" * 32)
    assert "401" in webhook.check()
    webhook.edit(secret="")
    assert "signing secret" in webhook.check()
    assert [event["type"] for event in receiver.events] == ["webhook.test"]
