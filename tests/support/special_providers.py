"""Transcription and Responses web search on loopback, refusing what the real service refuses."""

import asyncio
import threading

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from support.provider import error

API_KEY = "sk-special-0123456789abcdef"
SOURCE = {"url": "https://tides.example/today", "title": "Tide tables"}

_SIGNATURES = {"wav": b"RIFF", "webm": b"\x1a\x45\xdf\xa3", "ogg": b"OggS"}
_AUDIO_FIELDS = {"file", "model", "prompt", "response_format", "languages", "keywords"}
_RESPONSE_FIELDS = {"model", "input", "instructions", "tools", "tool_choice", "store"}


class SpecialProvider:
    def __init__(self):
        self.requests = []
        self.answer = None
        """A response to give in place of the usual one."""
        self.stalls = threading.Event()
        self.app = Starlette(
            routes=[
                Route("/v1/audio/transcriptions", self._transcribe, methods=["POST"]),
                Route("/v1/responses", self._respond, methods=["POST"]),
            ]
        )

    async def _transcribe(self, request):
        async with request.form() as form:
            audio, extension = await form["file"].read(), form["file"].filename.rpartition(".")[2]
            self.requests.append({**form, "file": audio})
            if refusal := _check(request, form, _AUDIO_FIELDS, "gpt-transcribe"):
                return refusal
            if form["response_format"] != "json":
                return error(400, "This response_format is not compatible with the model.")
        if len(audio) > 25 * 1024 * 1024:
            return error(413, "Maximum content size limit exceeded.")
        if not audio.startswith(_SIGNATURES.get(extension, b"unknown")):
            return error(400, "Audio file might be corrupted or unsupported")
        return self.answer or JSONResponse({"text": " when is high tide? "})

    async def _respond(self, request):
        self.requests.append(body := await request.json())
        if refusal := _check(request, body, _RESPONSE_FIELDS, "searcher"):
            return refusal
        if [tool["type"] for tool in body["tools"]] != ["web_search"]:
            return error(400, "Invalid value for tools[0].type.")
        while self.stalls.is_set() and not await request.is_disconnected():
            await asyncio.sleep(0.02)
        return self.answer or report("High tide is at noon.")


def report(text, **fields):
    cited = {"type": "url_citation", "start_index": 0, "end_index": len(text), **SOURCE}
    part = {"type": "output_text", "text": text, "annotations": [cited, cited]}
    output = [
        {"type": "web_search_call", "id": "ws_1", "status": "completed"},
        {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]},
    ]
    body = {"id": "resp_1", "object": "response", "status": "completed", "output": output}
    return JSONResponse(body | fields)


def _check(request, fields, known, model):
    if request.headers.get("authorization") != f"Bearer {API_KEY}":
        return error(401, "Incorrect API key provided.")
    if unknown := set(fields) - known:
        return error(400, f"Unknown parameter: {min(unknown)}.")
    return None if fields["model"] == model else error(404, "The model does not exist.")
