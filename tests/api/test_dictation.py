import pytest
from starlette.responses import HTMLResponse

from citewell_core.providers.dictation import MAX_AUDIO_BYTES
from support.special_providers import API_KEY, error

WAV = b"RIFF" + bytes(100)


@pytest.fixture
def dictate(client):
    def post(audio=WAV, name="speech.WAV", kind="application/octet-stream", **fields):
        return client.post(
            "/assistant/transcribe", files={"file": (name, audio, kind)}, data=fields
        )

    return post


def test_the_prompt_has_terms_agents_and_the_end_of_the_text(special_provider, dictate, make_agent):
    make_agent("Harbourmaster")
    answer = dictate(projectId="default", text="Beginning " + "x " * 500 + "Wie spät")
    assert answer.json() == {"text": "when is high tide?"}
    prompt = special_provider.requests[0]["prompt"]
    assert "Citewell" in prompt and "Harbourmaster" in prompt
    assert prompt.endswith("Wie spät") and "Beginning" not in prompt
    assert dictate(projectId="unknown").status_code == 404


def test_bad_recordings_get_a_clear_refusal(special_provider, dictate):
    for answer, status, words in [
        (dictate(b""), 422, "empty"),
        (dictate(name="notes.txt"), 422, "known format"),
        (dictate(b"not sound"), 422, "could not be transcribed"),
        (dictate(WAV.ljust(MAX_AUDIO_BYTES + 1)), 413, "25 MB"),
    ]:
        assert (answer.status_code, words in answer.text) == (status, True), answer.text
    assert dictate(WAV.ljust(MAX_AUDIO_BYTES)).status_code == 200
    far_over = dictate(WAV.ljust(MAX_AUDIO_BYTES * 2))
    assert far_over.status_code == 413 and "25 MB" in far_over.text, far_over.text


def test_a_provider_failure_is_explained_without_its_key(special_provider, dictate):
    special_provider.answer = error(500, f"No capacity for {API_KEY}")
    answer = dictate()
    assert answer.status_code == 503 and "No capacity" in answer.text and API_KEY not in answer.text
    special_provider.answer = HTMLResponse("<h1>Sign in to the proxy</h1>")
    assert "no transcript" in dictate().json()["detail"]


def test_the_chat_key_goes_only_to_the_chat_provider(
    provider, special_provider, monkeypatch, dictate
):
    monkeypatch.setenv("CITEWELL_LLM_API_KEY", API_KEY)
    monkeypatch.delenv("CITEWELL_TRANSCRIPTION_API_KEY")
    assert "did not accept the API key" in dictate().json()["detail"]


def test_it_is_off_until_a_model_is_named(client, dictate):
    assert client.get("/assistant/dictation").json() == {"available": False}
    assert "CITEWELL_TRANSCRIPTION_MODEL" in dictate().json()["detail"]
