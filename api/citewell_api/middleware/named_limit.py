"""Names the limit in the framework's refusal of a large body, and gives it our shape."""

from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell_knowledge.parsers.options import MEGABYTE

FORM_BYTES = MEGABYTE // 2
"""Room for the form around a file. Limits are rounded down, so the refusal names the file's."""
_FRAMEWORKS_WORDS = b"Content Too Large"


class NamedLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: list[Message] = []

        async def send_or_reword(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 413:
                held.append(message)
            elif held and _FRAMEWORKS_WORDS in message.get("body", b""):
                limit = _size(scope[MAX_BODY_SIZE_SCOPE_KEY])
                detail = f"What is sent here may be at most {limit}."
                await JSONResponse({"detail": detail}, 413)(scope, receive, send)
            else:
                if held:
                    await send(held.pop())
                await send(message)

        await self.app(scope, receive, send_or_reword)


def _size(limit: int) -> str:
    return f"{limit // MEGABYTE:,} MB" if limit >= MEGABYTE else f"{limit // 1024} KB"
