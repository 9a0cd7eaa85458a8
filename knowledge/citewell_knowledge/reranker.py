"""Cross-encoders, which read the query beside each of the best hits."""

import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from citewell_knowledge.analysis import likely_language
from citewell_knowledge.cores import usable_cores
from citewell_knowledge.runtime import open_session

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_QUERY_TOKENS = 64
_PAIR_TOKENS = 320
_SEARCHES_PER_CORE = 2
_GRAPH_VERSION = 1  # Raise it whenever `bert_graph` would write another graph.


class Reranker(Protocol):
    def logits(self, query: str, texts: Sequence[str]) -> list[float] | None:
        """How well each text answers the query. None if it is busy, or cannot read them."""


def load_reranker(model: str = DEFAULT_RERANKER) -> Reranker:
    """Any other than the default is a sentence-transformers model, and needs the `models` extra."""
    return _OnnxReranker() if model == DEFAULT_RERANKER else _CrossEncoder(model)


class _OnnxReranker:
    def __init__(self) -> None:
        from tokenizers import Tokenizer

        from citewell_knowledge.embedders.model_files import model_file

        self._tokenizer = Tokenizer.from_file(str(model_file(DEFAULT_RERANKER, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._session = open_session(_graph(model_file(DEFAULT_RERANKER, "model.safetensors")))
        self._streams = ThreadPoolExecutor(usable_cores(), "rerank")
        self._places = threading.Semaphore(_SEARCHES_PER_CORE * usable_cores())

    def logits(self, query: str, texts: Sequence[str]) -> list[float] | None:
        if {likely_language(query), likely_language(texts[0])} != {"en"}:
            return None
        if not self._places.acquire(blocking=False):  # The fused order is better than a queue.
            return None
        try:
            return list(self._streams.map(lambda text: self._logit(query, text), texts))
        finally:
            self._places.release()

    def _logit(self, query: str, text: str) -> float:
        asked = self._tokenizer.encode(query, add_special_tokens=False)
        asked.truncate(_QUERY_TOKENS, direction="left")  # A long message ends in its question.
        passage = self._tokenizer.encode(text, add_special_tokens=False)
        passage.truncate(_PAIR_TOKENS - len(asked))
        pair = self._tokenizer.post_process(asked, passage)
        inputs = {"ids": [pair.ids], "segments": [pair.type_ids]}
        [logit] = self._session.run(None, {k: np.array(v, np.int64) for k, v in inputs.items()})
        return float(logit.item())


def _graph(weights: Path) -> Path | bytes:
    """Built once, and kept beside the weights unless that folder is read-only."""
    kept = weights.with_name(f"citewell-int8-{_GRAPH_VERSION}.onnx")
    if kept.exists():
        return kept
    from citewell_knowledge.bert_graph import classifier_graph
    from citewell_knowledge.embedders.model_files import model_config

    graph = classifier_graph(weights, model_config(DEFAULT_RERANKER, "config.json"))
    try:
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            written = Path(folder, kept.name)
            written.write_bytes(graph)
            return written.replace(kept)
    except OSError:
        return graph


class _CrossEncoder:
    def __init__(self, model: str) -> None:
        from citewell_knowledge.embedders.pytorch import load_model

        self._model = load_model("CrossEncoder", model)
        self._lock = threading.Lock()  # Its tokenizer cannot be shared between threads.

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        with self._lock:
            logits = self._model.predict(
                [(query, text) for text in texts],
                batch_size=4,  # Larger batches are mostly padding.
                activation_fn=lambda logits: logits,
                show_progress_bar=False,
            )
        return list(logits.tolist())
