"""Embeds a source's chunks, without repeating work."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import Embedder, Vectors


def embed_chunks(
    embedder: Embedder,
    source_name: str,
    chunks: Sequence[Chunk],
    known: Mapping[str, Vectors],
    report: Callable[[float], None] | None = None,
) -> Vectors:
    """One row per chunk. Only texts that `known` lacks go to the model, and each of them once."""
    vectors = dict(known)
    if new := {chunk.text: chunk.text_to_embed for chunk in chunks if chunk.text not in known}:
        made = embedder.embed_passages(source_name, [*new.values()], report)
        vectors.update(zip(new, made, strict=True))
    return np.stack([vectors[chunk.text] for chunk in chunks])
