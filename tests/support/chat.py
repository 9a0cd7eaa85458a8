"""A real Socket.IO client for the chat."""

import asyncio

import socketio

PATH = "/api/socket/io"
NAMESPACE = "/api/socket/io/chat"
PATIENCE = 90


class Events(list):
    """Server events, each `{type, payload}`."""

    def of(self, kind):
        return [event["payload"] for event in self if event["type"] == kind]

    @property
    def types(self):
        return [event["type"] for event in self]

    @property
    def last(self):
        return self[-1]["payload"]

    @property
    def answer(self):
        """The last final message."""
        return [part for part in self.of("response.stream.text") if part["final"]][-1]

    @property
    def steps(self):
        """Each finished tool step, as (name, outcome)."""
        finished = [s for s in self.of("response.function.call") if s["status"] != "running"]
        return [(step["name"], step["outcome"]) for step in finished]


class Chat:
    def __init__(self):
        self.socket = socketio.AsyncClient(reconnection=False, handle_sigint=False)
        self.history = None
        self._events = asyncio.Queue()
        self.socket.on("message", self._events.put_nowait, namespace=NAMESPACE)

    async def connect(self, url, auth, transport="websocket", headers=None):
        await self.socket.connect(
            url,
            headers=headers or {},
            auth=auth,
            transports=[transport],
            namespaces=[NAMESPACE],
            socketio_path=PATH,
            wait_timeout=PATIENCE,
        )
        self.history = (await self.until("history")).last
        return self

    async def close(self):
        engine = self.socket.eio
        if engine.current_transport == "polling":
            await engine.disconnect(abort=True)  # Or it waits for its last poll to time out.
        await self.socket.disconnect()
        await engine.disconnect()

    async def emit(self, name, payload=None):
        await self.socket.emit(name, payload, namespace=NAMESPACE)

    async def until(self, *kinds, seconds=PATIENCE):
        """The events up to the first of these kinds."""
        events = Events()
        async with asyncio.timeout(seconds):
            while not events or events[-1]["type"] not in kinds:
                events.append(await self._events.get())
        return events

    async def say(self, text, **fields):
        """The events up to the end of the turn, or up to a confirmation card."""
        await self.emit("user.message", {"text": text, **fields})
        return await self.until("loading.end", "confirmation.request")

    async def respond(self, card, approved=True, scope="ONCE"):
        answer = {"id": card["id"], "approved": approved, "scope": scope}
        await self.emit("confirmation.response", answer)
        return await self.until("loading.end", "confirmation.request")
