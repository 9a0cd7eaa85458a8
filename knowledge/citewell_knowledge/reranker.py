"""An optional cross-encoder that reads the query beside each of the best hits."""

import math
import threading
from collections.abc import Sequence

from citewell_knowledge.embedders.pytorch import load_model
from citewell_knowledge.search import Reranker


def load_reranker(model: str) -> Reranker:
    """Any sentence-transformers cross-encoder, by name or folder. Needs the `models` extra."""
    return _CrossEncoder(model)


class _CrossEncoder:
    def __init__(self, model: str) -> None:
        self._model = load_model("CrossEncoder", model)
        self._lock = threading.Lock()  # Its tokenizer cannot be shared between threads.

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        with self._lock:
            logits = self._model.predict(
                [(query, text) for text in texts],
                batch_size=4,  # Larger batches are mostly padding.
                activation_fn=lambda logits: logits,
                show_progress_bar=False,
            )
        # A gentler curve than the model's own, which flattens all but the best hits to zero.
        return [(1 + math.tanh(logit / 8)) / 2 for logit in logits.tolist()]
