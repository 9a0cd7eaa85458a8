import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_knowledge.embedders import load_embedder
from citewell_knowledge.embedders.base import DEFAULT_MODEL, EmbedderSpec
from citewell_knowledge.embedders.model_files import model_file
from citewell_knowledge.errors import KnowledgeError
from support.needs import need
from support.servers import loopback

TEXTS = [
    "The pump must be drained before the first frost.",
    "Quarterly revenue rose by 12% on strong demand for cloud services.",
    "Item | 2022 | 2021\nInventories | 4,366 | 4,034\nPrepaid expenses | 741 | 937",
    "Mitochondria produce most of the cell's supply of adenosine triphosphate. " * 12,
]


def test_a_vector_does_not_depend_on_its_neighbours(embedder):
    fractions = []
    together = embedder.embed_passages("a.pdf", TEXTS, fractions.append)
    alone = np.concatenate([embedder.embed_passages("a.pdf", [text]) for text in TEXTS])
    assert np.array_equal(together, alone)
    assert np.allclose(np.linalg.norm(together, axis=1), 1)
    assert fractions == [0.25, 0.5, 0.75, 1]


def test_the_end_of_a_full_chunk_is_read_even_under_a_long_name(embedder):
    filler, name = "word " * (embedder.window.size - 1), "a very long name " * 30
    assert embedder.window.count([filler + "otter"]) == [embedder.window.size]
    otter, heron = embedder.embed_passages(name, [filler + "otter", filler + "tiger"])
    assert not np.allclose(otter, heron)


@given(st.text("ab 19.,|-éßжы東مدβ€\n", max_size=80))
def test_the_model_is_never_given_more_than_was_counted(embedder, text):
    window = embedder.window
    assert len(window.token_ids(window.readable(text))) - 2 <= window.count([text])[0]


def test_an_english_model_is_given_only_what_it_can_use(embedder):
    assert embedder.window.readable("Cash | 1,577 | (1,373)\nTNF-α in 2018, Москва") == (
        "Cash TNF α in 2018"
    )
    passage = "The 12 doses of vitamin A cost 350 and were not given in phase 3, 2018."
    assert (
        embedder.window.abridged(passage) == "doses of vitamin A cost and not given in phase 3 2018"
    )


def test_the_int8_model_agrees_with_sentence_transformers(embedder):
    need(find_spec("sentence_transformers"), "the models extra")
    spec = EmbedderSpec("sentence-transformers", "sentence-transformers/all-MiniLM-L6-v2")
    original = load_embedder(spec)
    assert original.window.size == embedder.window.size
    ours, theirs = (model.embed_passages("a.pdf", TEXTS) for model in (embedder, original))
    assert (ours * theirs).sum(axis=1).min() > 0.98
    assert embedder.embed_query(TEXTS[0]) @ original.embed_query(TEXTS[0]) > 0.98


def test_a_model_may_be_a_folder(embedder, tmp_path):
    spec = EmbedderSpec(model=str(tmp_path))
    shutil.copy(model_file(DEFAULT_MODEL, "tokenizer.json"), tmp_path)
    with pytest.raises(KnowledgeError, match=r"has no file onnx/model_quantized\.onnx"):
        load_embedder(spec)
    shutil.copy(model_file(DEFAULT_MODEL, "onnx/model_quantized.onnx"), tmp_path / "model.onnx")
    assert np.array_equal(load_embedder(spec).embed_query("otter"), embedder.embed_query("otter"))
    with pytest.raises(KnowledgeError, match="neither a folder nor"):
        load_embedder(EmbedderSpec(model=str(tmp_path / "mistyped")))


def test_a_downloaded_model_loads_without_a_request_or_pytorch(embedder):
    requests = []

    async def hub(scope, receive, send):
        requests.append(scope.get("path"))
        raise NotImplementedError

    script = (
        "import sys; from citewell_knowledge.embedders import EmbedderSpec, load_embedder;"
        "load_embedder(EmbedderSpec()).embed_query('otter'); assert 'torch' not in sys.modules"
    )
    with loopback(hub) as url:
        subprocess.run(
            [sys.executable, "-c", script], env={**os.environ, "HF_ENDPOINT": url}, check=True
        )
    assert not any(requests)


def test_a_download_tells_the_hub_nothing_about_this_machine(tmp_path):
    requests = []

    async def hub(scope, receive, send):
        requests.append((scope["path"], dict(scope["headers"])[b"user-agent"]))
        missing = [(b"x-error-code", b"EntryNotFound")]
        await send({"type": "http.response.start", "status": 404, "headers": missing})
        await send({"type": "http.response.body"})

    script = "from citewell_knowledge.embedders.model_files import *; model_config('a/b', 'c.json')"
    own = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    with loopback(hub) as url:
        hub_settings = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path)}
        subprocess.run([sys.executable, "-c", script], env=own | hub_settings, check=True)
    [(path, user_agent)] = requests
    assert path == "/a/b/resolve/main/c.json"
    assert b"torch" not in user_agent and b"agent/" not in user_agent
