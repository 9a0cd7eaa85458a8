"""Turns from a real model server. It judges the protocol, and not the answer."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from citewell_knowledge.answers.markers import without_markers
from support.needs import need
from support.servers import answers, free_port
from support.waiting import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TURNS = (
    "Hello!",
    "How long is the kettle's warranty? Answer in one sentence.",
    "And is it longer than one year? Answer yes or no.",
    "When does the gym open? Answer in one sentence.",
)


@pytest.fixture
def real_model(tmp_path, monkeypatch):
    need(find_spec("transformers") and find_spec("accelerate"), "the `models` extra and accelerate")
    port, log = free_port(), tmp_path / "model.log"
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device=cpu"]
    options = ["--host=127.0.0.1", f"--port={port}", "--dtype=float32", "--default-seed=1"]

    def is_up():
        assert server.poll() is None, log.read_text()
        return answers(f"http://127.0.0.1:{port}/health")

    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *options], stdout=output, stderr=output, process_group=0
        )
    try:
        wait_for(is_up, 240)
        monkeypatch.setenv("CITEWELL_LLM_BASE_URL", f"http://127.0.0.1:{port}/v1")
        monkeypatch.setenv("CITEWELL_LLM_MODEL", MODEL)
        monkeypatch.setenv("CITEWELL_LLM_CONTEXT_TOKENS", "4096")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # The model runs in a child of the server.
        server.wait()


@pytest.mark.timeout(900)
async def test_turns_stream_from_a_real_server(
    real_model, chat_of, admin_id, upload, ingest_pending, client
):
    upload("kettle.md", "# Warranty\n\nThe kettle's warranty lasts two years.")
    ingest_pending()
    chat = await chat_of(admin_id)
    for text in TURNS:
        await chat.emit("user.message", {"text": text})
        events = await chat.until("loading.end", seconds=300)

        assert (events.of("error"), events.last["outcome"]) == ([], "completed")
        *parts, final = events.of("response.stream.text")
        streamed = "".join(part["text"] for part in parts)
        assert without_markers(final["text"]).startswith(without_markers(streamed).rstrip())
        assert {each["name"] for each in final["citations"]} <= {"kettle.md"}
        stored = (await chat_of(admin_id)).history["messages"][-1]
        assert (stored["text"], stored["unsupported"]) == (final["text"], final["unsupported"])
        assert stored["outputTokens"] > 0

    fields = {"baseUrl": real_model, "model": MODEL}
    assert client.post("/ai/providers/test", json=fields, timeout=300).json()["ok"]
