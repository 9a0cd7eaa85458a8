"""Times the embedded index at two sizes, beside LanceDB's indexed hybrid search if it is installed.

    python benchmarks/index.py QA_SET [--chunks 100000 1000000]

QA_SET holds docs/ and questions.jsonl. Its chunks are repeated to reach each size, a hundred to a
source, under random vectors. Query embedding is left out on both sides.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.embedders.batches import unit_length
from citewell_knowledge.embedders.onnx import OnnxEmbedder
from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.index.embedded import EmbeddedIndex
from citewell_knowledge.index.types import IndexedBuild, Scope
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions
from citewell_knowledge.search import search

CHUNKS_PER_BUILD = 100
DIMENSIONS = 384
QUESTIONS = 200


class PreparedQueries(OnnxEmbedder):
    def __init__(self, questions: Sequence[str]) -> None:
        super().__init__(EmbedderSpec())
        self.vectors = {text: OnnxEmbedder.embed_query(self, text) for text in questions}

    def embed_query(self, query: str) -> Vectors:
        return self.vectors[query]


def read_chunks(folder: Path, embedder: OnnxEmbedder) -> Iterator[Chunk]:
    for path in sorted(folder.iterdir()):
        with suppress(UnreadableDocument):
            document = parse(path, path.name, ParseOptions(ocr=False))
            yield from chunk_document(document, embedder.window)


def builds(chunks: Sequence[Chunk], total: int) -> Iterator[IndexedBuild]:
    supply, random = cycle(chunks), np.random.default_rng(0)
    for number in range(total // CHUNKS_PER_BUILD):
        vectors = unit_length(random.standard_normal((CHUNKS_PER_BUILD, DIMENSIONS), np.float32))
        batch, name = list(islice(supply, CHUNKS_PER_BUILD)), f"source-{number}"
        yield IndexedBuild(name, "default", name, name, "", "", "en", {}, batch, vectors)


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    action(*arguments)
    return round((time.perf_counter() - start) * 1000, 2)


def latencies(ask: Callable[[str], object], questions: Sequence[str]) -> dict[str, float]:
    for question in questions:
        ask(question)
    times = sorted(milliseconds(ask, question) for question in questions)
    return {"median_ms": statistics.median_low(times), "p95_ms": times[len(times) * 95 // 100]}


def time_citewell(
    folder: Path, chunks: Sequence[Chunk], total: int, embedder: PreparedQueries
) -> dict[str, object]:
    questions, writer = list(embedder.vectors), EmbeddedIndex(folder, embedder.spec)
    adds = [milliseconds(writer.add, build) for build in builds(chunks, total)]
    ids = sorted(writer.build_ids())
    reader = EmbeddedIndex(folder, embedder.spec)

    def asking(build_ids: Sequence[str]) -> Callable[[str], object]:
        scope = Scope("default", dict.fromkeys(build_ids, 0.0), frozenset({"en"}))
        return lambda question: search(reader, embedder, question, scope, 5)

    return {
        "first_search_after_restart_ms": milliseconds(asking(ids), questions[0]),
        "all_sources": latencies(asking(ids), questions),
        "a_tenth_of_the_sources": latencies(asking(ids[::10]), questions),
        "add_100_chunks_mean_ms": round(statistics.fmean(adds), 1),
        "add_100_chunks_worst_ms": max(adds),
        "one_more_add_ms": milliseconds(writer.add, next(builds(chunks, total))),
        "first_search_after_it_ms": milliseconds(asking(ids), questions[0]),
        "disk_mb": sum(path.stat().st_size for path in folder.rglob("*")) // 2**20,
    }


def time_lancedb(
    folder: Path, chunks: Sequence[Chunk], total: int, embedder: PreparedQueries
) -> dict[str, float]:
    import lancedb
    from lancedb.index import FTS, IvfPq

    rows = [
        {"text": chunk.text, "vector": vector}
        for build in builds(chunks, total)
        for chunk, vector in zip(build.chunks, build.vectors, strict=True)
    ]
    table = lancedb.connect(folder).create_table("chunks", rows)
    table.create_index("text", config=FTS())
    table.create_index("vector", config=IvfPq(distance_type="cosine"))

    def ask(question: str) -> object:
        query = table.search(query_type="hybrid").vector(embedder.embed_query(question))
        return query.text(question.replace('"', " ")).limit(5).to_list()

    return latencies(ask, list(embedder.vectors))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("qa_set", type=Path)
    parser.add_argument("--chunks", type=int, nargs="+", default=[100_000])
    arguments = parser.parse_args()
    lines = (arguments.qa_set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    embedder = PreparedQueries([json.loads(line)["question"].strip() for line in lines[:QUESTIONS]])
    chunks = list(read_chunks(arguments.qa_set / "docs", embedder))
    for total in arguments.chunks:
        with tempfile.TemporaryDirectory() as folder:
            result = {"chunks": total, **time_citewell(Path(folder, "a"), chunks, total, embedder)}
            if total == min(arguments.chunks) and find_spec("lancedb"):
                result["lancedb"] = time_lancedb(Path(folder, "b"), chunks, total, embedder)
            print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
