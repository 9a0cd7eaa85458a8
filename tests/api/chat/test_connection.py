import asyncio
import subprocess
import threading

import pytest
import socketio

from citewell_core.conversations.history import add_message, start_conversation
from citewell_core.conversations.records import Speaker
from support.chat import Chat
from support.provider import Say, call
from support.serving import COMMAND


async def test_a_bad_token_or_another_site_is_refused(api_url, token_of, admin_id):
    foreign = {"Origin": "https://elsewhere.example"}
    for auth, headers in [
        ({"token": "wrong"}, None),
        (None, None),
        ({"token": ["x"]}, None),
        ({"token": token_of(admin_id)}, foreign),
    ]:
        chat = Chat()
        with pytest.raises(socketio.exceptions.ConnectionError):
            await chat.connect(api_url, auth, headers=headers)
        await chat.socket.eio.disconnect()


async def test_polling_carries_a_turn_with_a_large_attachment(provider, chat_of, admin_id):
    chat = await chat_of(admin_id, transport="polling")
    events = await chat.say("Hello", attachments=[{"name": "a.exe", "data": "AAAA" * 2_000_000}])
    assert "a.exe" in events.of("error")[0]["message"]
    assert (await chat.say("Hello")).answer["text"] == "OK."


async def test_malformed_events_get_an_error_and_the_chat_goes_on(chat):
    for name, payload in [
        ("no.such.event", {}),
        ("navigate.nowhere", {}),
        ("navigate.knowledge.detail", {"page": "first"}),
        ("seek.history", "text"),
        ("seek.history", {"conversationId": "unknown"}),
        ("confirmation.response", {"id": "cf_unknown", "approved": True}),
        ("context.restore", ({}, {})),
    ]:
        await chat.emit(name, payload)
        assert (await chat.until("error")).last["status"] in (404, 422), name
    for payload in ({"text": 5}, {"text": " "}, None, {"text": "a\0b"}, {"text": "word " * 30_000}):
        await chat.emit("user.message", payload)
        events = await chat.until("loading.end")
        assert events.types == ["error", "loading.end"]
        assert events[0]["payload"]["status"] in (413, 422)
    assert (await chat.say("Hello")).answer["text"] == "OK."


async def test_text_that_a_database_cannot_store_is_cleaned(provider, chat):
    provider.script(Say(["a\0b", "\ud83d"], [("dept_list", '{"search": "\\u0000"}')]))
    events = await chat.say("Hello")
    assert events.last["outcome"] == "completed"
    assert next(p for p in events.of("response.stream.text") if p["final"])["text"] == "ab?"


async def test_no_provider_is_an_explicit_error(chat_of, admin_id):
    events = await (await chat_of(admin_id)).say("Create a department")
    assert "no model provider is configured" in events.of("error")[0]["message"]
    assert events.last["outcome"] == "failed"


async def test_the_rate_limit_is_per_user(chat, chat_of, admin_id, make_user, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_RATE_PER_MINUTE", "2")
    await chat.say("One")
    await chat.say("Two")
    (error,) = (await (await chat_of(admin_id)).say("Three")).of("error")
    assert error["status"] == 429
    assert error["retryAfterSeconds"] > 0
    assert (await (await chat_of(make_user("ann"))).say("One")).answer["text"] == "OK."


async def test_chatting_needs_its_permission(provider, chat_of, make_user, client_of):
    user_id = make_user("ann", role_ids=[])
    assert (await (await chat_of(user_id)).say("Hello")).of("error")[0]["status"] == 403
    assert client_of(user_id).post("/ai/chat", json={"text": "Hello"}).status_code == 403
    assert not provider.requests


async def test_a_disabled_user_is_told_and_disconnected(provider, chat_of, make_user, client):
    user_id = make_user("ann")
    chat = await chat_of(user_id)
    client.put(f"/users/{user_id}", json={"enabled": False}).raise_for_status()
    await chat.emit("user.message", {"text": "Hello"})
    assert (await chat.until("session.expired")).types == [
        "error",
        "loading.end",
        "session.expired",
    ]
    async with asyncio.timeout(60):
        while chat.socket.namespaces:
            await asyncio.sleep(0.02)
    assert not provider.requests


async def test_history_comes_fifty_at_a_time(chat_of, as_admin, admin_id):
    with as_admin() as ctx:
        conversation_id = start_conversation(ctx, "Long", None).id
        for number in range(1, 71):
            add_message(ctx, conversation_id, Speaker.USER, str(number))
    chat = await chat_of(admin_id)
    assert [m["number"] for m in chat.history["messages"]] == [*range(21, 71)]
    assert chat.history["hasMore"]
    await chat.emit("seek.history", {"before": 21})
    older = (await chat.until("history")).last
    assert ([m["text"] for m in older["messages"]], older["hasMore"]) == (
        [str(number) for number in range(1, 21)],
        False,
    )


async def test_a_restored_context_starts_no_turn(provider, chat, make_project):
    await chat.emit(
        "context.restore", {"place": "project.detail", "projectId": make_project("two")}
    )
    events = await chat.until("context.set")
    assert (events.types, events.last["projectId"]) == (["context.set"], "two")
    await chat.say("Where am I?")
    assert "The open project is 'Two'" in provider.sent()


async def test_the_place_is_restored_even_if_the_conversation_is_gone(provider, chat, make_project):
    await chat.emit("context.restore", {"projectId": make_project("two"), "conversationId": "gone"})
    assert (await chat.until("error")).last["status"] == 404
    await chat.say("Where am I?")
    assert "The open project is 'Two'" in provider.sent()


async def test_a_new_message_replaces_the_running_turn(provider, chat):
    provider.script(Say("First", hold=threading.Event()), "Second")
    await chat.emit("user.message", {"text": "One"})
    await chat.until("response.stream.text")
    assert (await chat.say("Two")).last["outcome"] == "canceled"
    assert (await chat.until("loading.end")).answer["text"] == "Second"


async def test_conversations_are_separate_and_private(
    provider, chat, client, client_of, chat_of, make_user
):
    first = (await chat.say("About kettles")).last["conversationId"]
    events = await chat.say("About toasters", newConversation=True)
    assert "kettles" not in provider.sent()
    titles = [each["title"] for each in client.get("/ai/conversations").json()["items"]]
    assert titles == ["About toasters", "About kettles"]

    root_id = make_user("root", is_superuser=True)
    root, path = client_of(root_id), f"/ai/conversations/{first}"
    rating = f"/ai/messages/{events.answer['streamId']}/feedback"
    assert root.get("/ai/conversations").json()["total"] == 0
    for refused in (
        root.get(f"{path}/messages"),
        root.put(path, json={"title": "Mine"}),
        root.delete(path),
        root.put(rating, json={"feedback": "up"}),
    ):
        assert refused.status_code == 404
    other = await chat_of(root_id, conversationId=first)
    assert other.history["messages"] == []
    assert (await other.say("Hi", conversationId=first)).of("error")[0]["status"] == 404

    assert client.put(path, json={"title": "Kettles"}).json()["title"] == "Kettles"
    client.put(rating, json={"feedback": "down"}).raise_for_status()
    second = f"/ai/conversations/{events.last['conversationId']}"
    assert client.get(f"{second}/messages").json()["messages"][-1]["feedback"] == "down"
    client.delete(second).raise_for_status()
    assert (await chat.say("And now?")).last["outcome"] == "completed"
    assert "toasters" not in provider.sent()


async def test_a_repeated_call_is_refused_and_then_ends_the_turn(provider, chat):
    provider.default = call("system_whoami")
    events = await chat.say("Loop")
    assert [outcome for _, outcome in events.steps] == ["success"] * 3 + ["canceled"] * 2
    assert "repeated three times" in provider.results()[-1]
    assert "kept repeating" in events.answer["text"]


async def test_rounds_are_limited_and_no_bubble_is_empty(provider, chat):
    provider.script(*(call("dept_list", search=str(number)) for number in range(11)))
    events = await chat.say("Loop")
    assert [outcome for _, outcome in events.steps] == ["success"] * 10 + ["canceled"]
    assert "limit of 10 rounds" in events.answer["text"]

    provider.script(" \n")
    assert "gave no answer" in (await chat.say("Say nothing")).answer["text"]
    assert sum("Left out" in result for result in provider.results()) == 9


async def test_only_staff_can_reset_the_memory(provider, chat, chat_of, make_user):
    for person, forgets in [(chat, True), (await chat_of(make_user("ann")), False)]:
        await person.say("The word is plum")
        assert ("response.text" in (await person.say("RESET")).types) is forgets
        await person.say("What is the word?")
        assert ("plum" not in provider.sent()) is forgets


async def test_older_messages_are_summarised(provider, chat, monkeypatch):
    monkeypatch.setenv("CITEWELL_CHAT_RATE_PER_MINUTE", "100")
    provider.default = lambda body: "OK." if body.get("tools") else "They counted."
    for number in range(52):
        await chat.say(f"Number {number}!")
    (summary,) = [request for request in provider.requests if not request.get("tools")]
    assert "Number 0!" in str(summary)
    assert max(len(request["messages"]) for request in provider.requests) <= 1 + 100
    assert "They counted." in provider.sent()
    assert "Number 0!" not in provider.sent()
    assert "Number 40!" in provider.sent()


def test_ask_prints_a_cited_answer_and_prompts_for_writes(provider, upload, ingest_pending, client):
    upload("kettle.md", "# Warranty\n\nThe warranty lasts two years.")
    ingest_pending()
    provider.script(
        call("knowledge_search", query="warranty"),
        call("dept_create", name="Repairs"),
        call("dept_create", name="Unwanted"),
        "The warranty lasts two years. It costs \x1b$90 [1].",
    )
    done = subprocess.run(
        [*COMMAND, "ask", "How long?"], input="y\n", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == (
        "The warranty lasts two years [1]. It costs $90 [1].\n\n[1] kettle.md, Warranty\n\n"
        "Not found in the sources: It costs $90 [1]."
    )
    assert "Create a department: Repairs" in done.stderr
    assert [each["name"] for each in client.get("/departments").json()] == ["Repairs"]
