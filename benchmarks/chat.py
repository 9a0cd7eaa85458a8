"""The delay that Citewell adds to a model's first token. Each result is a line of JSON.

    python benchmarks/chat.py [--chats 200]

A stand-in provider thinks for a second and then streams numbered words for four. The added delay
is the time from sending `user.message` to the first text, less the provider's thinking. Each chat
is a user of its own with an earlier turn. The parts:

    one     a single chat, twenty times over
    spread  all chats start within two seconds
    burst   all chats start in the same instant

In the last two, no stream ends before all have begun.
It exits with 1 if an event was lost or reordered.
"""

import argparse
import asyncio
import json
import os
import socket
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import socketio
import uvloop
from aiohttp import web
from running import Server, cpu_seconds, serving

from citewell_api.chat.protocol import NAMESPACE, SOCKET_PATH
from citewell_core.context import acting_as
from citewell_core.installation import Installation
from citewell_core.people.tokens import issue_token
from citewell_core.settings import Settings

THINKING_SECONDS = 1
WORDS, WORDS_PER_SECOND = 120, 30
SPREAD_SECONDS = 2


class Provider:
    def __init__(self) -> None:
        self.thought: dict[str, float] = {}
        self.streaming = self.most_at_once = 0
        self.overlap = asyncio.Barrier(1)

    async def answer(self, request: web.Request) -> web.StreamResponse:
        question = (await request.json())["messages"][-1]["content"]
        started = time.monotonic()
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await asyncio.sleep(THINKING_SECONDS)
        self.thought[question] = time.monotonic() - started
        self.streaming += 1
        self.most_at_once = max(self.most_at_once, self.streaming)
        for word in words_for(question):
            frame = {"choices": [{"index": 0, "delta": {"content": word}}]}
            await response.write(f"data: {json.dumps(frame)}\n\n".encode())
            await asyncio.sleep(1 / WORDS_PER_SECOND)
        await self.overlap.wait()
        self.streaming -= 1
        await response.write_eof(b"data: [DONE]\n\n")
        return response


def words_for(question: str) -> list[str]:
    count = 1 if question.startswith("short") else WORDS
    return [f"{question}.{number} " for number in range(count)]


class Chat:
    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.events = asyncio.Queue()
        self.socket = socketio.AsyncClient(reconnection=False)
        self.socket.on("message", self._arrived, namespace=NAMESPACE)

    def _arrived(self, event: dict) -> None:
        self.events.put_nowait((time.monotonic(), event["type"], event["payload"]))

    async def connect(self, url: str, token: str) -> None:
        await self.socket.connect(
            url,
            auth={"token": token},
            transports=["websocket"],
            namespaces=[NAMESPACE],
            socketio_path=SOCKET_PATH,
            wait_timeout=60,
        )
        await self.events.get()

    async def ask(self, question: str, after: float = 0) -> float:
        """The added delay, in milliseconds."""
        await asyncio.sleep(after)
        sent, events = time.monotonic(), []
        await self.socket.emit("user.message", {"text": question}, namespace=NAMESPACE)
        while not events or events[-1][1] != "loading.end":
            events.append(await asyncio.wait_for(self.events.get(), 120))
        start, *parts, final, _ = events
        streamed = "".join(payload.get("text", "") for _, _, payload in parts)
        whole = "".join(words_for(question))
        if start[1] != "loading.start" or not streamed == final[2].get("text") == whole:
            sys.exit(f"Events were lost or reordered: {events}")
        return (parts[0][0] - sent - self.provider.thought[question]) * 1000


def tokens_of_new_users(server: Server, count: int) -> list[str]:
    tokens = []
    with closing(Installation.open(Settings(home=server.home))) as installation:
        for number in range(count):
            user = server.client.post("/users", json={"username": f"user{number}"}).json()
            member = {"username": user["username"]}
            server.client.post("/project/default/members", json=member).raise_for_status()
            with acting_as(installation, user["id"]) as ctx:
                tokens.append(issue_token(ctx, "Benchmark"))
    return tokens


async def measure(server: Server, listener: socket.socket, tokens: list[str]) -> None:
    provider, app = Provider(), web.Application()
    app.router.add_post("/v1/chat/completions", provider.answer)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.SockSite(runner, listener, backlog=1024).start()
    chats = [Chat(provider) for _ in tokens]
    for chat, token in zip(chats, tokens, strict=True):
        await chat.connect(str(server.client.base_url.copy_with(path="/")), token)
    await asyncio.gather(*(chat.ask(f"short{at}") for at, chat in enumerate(chats)))

    async def alone() -> list[float]:
        return [await chats[at % len(chats)].ask(f"shortly{at}") for at in range(20)]

    async def together(name: str, seconds: float) -> list[float]:
        step, provider.overlap = seconds / len(chats), asyncio.Barrier(len(chats))
        return await asyncio.gather(
            *(c.ask(f"{name}{at}", at * step) for at, c in enumerate(chats))
        )

    parts = {"one": alone(), "spread": together("s", SPREAD_SECONDS), "burst": together("b", 0)}
    for name, part in parts.items():
        provider.most_at_once, used = 0, cpu_seconds(server.process)
        delays = await part
        result = {
            "part": name,
            "streams_at_once": provider.most_at_once,
            "added_ms_median": round(median(delays)),
            "added_ms_p95": round(quantiles(delays, n=20)[-1]),
            "cpu_ms_per_turn": round((cpu_seconds(server.process) - used) * 1000 / len(delays), 1),
        }
        print(json.dumps(result), flush=True)
    await asyncio.gather(*(chat.socket.disconnect() for chat in chats))
    await runner.cleanup()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--chats", type=int, default=200)
    count = parser.parse_args().chats
    with TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        os.environ["CITEWELL_LLM_BASE_URL"] = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        os.environ["CITEWELL_LLM_MODEL"] = "stand-in"
        with serving(Path(folder, "home"), "--only=api") as server:
            uvloop.run(measure(server, listener, tokens_of_new_users(server, count)))


if __name__ == "__main__":
    main()
