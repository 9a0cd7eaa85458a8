"""A scripted model provider that refuses what real ones refuse.

    provider.script(call("knowledge_search", query="warranty"), "Two years [1].")

Each request takes the next step of the script: a text, `call(...)`, `Say(...)`, `Refuse(...)`,
`Frames(...)`, or a function from the request's body to one of these. With no step left,
`provider.default` answers. It serves chat completions and Responses, streamed.
"""

import asyncio
import itertools
import json
import threading
from collections import deque
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from support import provider_frames, provider_rules

MODEL = "scripted"
API_KEY = "sk-scripted-0123456789abcdef"


@dataclass
class Say:
    text: str | list[str] = ""
    """A list gives the chunks; a string is sent word by word."""
    calls: list[tuple[str, object]] = field(default_factory=list)
    """Names with their arguments. A string is sent as it is, JSON or not."""
    finish: str | None = None
    reasoning: str = ""
    reasoning_field: str = "reasoning_content"
    gemini: bool = False
    """No index, a signature on each call, and "stop" as the finish reason."""
    hold: threading.Event | None = None
    """The stream stalls after the text until this is set."""
    pause: float = 0


@dataclass
class Refuse:
    status: int
    body: object


@dataclass
class Frames:
    """Chat completion frames, sent exactly as given."""

    frames: list


def call(tool, /, **arguments):
    return Say(calls=[(tool, arguments)])


class ScriptedProvider:
    def __init__(self):
        self.url = ""
        self.default = "OK."
        self.requests = []
        """The body of each request, with its `path`."""
        self.violations = []
        self.tools_need_responses = False
        """As models that refuse tools with reasoning on chat completions."""
        self._steps = deque()
        self._ids = itertools.count(1)
        self._echoes = {}
        paths = ("/v1/chat/completions", "/v1/responses")
        routes = [Route(path, self._answer, methods=["POST"]) for path in paths]
        models = JSONResponse({"object": "list", "data": [{"id": MODEL, "object": "model"}]})
        self.app = Starlette(routes=[*routes, Route("/v1/models", lambda _: models)])

    @property
    def environment(self):
        """What a server process needs to use this provider."""
        return {
            "CITEWELL_LLM_BASE_URL": self.url,
            "CITEWELL_LLM_MODEL": MODEL,
            "CITEWELL_LLM_API_KEY": API_KEY,
        }

    def script(self, *steps):
        self._steps.extend(steps)

    def offered(self, at=-1):
        tools = self.requests[at].get("tools", [])
        return [tool.get("function", tool)["name"] for tool in tools]

    def results(self, at=-1):
        """The tool results in a request."""
        body = self.requests[at]
        return [
            item.get("output", item.get("content"))
            for item in body.get("messages") or body["input"]
            if item.get("role") == "tool" or item.get("type") == "function_call_output"
        ]

    def sent(self, at=-1):
        """A request's instructions and messages, as one text."""
        body = {name: value for name, value in self.requests[at].items() if name != "tools"}
        return json.dumps(body, ensure_ascii=False)

    async def _answer(self, request):
        body, is_chat = await request.json(), request.url.path.endswith("completions")
        self.requests.append({"path": request.url.path, **body})
        if request.headers.get("authorization") != f"Bearer {API_KEY}":
            return error(401, "Incorrect API key provided.")
        if not request.headers.get("content-type", "").startswith("application/json"):
            return error(415, "The body must be JSON.")
        if is_chat and self.tools_need_responses and body.get("tools"):
            return error(400, provider_rules.TOOLS_WITH_REASONING)
        check = provider_rules.check_chat if is_chat else provider_rules.check_responses
        try:
            check(body, self._echoes)
        except provider_rules.Violation as violation:
            self.violations.append(str(violation))
            return error(400, str(violation))
        step = self._steps.popleft() if self._steps else self.default
        step = step(body) if callable(step) else step
        if isinstance(step, Refuse):
            return JSONResponse(step.body, step.status)
        return StreamingResponse(self._stream(step, body, is_chat), media_type="text/event-stream")

    async def _stream(self, step, body, is_chat):
        say = Say(step) if isinstance(step, str) else step
        if isinstance(say, Frames):
            frames = say.frames
        else:
            build = provider_frames.chat if is_chat else provider_frames.responses
            frames = build(say, body, self._ids, self._echoes)
        for frame in frames:
            if frame is provider_frames.AFTER_TEXT:
                while say.hold and not say.hold.is_set():
                    await asyncio.sleep(0.01)
                continue
            yield f"data: {json.dumps(frame)}\n\n"
            await asyncio.sleep(getattr(say, "pause", 0))
        if is_chat:
            yield "data: [DONE]\n\n"


def error(status, message):
    return JSONResponse({"error": {"message": message, "type": "invalid_request_error"}}, status)
