"""Any sentence-transformers model, on a GPU where there is one. Needs the `models` extra."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.embedders.batches import gather, model_inputs, unit_length
from citewell_knowledge.embedders.windows import TokenizerWindow
from citewell_knowledge.errors import KnowledgeError, PassingFault, how_to_install

BATCH_SIZE = 128


class SentenceTransformersEmbedder:
    def __init__(self, spec: EmbedderSpec) -> None:
        self.spec = spec
        self.window = TokenizerWindow(spec.model)
        self._model = load_model("SentenceTransformer", spec.model)
        self._lock = threading.Lock()  # Its tokenizer cannot be shared between threads.

    def embed_passages(
        self, source_name: str, texts: Sequence[str], report: Callable[[float], None] | None = None
    ) -> Vectors:
        batches = model_inputs(self.window, source_name, texts, BATCH_SIZE)
        return gather(map(self._embed_batch, batches), len(texts), report)

    def embed_query(self, query: str) -> Vectors:
        text = self.window.readable(query)
        with self._lock:
            return unit_length(self._model.encode_query(text, show_progress_bar=False))

    def _embed_batch(self, texts: list[str]) -> Vectors:
        with self._lock:
            vectors: Vectors = self._model.encode_document(texts, show_progress_bar=False)
        return vectors


def load_model(class_name: str, model: str) -> Any:
    """Load one of the library's model classes, asking the hub only for what is not here yet."""
    try:
        import sentence_transformers
    except ImportError as error:
        raise KnowledgeError(
            f"The model {model} needs sentence-transformers. {how_to_install('models')}"
        ) from error
    model_class = getattr(sentence_transformers, class_name)
    try:
        return model_class(model, local_files_only=True)
    except (OSError, ValueError):
        try:
            return model_class(model)
        except OSError as error:
            raise PassingFault(f"The model {model} could not be loaded: {error}") from error
