import time

import numpy as np
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from citewell_knowledge.embedders import load_embedder
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.errors import KnowledgeError, PassingFault
from support.servers import free_port, loopback


def refusal(status, code, retry_after="0.01"):
    error = {"message": f"Because of {code}", "type": code, "code": code}
    return JSONResponse({"error": error}, status, {"Retry-After": retry_after})


class Endpoint:
    """Refuses what OpenAI refuses, and answers out of order, as it may."""

    def __init__(self):
        self.batches, self.arrivals, self.refusals = [], [], []
        self.app = FastAPI()
        self.app.post("/v1/embeddings")(self.embed)

    async def embed(self, request: Request):
        self.arrivals.append(time.monotonic())
        body = await request.json()
        if self.refusals:
            return self.refusals.pop(0)
        if request.headers["authorization"] != "Bearer key":
            return refusal(401, request.headers["authorization"])
        if body["model"] != "small":
            return refusal(404, "model_not_found")
        texts = body["input"]
        fitting = 0 < len(texts) <= 2048 and all(0 < len(text.encode()) <= 8192 for text in texts)
        if not fitting or body.keys() != {"model", "input", "encoding_format"}:
            return refusal(400, "invalid_request_error")
        self.batches.append(texts)
        data = [{"index": i, "embedding": [len(text), 1]} for i, text in enumerate(texts)]
        return {"object": "list", "model": "small", "data": data[::-1]}

    def embedder(self, model="small", key="key"):
        return load_embedder(EmbedderSpec("openai", model, f"{self.url}/v1"), key)


@pytest.fixture
def endpoint():
    served = Endpoint()
    with loopback(served.app) as served.url:
        yield served


def test_passages_go_in_batches_of_fifty_and_keep_their_order(endpoint):
    vectors = endpoint.embedder().embed_passages("a.pdf", ["x" * n for n in range(1, 121)])
    assert list(map(len, endpoint.batches)) == [50, 50, 20]
    assert endpoint.batches[0][0] == "a\nx"
    assert np.allclose(vectors[:, 0] / vectors[:, 1], range(3, 123))
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_the_longest_inputs_fit(endpoint):
    embedder = endpoint.embedder()
    assert embedder.embed_query("東" * 4000).shape == (2,)
    assert embedder.embed_passages("😀" * 200, ["😀" * 2000]).shape == (1, 2)


def test_retry_after_is_honoured(endpoint):
    endpoint.refusals = [refusal(429, "rate_limit_exceeded", retry_after="1")]
    endpoint.embedder().embed_passages("a.pdf", ["otter"])
    first, second = endpoint.arrivals
    assert second - first >= 1


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [
        (503, "server_error", PassingFault),
        (429, "rate_limit_exceeded", PassingFault),
        (429, "insufficient_quota", KnowledgeError),
    ],
)
def test_only_outages_are_passing_faults(endpoint, status, code, kind):
    endpoint.refusals = [refusal(status, code)] * 9
    with pytest.raises(KnowledgeError) as failure:
        endpoint.embedder().embed_passages("a.pdf", ["otter"])
    assert failure.type is kind


def test_mistaken_settings_are_explained_without_the_key(endpoint):
    with pytest.raises(KnowledgeError, match="model_not_found"):
        endpoint.embedder(model="huge").embed_query("otter")
    with pytest.raises(KnowledgeError, match="refused the API key") as failure:
        endpoint.embedder(key="secret").embed_query("otter")
    assert "secret" not in str(failure.value)


def test_a_stopped_server_is_a_passing_fault():
    embedder = load_embedder(EmbedderSpec("openai", "small", f"http://127.0.0.1:{free_port()}/v1"))
    with pytest.raises(PassingFault):
        embedder.embed_query("otter")
