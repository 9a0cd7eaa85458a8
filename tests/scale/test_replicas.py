"""Two API replicas on PostgreSQL and Redis."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest
import socketio

from citewell_api.server import configure_server
from citewell_core.installation import Installation
from citewell_core.locks import exclusive
from citewell_core.settings import Settings
from support.chat import NAMESPACE
from support.provider import call
from support.servers import running


@pytest.fixture(autouse=True)
def relayed(redis, configure):
    configure({"CITEWELL_REDIS_URL": redis.url})


@pytest.fixture
def replica(installation, tmp_path):
    with closing(Installation.open(Settings(home=tmp_path / "replica"))) as opened:
        yield opened


@pytest.fixture
def replica_url(replica):
    with running(configure_server(replica, "127.0.0.1", 0)) as url:
        yield url


async def test_a_client_carries_on_at_another_replica(
    provider, chat, chat_of, admin_id, replica_url
):
    provider.script("Noted.", "Again.")
    await chat.say("My name is Ada.")
    await chat.socket.disconnect()

    again = await chat_of(admin_id, replica_url)
    assert [message["text"] for message in again.history["messages"]] == [
        "My name is Ada.",
        "Noted.",
    ]
    assert (await again.say("Who am I?")).answer["text"] == "Again."
    assert "My name is Ada." in str(provider.requests[-1])


def test_a_card_is_confirmed_at_another_replica(provider, client, replica_url):
    provider.script(call("dept_create", name="Sales"))
    with client.stream("POST", "/ai/chat", json={"text": "Please do it"}) as stream:
        lines = (line for line in stream.iter_lines() if line.startswith("data:"))
        events = (json.loads(line.removeprefix("data:")) for line in lines)
        card = next(event for event in events if event["type"] == "confirmation.request")
        answer = {"id": card["payload"]["id"], "approved": True}
        client.post(f"{replica_url}/api/v1/ai/chat/tools/confirm", json=answer).raise_for_status()
        assert list(events)[-1]["type"] == "loading.end"
    assert [each["name"] for each in client.get("/departments").json()] == ["Sales"]


async def test_an_event_from_another_process_is_relayed(chat, redis):
    elsewhere = socketio.RedisManager(redis.url, write_only=True)
    event = {"type": "notice", "payload": {"text": "From afar"}}
    arrival = asyncio.create_task(chat.until("notice"))
    while not arrival.done():  # The replica subscribes in the background.
        elsewhere.emit("message", event, NAMESPACE, to=chat.socket.get_sid(NAMESPACE))
        await asyncio.wait([arrival], timeout=0.2)
    assert arrival.result().last == event["payload"]


async def test_chat_goes_on_without_redis(provider, chat, chat_of, admin_id, redis):
    provider.script("Still here.", "Me too.")
    with redis.away():
        assert (await chat.say("Hello")).answer["text"] == "Still here."
        assert (await (await chat_of(admin_id)).say("Hello")).answer["text"] == "Me too."


def test_a_lock_holds_across_data_folders(installation, replica):
    entered = threading.Event()

    def enter():
        with exclusive(replica, "sweep"):
            entered.set()

    with ThreadPoolExecutor() as threads:
        with exclusive(installation, "sweep"), exclusive(replica, "another"):
            threads.submit(enter)
            assert not entered.wait(0.5)
        assert entered.wait(60)


def test_replicas_that_start_together_set_the_database_up_once(postgres_url, tmp_path):
    def start(number):
        settings = Settings(home=tmp_path / str(number), database_url=postgres_url)
        with closing(Installation.open(settings)) as opened, opened.engine.connect() as connection:
            return connection.exec_driver_sql("SELECT count(*) FROM users").scalar()

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(start, range(3))) == [1, 1, 1]


async def test_more_requests_than_connections_are_all_answered(configure, request):
    configure({"CITEWELL_DATABASE_CONNECTIONS": "10"})
    client = request.getfixturevalue("client")
    async with httpx2.AsyncClient(headers=client.headers, timeout=90) as http:
        url = client.base_url.join("departments")
        answers = await asyncio.gather(*(http.post(url, json={"name": str(n)}) for n in range(25)))
    assert {answer.status_code for answer in answers} == {201}
