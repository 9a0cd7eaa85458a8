"""The default embedder: an int8 model on ONNX Runtime."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from citewell_knowledge.cores import usable_cores
from citewell_knowledge.embedders.base import DEFAULT_MODEL, EmbedderSpec, Vectors
from citewell_knowledge.embedders.batches import gather, model_inputs, unit_length
from citewell_knowledge.embedders.model_files import model_config, model_file
from citewell_knowledge.embedders.windows import TokenizerWindow
from citewell_knowledge.runtime import open_session

MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class OnnxEmbedder:
    """Runs one text at a time on each core.

    That beats batching: nothing is padded and no thread waits for another. And since an int8 model
    scales its activations per call, only this keeps a vector independent of its neighbours.
    """

    def __init__(self, spec: EmbedderSpec) -> None:
        self.spec = spec
        self.window = TokenizerWindow(spec.model)
        self._session = open_session(model_file(spec.model, *MODEL_FILES))
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._pools_first_token = spec.model != DEFAULT_MODEL and bool(
            model_config(spec.model, "1_Pooling/config.json").get("pooling_mode_cls_token")
        )

    def embed_passages(
        self, source_name: str, texts: Sequence[str], report: Callable[[float], None] | None = None
    ) -> Vectors:
        batches = model_inputs(self.window, source_name, texts, 1)
        streams = ThreadPoolExecutor(usable_cores(), "embed")
        try:
            vectors = streams.map(lambda batch: self._embed(batch[0])[None], batches)
            return gather(vectors, len(texts), report)
        finally:
            streams.shutdown(cancel_futures=True)  # `report` may raise to stop the work.

    def embed_query(self, query: str) -> Vectors:
        return unit_length(self._embed(self.window.readable(query)))

    def _embed(self, text: str) -> Vectors:
        ids = np.array([self.window.token_ids(text)], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        [[tokens]] = self._session.run([self._output], {name: known[name] for name in self._inputs})
        vector: Vectors = tokens[0] if self._pools_first_token else tokens.mean(axis=0)
        return vector
