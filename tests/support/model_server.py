"""An OpenAI-compatible stand-in for what ingestion asks of models: vectors and a description."""

import json
import threading
import zlib
from contextlib import contextmanager

from fastapi import FastAPI
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from support.servers import loopback

DIMENSIONS = 64


class EmbeddingRequest(BaseModel):
    model: str
    input: list[str] = Field(min_length=1, max_length=2048)


class ChatRequest(BaseModel):
    model: str
    messages: list[dict] = Field(min_length=1)
    stream: bool


class Models:
    def __init__(self):
        self.url = ""
        self.embedded = []
        self.described = []
        self.statuses = []  # The next requests are answered with these errors.
        self.description = {"description": "What the model made of it.", "language": "en"}
        self.entered = threading.Event()
        self.gate = threading.Event()  # Clear it to hold requests up.
        self.gate.set()
        self.app = FastAPI()
        self.app.post("/v1/embeddings")(self._embed)
        self.app.post("/v1/chat/completions")(self._describe)

    def _refusal(self):
        self.entered.set()
        self.gate.wait(120)
        if self.statuses:
            error = {"error": {"message": "Not now.", "type": "server_error"}}
            return JSONResponse(error, self.statuses.pop(0), {"retry-after-ms": "1"})
        return None

    def _embed(self, request: EmbeddingRequest):
        if refusal := self._refusal():
            return refusal
        self.embedded += request.input
        data = [
            {"object": "embedding", "index": index, "embedding": _vector(text)}
            for index, text in enumerate(request.input)
        ]
        return {"object": "list", "model": request.model, "data": data}

    def _describe(self, request: ChatRequest):
        if refusal := self._refusal():
            return refusal
        self.described.append(request.messages[-1]["content"])
        choice = {
            "index": 0,
            "delta": {"content": json.dumps(self.description)},
            "finish_reason": "stop",
        }
        frame = {"id": "1", "object": "chat.completion.chunk", "choices": [choice]}
        frames = [f"data: {json.dumps(frame)}\n\n", "data: [DONE]\n\n"]
        return StreamingResponse(iter(frames), media_type="text/event-stream")

    @property
    def as_embedder(self):
        return {
            "CITEWELL_EMBEDDING_BACKEND": "openai",
            "CITEWELL_EMBEDDING_MODEL": "words",
            "CITEWELL_EMBEDDING_BASE_URL": self.url,
        }

    @property
    def as_chat_model(self):
        return {"CITEWELL_LLM_BASE_URL": self.url, "CITEWELL_LLM_MODEL": "describer"}


def _vector(text):
    vector = [0.01] * DIMENSIONS
    for word in text.lower().split():
        vector[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return vector


@contextmanager
def model_server():
    models = Models()
    with loopback(models.app) as url:
        models.url = f"{url}/v1"
        try:
            yield models
        finally:
            models.gate.set()
