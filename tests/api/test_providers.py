import os

import pytest
import uvicorn
from fastapi import FastAPI
from fastapi.responses import HTMLResponse, JSONResponse

from citewell_core.errors import Unavailable
from citewell_core.providers.connection import chat_provider
from citewell_core.providers.describing import describe_text
from support.certificates import self_signed
from support.people import assert_refused, ok
from support.provider import API_KEY, MODEL, Frames, Refuse, ScriptedProvider, call
from support.provider_frames import chunk
from support.servers import loopback, running


@pytest.fixture
def model():
    """The scripted provider, also at Azure's path, beside a page that is no API."""
    scripted, site = ScriptedProvider(), FastAPI()
    site.post("/page/chat/completions")(lambda: HTMLResponse("<p>Welcome</p>"))
    site.mount("/openai", scripted.app)
    site.mount("", scripted.app)
    with loopback(site) as scripted.url:
        scripted.fields = {"baseUrl": f"{scripted.url}/v1", "model": MODEL, "apiKey": API_KEY}
        yield scripted
    assert not scripted.violations


def test_a_key_is_stored_encrypted_and_shown_as_a_mask(client, model, home):
    saved = ok(client.post("/ai/providers", json=model.fields))
    assert saved["keyMask"] == "***def"
    assert not any(API_KEY.encode() in path.read_bytes() for path in home.glob("citewell.db*"))
    assert ok(client.get("/ai/providers")) == [saved]
    assert ok(client.get("/me"))["providerConfigured"]
    for key in (saved["keyMask"], f"{API_KEY} é"):
        answer = client.put(f"/ai/providers/{saved['id']}", json={"apiKey": key})
        assert_refused(answer, 422, "apiKey")
        assert API_KEY not in answer.text


def test_a_new_address_needs_the_key_again(client, model):
    path = f"/ai/providers/{ok(client.post('/ai/providers', json=model.fields))['id']}"
    for moved in ({"baseUrl": f"{model.url}/page"}, {"type": "azure"}):
        assert_refused(client.put(path, json=moved), 422, "key again")
        assert_refused(client.post(f"{path}/test", json=moved), 422, "key again")
    ok(client.put(path, json={"baseUrl": f"{model.url}/v1/chat/completions/", "name": "Same"}))
    assert ok(client.post(f"{path}/test", json={"model": "unsaved"}))["ok"]
    assert ok(client.post(f"{path}/test"))["ok"]
    assert [request["model"] for request in model.requests] == ["unsaved", MODEL]
    assert ok(client.put(path, json={"baseUrl": model.url, "apiKey": ""}))["keyMask"] is None


def test_the_connection_test_names_the_cause_and_never_the_key(client, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)

    def result(**changes):
        return ok(client.post("/ai/providers/test", json=model.fields | changes))

    assert result()["latencyMs"] >= 0
    deployment = f"{model.url}/openai/deployments/small/chat/completions?api-version=2024-10-21"
    assert result(type="azure", baseUrl=deployment)["ok"]
    assert result(type="ollama", baseUrl=model.url)["ok"]
    assert "did not accept the API key" in result(apiKey=None)["message"]
    model.script(Refuse(404, {"error": {"message": f"No such model for {API_KEY}"}}))
    assert result()["message"].endswith("404: No such model for [redacted]")
    assert "Check its address" in result(baseUrl=model.url)["message"]
    assert "not as a chat API" in result(baseUrl=f"{model.url}/page")["message"]
    assert ok(client.get("/ai/providers")) == []


def test_the_connection_test_finds_what_the_model_can_do(client, model):
    def result(*steps):
        model.script(*steps)
        return ok(client.post("/ai/providers/test", json=model.fields))

    assert result(call("get_time"))["callsTools"]
    refusal = Refuse(400, {"error": {"message": "gemma3 does not support tools"}})
    for found in (result("It is noon."), result(refusal, "Ready.")):
        assert (found["ok"], found["callsTools"], found["contextTokens"]) == (True, False, None)
        assert "cannot search again or change anything" in found["message"]
    broken = result(Frames([chunk({"content": "It"}), {"error": {"message": "Out of memory"}}]))
    assert (broken["ok"], "Out of memory" in broken["message"]) == (False, True)
    model.tools_need_responses = True
    assert result(call("get_time"))["callsTools"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/props", {"default_generation_settings": {"n_ctx": 4096}}),
        ("/api/ps", {"models": [{"name": f"{MODEL}:latest", "context_length": 4096}]}),
        ("/v1/models", {"data": [{"id": MODEL, "max_model_len": 4096}]}),
    ],
)
def test_a_local_server_tells_its_context_and_its_models(client, path, body):
    site = FastAPI()
    site.get(path)(lambda: body)
    site.mount("", ScriptedProvider().app)
    with loopback(site) as url:
        fields = {"type": "ollama", "baseUrl": url, "apiKey": API_KEY}
        assert ok(client.post("/ai/providers/models", json=fields)) == [MODEL]
        found = ok(client.post("/ai/providers/test", json=fields | {"model": MODEL}))
    assert found["contextTokens"] == 4096


def test_tls_is_verified_unless_switched_off(client, model, tmp_path):
    certificate, key = self_signed(tmp_path)
    config = uvicorn.Config(
        model.app, ssl_certfile=certificate, ssl_keyfile=key, timeout_graceful_shutdown=1
    )
    with running(uvicorn.Server(config)) as url:
        fields = model.fields | {"baseUrl": f"{url.replace('http', 'https')}/v1"}
        assert "certificate" in ok(client.post("/ai/providers/test", json=fields))["message"]
        assert ok(client.post("/ai/providers/test", json=fields | {"verifyTls": False}))["ok"]


def test_the_system_proxy_is_used_unless_switched_off(client, model, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    refusing = FastAPI()
    refusing.router.default = JSONResponse({"error": {"message": "the proxy"}}, 403)
    with loopback(refusing) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy)
        assert "the proxy" in ok(client.post("/ai/providers/test", json=model.fields))["message"]
        assert ok(client.post("/ai/providers/test", json=model.fields | {"useProxy": False}))["ok"]


def test_the_default_comes_first_and_the_environment_last(installation, client, monkeypatch):
    monkeypatch.setenv("CITEWELL_LLM_BASE_URL", "http://127.0.0.1:11434/v1")
    monkeypatch.setenv("CITEWELL_LLM_MODEL", "local")

    def chosen(provider_id=None):
        with installation.transaction() as db:
            return chat_provider(installation, db, provider_id)

    first = ok(client.post("/ai/providers", json={"type": "qwen"}))
    second = ok(client.post("/ai/providers", json={"type": "zhipu", "isDefault": True}))
    assert [each["isDefault"] for each in ok(client.get("/ai/providers"))] == [False, True]
    assert chosen().model == "glm-4-flash"
    ok(client.put(f"/ai/providers/{second['id']}", json={"enabled": False}))
    assert chosen().model == "qwen-plus"
    with pytest.raises(Unavailable, match="disabled"):
        chosen(second["id"])
    ok(client.delete(f"/ai/providers/{first['id']}"))
    assert (chosen().model, chosen().context_tokens) == ("local", 4096)


def test_no_provider_is_said_plainly(installation):
    with installation.transaction() as db, pytest.raises(Unavailable, match="no model provider"):
        chat_provider(installation, db)
    assert describe_text(installation, "Text.", restricted=False) is None


@pytest.mark.parametrize("api", ["automatic", "responses"])
def test_restricted_text_is_described_only_where_allowed(installation, client, model, api):
    model.default = (
        '<think>{no}</think>```json\n{"description": "A lease.", "language": "EN-gb"}```'
    )
    saved = ok(
        client.post("/ai/providers", json=model.fields | {"api": api, "reasoningEffort": "XHigh"})
    )
    assert describe_text(installation, "Secret.", restricted=True) is None
    assert model.requests == []

    ok(client.put(f"/ai/providers/{saved['id']}", json={"allowRestricted": True}))
    described = describe_text(installation, "Secret.", restricted=True)
    assert (described.description, described.language) == ("A lease.", "en")
    [request] = model.requests
    assert (request.get("reasoning_effort") or request["reasoning"]["effort"]) == "high"

    model.default = "I would rather not."
    with pytest.raises(Unavailable, match="form"):
        describe_text(installation, "Text.", restricted=False)
