import numpy as np

from citewell_knowledge.document import Chunk
from citewell_knowledge.index.types import IndexedBuild, Scope


def make_build(build_id, texts, embedder=None, *, name="notes.txt", language="en", **labels):
    """`texts` may hold chunks. Without an embedder, the vectors are random but repeatable."""
    chunks = [text if isinstance(text, Chunk) else Chunk(text) for text in texts]
    if embedder:
        vectors = embedder.embed_passages(name, [chunk.text for chunk in chunks])
    else:
        vectors = random_vectors(build_id, len(chunks))
    details = {"project_ref": "default", "title": "", "description": "", **labels}
    return IndexedBuild(
        id=build_id,
        source_ref=f"source-{build_id}",
        name=name,
        language=language,
        origin={"filename": name},
        chunks=chunks,
        vectors=vectors,
        **details,
    )


def random_vectors(seed, count):
    vectors = np.random.default_rng(list(seed.encode())).normal(size=(count, 384))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def scope_of(*builds, floor=0.0):
    floors = {build.id: floor for build in builds}
    return Scope("default", floors, frozenset(build.language for build in builds))
