"""Embedding models. Each back end's libraries are imported only when it is chosen."""

from citewell_knowledge.embedders.base import Embedder, EmbedderSpec, TokenWindow


def load_embedder(spec: EmbedderSpec, api_key: str | None = None) -> Embedder:
    """Load a model, downloading it first if this machine has never used it."""
    if spec.backend == "onnx":
        from citewell_knowledge.embedders.onnx import OnnxEmbedder

        return OnnxEmbedder(spec)
    if spec.backend == "sentence-transformers":
        from citewell_knowledge.embedders.pytorch import SentenceTransformersEmbedder

        return SentenceTransformersEmbedder(spec)
    from citewell_knowledge.embedders.endpoint import EndpointEmbedder

    return EndpointEmbedder(spec, api_key)


def load_window(spec: EmbedderSpec) -> TokenWindow:
    """The model's window alone, for chunking without loading the weights."""
    from citewell_knowledge.embedders.windows import ByteWindow, TokenizerWindow

    return ByteWindow() if spec.backend == "openai" else TokenizerWindow(spec.model)
