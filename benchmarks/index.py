"""Times the embedded index, beside LanceDB's indexed hybrid search if that is installed.

    python benchmarks/index.py QA_SET [--chunks 100000]

QA_SET holds docs/ and questions.jsonl, from which seeding.py makes the chunks. Query embedding is
left out on both sides. Each result is a line of JSON.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from seeding import CHUNKS_PER_SOURCE, Corpus, fill_index

from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.embedders.onnx import OnnxEmbedder
from citewell_knowledge.index.embedded import EmbeddedIndex
from citewell_knowledge.index.types import IndexedBuild, Scope
from citewell_knowledge.search import search

SMALL_ADDS = 50


class PreparedQueries(OnnxEmbedder):
    def __init__(self, questions: Sequence[str]) -> None:
        super().__init__(EmbedderSpec())
        self.vectors = {text: OnnxEmbedder.embed_query(self, text) for text in questions}

    def embed_query(self, query: str) -> Vectors:
        return self.vectors[query]


def report(part: str, action: Callable, arguments: Sequence, warm_up: bool = True) -> None:
    for argument in arguments if warm_up else ():
        action(argument)
    times, used = [], time.process_time()
    for argument in arguments:
        started = time.perf_counter()
        action(argument)
        times.append((time.perf_counter() - started) * 1000)
    result = {
        "part": part,
        "median_ms": round(statistics.median(times), 2),
        "p95_ms": round(sorted(times)[len(times) * 95 // 100], 2),
        "cpu_ms": round((time.process_time() - used) * 1000 / len(times), 2),
    }
    print(json.dumps(result), flush=True)


def time_citewell(
    folder: Path, corpus: Corpus, builds: Sequence[IndexedBuild], embedder: PreparedQueries
) -> None:
    index = EmbeddedIndex(folder, embedder.spec)
    fill_index(folder, corpus, builds)
    # The last ones go in singly, so that the index has its usual trail of small segments.
    small = [corpus.build(2) for _ in range(SMALL_ADDS)]
    report("adding a source of two chunks", index.add, small, warm_up=False)
    ids = [build.id for build in (*builds, *small)]

    def time_scope(part: str, build_ids: Sequence[str]) -> None:
        scope = Scope("default", dict.fromkeys(build_ids, 0.0), frozenset({"en"}))
        report(part, lambda text: search(index, embedder, text, scope, 5), corpus.questions)

    time_scope("Citewell", ids)
    time_scope("Citewell, half of the sources", ids[::2])
    time_scope("Citewell, a tenth of the sources", ids[::10])
    time_scope("Citewell, one source", ids[:1])


def time_lancedb(folder: Path, builds: Sequence[IndexedBuild], embedder: PreparedQueries) -> None:
    import lancedb
    import numpy as np
    import pyarrow
    from lancedb.index import FTS, IvfPq

    vectors = np.concatenate([build.vectors for build in builds])
    columns = {
        "text": [chunk.text for build in builds for chunk in build.chunks],
        "vector": pyarrow.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]),
    }
    table = lancedb.connect(folder).create_table("chunks", pyarrow.table(columns))
    table.create_index("text", config=FTS())
    table.create_index("vector", config=IvfPq(distance_type="cosine"))

    def ask(question: str) -> object:
        query = table.search(query_type="hybrid").vector(embedder.embed_query(question))
        return query.text(question.replace('"', " ")).limit(5).to_list()

    report("LanceDB", ask, list(embedder.vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("qa_set", type=Path)
    parser.add_argument("--chunks", type=int, default=100_000)
    arguments = parser.parse_args()
    corpus = Corpus(arguments.qa_set)
    embedder = PreparedQueries(corpus.questions)
    builds = [corpus.build() for _ in range(arguments.chunks // CHUNKS_PER_SOURCE)]
    with tempfile.TemporaryDirectory() as folder:
        time_citewell(Path(folder, "citewell"), corpus, builds, embedder)
        if find_spec("lancedb"):
            time_lancedb(Path(folder, "lancedb"), builds, embedder)


if __name__ == "__main__":
    main()
