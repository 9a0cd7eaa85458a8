"""Questions in other languages than the documents, by embedding model. Each result is JSON.

    python benchmarks/languages.py DOCUMENTS_SET TRANSLATED_SET... [--questions 200]

A set is a folder with docs/ and questions.jsonl, such as xquad-en. The translated sets hold the
same questions under the same ids. The multilingual model needs the `models` extra.
"""

import argparse
import json
import os
import random
import sys
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import httpx2
from running import PROJECT, citewell, serving
from score import answers, read_lines

MODELS = {
    "Xenova/all-MiniLM-L6-v2": "onnx",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "sentence-transformers",
}


def is_found(client: httpx2.Client, asked: str, truth: dict) -> bool:
    answer = client.post(
        f"{PROJECT}/search", json={"query": asked, "topK": 5, "rerank": False}
    ).raise_for_status()
    return any(
        answers({**hit["metadata"], "doc": hit["metadata"]["filename"], "text": hit["text"]}, truth)
        for hit in answer.json()["hits"]
    )


def measure(model: str, sets: list[Path], sample: list[dict], home: Path) -> dict[str, float]:
    os.environ.update(CITEWELL_EMBEDDING_MODEL=model, CITEWELL_EMBEDDING_BACKEND=MODELS[model])
    if citewell(home, "ingest", sets[0] / "docs").wait():
        sys.exit(f"The documents could not be ingested with {model}.")
    scores = {}
    with serving(home, "--only=api") as server:
        for data in sets:
            asked = {each["id"]: each["question"] for each in read_lines(data / "questions.jsonl")}
            found = (is_found(server.client, asked[truth["id"]], truth) for truth in sample)
            scores[data.name] = round(fmean(found), 3)
    return scores


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("sets", type=Path, nargs="+")
    arguments.add_argument("--questions", type=int, default=200, help="The sample's size.")
    options = arguments.parse_args()
    questions = read_lines(options.sets[0] / "questions.jsonl")
    sample = random.Random(0).sample(questions, min(options.questions, len(questions)))
    for model in MODELS:
        with TemporaryDirectory() as work:
            scores = measure(model, options.sets, sample, Path(work, "home"))
        print(json.dumps({"model": model, "questions": len(sample), "hit@5": scores}), flush=True)


if __name__ == "__main__":
    main()
