"""Carries chat sessions over Socket.IO."""

import asyncio
from functools import partial
from typing import Any

import socketio
from anyio import to_thread
from socketio.packet import EVENT, Packet
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from citewell_api.chat.protocol import MAX_MESSAGE_BYTES, NAMESPACE, SOCKET_PATH
from citewell_api.handshake import authenticate_handshake, origin_allowed
from citewell_assistant.calls import Requester
from citewell_assistant.events import ChatError, Event, SessionExpired
from citewell_assistant.session import Session
from citewell_assistant.state import ChatState
from citewell_core.installation import Installation
from citewell_core.people.permissions import Permission
from citewell_core.settings import reveal


class ChatSocket:
    """ASGI middleware that takes the requests to the Socket.IO path."""

    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self._app, self._installation = app, installation
        redis_url = reveal(installation.settings.redis_url)
        self._server = socketio.AsyncServer(
            async_mode="asgi",
            client_manager=socketio.AsyncRedisManager(redis_url) if redis_url else None,
            namespaces=[NAMESPACE],
            max_http_buffer_size=MAX_MESSAGE_BYTES,
            async_handlers=False,  # The handler only queues, which keeps the order.
            cors_allowed_origins=[],  # Checked below, by the rule that all routes share.
        )
        self._handle = RequestBodyLimitMiddleware(self._server.handle_request, MAX_MESSAGE_BYTES)
        self._sessions: dict[str, Session] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._server.on("connect", self._connect, namespace=NAMESPACE)
        self._server.on("disconnect", self._disconnect, namespace=NAMESPACE)
        self._server.on("*", self._receive, namespace=NAMESPACE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").rstrip("/") != SOCKET_PATH:
            await self._app(scope, receive, send)
        elif origin_allowed(self._installation, scope):
            await self._handle(scope, receive, send)
        else:
            refusal = JSONResponse({"detail": "This request came from another site."}, 403)
            await refusal(scope, receive, send)

    async def _connect(self, sid: str, environ: dict[str, Any], auth: object = None) -> None:
        try:
            credential = await to_thread.run_sync(
                authenticate_handshake, self._installation, environ["asgi.scope"], auth
            )
        except Exception as error:
            raise socketio.exceptions.ConnectionRefusedError(ChatError.of(error).message) from None
        if self._server.manager.eio_sid_from_sid(sid, NAMESPACE) is None:
            return  # It left meanwhile, so nothing would ever close its session.
        requester = Requester(
            user_id=credential.user_id, connection_id=sid, permission=Permission.CHAT
        )
        state = ChatState(requester, partial(credential.check, self._installation))
        outbox = asyncio.Queue[Event | None]()
        self._sessions[sid] = Session(self._installation, state, outbox.put_nowait)
        wanted = auth.get("conversationId") if isinstance(auth, dict) else None
        # A task, so that the history follows the acknowledgement of the connection.
        task = asyncio.create_task(
            self._serve(sid, outbox, wanted if isinstance(wanted, str) else None)
        )
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(
        self, sid: str, outbox: asyncio.Queue[Event | None], conversation_id: str | None
    ) -> None:
        sender = asyncio.create_task(self._send(sid, outbox))
        try:
            await self._sessions[sid].serve(conversation_id)
        finally:
            del self._sessions[sid]
            outbox.put_nowait(None)
            await sender

    async def _send(self, sid: str, outbox: asyncio.Queue[Event | None]) -> None:
        while event := await outbox.get():
            # Not `emit`, which starts a task for each event. The socket is in this process.
            if connection := self._server.manager.eio_sid_from_sid(sid, NAMESPACE):
                data = ["message", {"type": event.type, "payload": event.payload}]
                packet = Packet(EVENT, data, NAMESPACE, binary=False)
                await self._server.eio.send(connection, packet.encode())
            if event.type == SessionExpired.type:
                await self._server.disconnect(sid, NAMESPACE, ignore_queue=True)

    async def _receive(self, name: object, sid: str, *payloads: object) -> None:
        if session := self._sessions.get(sid):
            session.receive(str(name), payloads[0] if len(payloads) == 1 else payloads or None)

    async def _disconnect(self, sid: str, _reason: object) -> None:
        if session := self._sessions.get(sid):
            session.close()
