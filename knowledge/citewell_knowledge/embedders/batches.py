"""The part of embedding a source that every back end shares."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from citewell_knowledge.embedders.base import ModelWindow, Vectors


def model_inputs(
    window: ModelWindow, source_name: str, texts: Sequence[str], batch_size: int
) -> Iterator[list[str]]:
    label = window.label(source_name)
    for start in range(0, len(texts), batch_size):
        batch = texts[start : start + batch_size]
        yield [f"{label}\n{window.abridged(text)}".strip() for text in batch]


def gather(
    batches: Iterable[Vectors], total: int, report: Callable[[float], None] | None
) -> Vectors:
    """Join the batches' vectors at unit length, reporting the fraction done after each."""
    vectors: Vectors = np.empty((0, 0), np.float32)
    done = 0
    for batch in batches:
        if not done:
            vectors = np.empty((total, batch.shape[1]), np.float32)
        vectors[done : done + len(batch)] = unit_length(batch)
        done += len(batch)
        if report:
            report(done / total)
    return vectors


def unit_length(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
