"""What chunking, ingestion and search need from an embedding model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""Unit-length rows; a single vector has one dimension."""

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True, slots=True)
class EmbedderSpec:
    """Names a model, so that vectors can record what made them."""

    backend: Literal["onnx", "sentence-transformers", "openai"] = "onnx"
    model: str = DEFAULT_MODEL
    base_url: str | None = None


class TokenWindow(Protocol):
    """How much of a chunk's text the model reads."""

    @property
    def size(self) -> int:
        """The tokens left for a chunk's text, after special tokens and the source's name."""

    def count(self, texts: Sequence[str]) -> list[int]:
        """The tokens in each text, special tokens left out."""


class ModelWindow(TokenWindow, Protocol):
    def readable(self, text: str) -> str:
        """The part of a text that the model is given."""

    def abridged(self, passage: str) -> str:
        """The same for a passage, which can spare more than a query."""

    def label(self, source_name: str) -> str:
        """What precedes each of a source's chunks, in the room that is set aside for it."""


class Embedder(Protocol):
    @property
    def spec(self) -> EmbedderSpec: ...

    @property
    def window(self) -> ModelWindow: ...

    def embed_passages(
        self, source_name: str, texts: Sequence[str], report: Callable[[float], None] | None = None
    ) -> Vectors:
        """One row per text, each embedded with the name of the source that it belongs to."""

    def embed_query(self, query: str) -> Vectors: ...
