"""Outside services on loopback: an MCP server from the official SDK, and a webhook receiver."""

import asyncio
import threading
from collections import deque

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from standardwebhooks import Webhook, WebhookVerificationError
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

TOKEN = "crm-token-0123456789-abcdefghij"
SIGNING_SECRET = "whsec_" + "Q2l0ZXdlbGwgdGVzdCBr" * 2


class Crm:
    def __init__(self):
        self.url = ""
        self.calls = []
        self.header = (b"authorization", f"Bearer {TOKEN}".encode())
        self.status = None
        """Answers everything with this."""
        self.old_revision = False
        """As a server from before `server/discover`, which needs the handshake."""
        self.server = MCPServer("crm", log_level="CRITICAL")

        @self.server.tool()
        async def find_customer(name: str) -> str:
            """Look a customer up."""
            self.calls.append(("find_customer", name))
            if name == "slow":
                await asyncio.Event().wait()
            if name == "nobody":
                raise ToolError(f"No such customer for {TOKEN}")
            return f"{name} is on the Gold plan."

        @self.server.tool(name="tickets.close")
        def close(id: int) -> str:
            """Close a ticket."""
            self.calls.append(("close", id))
            return "Closed."

        self._mcp = self.server.streamable_http_app()

    async def __call__(self, scope, receive, send):
        app = self._mcp
        if scope["type"] == "http":
            if self.status or self.header not in scope["headers"]:
                app = Response(status_code=self.status or 401)
            elif self.old_revision and (b"mcp-method", b"server/discover") in scope["headers"]:
                error = {"code": -32600, "message": "Bad Request: Missing session ID"}
                app = JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
        await app(scope, receive, send)


class Receiver:
    """Accepts only what the Standard Webhooks reference library verifies."""

    def __init__(self):
        self.url = ""
        self.events = []
        self.ids = []
        self.statuses = deque()
        """The answers to the next valid requests."""
        self.open = threading.Event()
        self.open.set()
        self.app = Starlette(routes=[Route("/hook", self._receive, methods=["POST"])])

    async def _receive(self, request):
        if request.headers["content-type"] != "application/json":
            return Response(status_code=415)
        try:
            event = Webhook(SIGNING_SECRET).verify(await request.body(), dict(request.headers))
        except WebhookVerificationError:
            return Response(status_code=401)
        await asyncio.to_thread(self.open.wait)
        self.ids.append(request.headers["webhook-id"])
        if self.statuses:
            return Response(status_code=self.statuses.popleft(), headers={"Location": "/hook"})
        self.events.append(event)
        return Response(status_code=204)
