"""Response headers that every route needs and none should have to remember."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class DefaultHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_defaults(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A shared cache cannot tell that an answer depended on the session's cookie.
                headers.setdefault("Cache-Control", "no-store")
                headers.setdefault("X-Content-Type-Options", "nosniff")
                if "content-length" not in headers:
                    headers.setdefault("X-Accel-Buffering", "no")  # nginx passes it on at once.
            await send(message)

        await self.app(scope, receive, send_with_defaults if scope["type"] == "http" else send)
