"""Puts a set's questions to the assistant, and scores the answers as `score.py answers` does.

    export CITEWELL_LLM_BASE_URL=http://127.0.0.1:8080/v1 CITEWELL_LLM_MODEL=local
    python benchmarks/answers.py SET [--questions N] [--unanswerable N] [--run answers.jsonl]

A SET is a folder with docs/ and questions.jsonl, and perhaps unanswerable.jsonl. The earlier
questions in a `history` are asked first, in the same conversation. A SET with answers.jsonl instead
goes through the support check, and needs no model. Read some answers in --run: scores are proxies.
"""

import argparse
import json
import os
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx2
from running import PROJECT, citewell, serving
from score import read_lines, rounded, score_answers, score_support


def chosen(path: Path, count: int | None, third: str) -> list[dict]:
    """The same sample in each run. A third of every set is kept aside from tuning."""
    lines = read_lines(path) if path.exists() else []
    order = {line["id"]: zlib.crc32(line["id"].encode()) for line in lines}
    wanted = {"all": (0, 1, 2), "aside": (0,), "rest": (1, 2)}[third]
    lines = [line for line in lines if order[line["id"]] % 3 in wanted]
    return sorted(lines, key=lambda line: order[line["id"]])[:count]


def events_of(client: httpx2.Client, text: str, conversation_id: str | None) -> Iterator[dict]:
    message = {"text": text, "conversationId": conversation_id}
    with client.stream("POST", "/ai/chat", json=message) as stream:
        for line in stream.raise_for_status().iter_lines():
            if line.startswith("data:"):
                yield json.loads(line.removeprefix("data:"))


def ask(client: httpx2.Client, question: dict) -> dict:
    earlier = [said["text"] for said in question.get("history", []) if said["role"] == "user"]
    conversation_id = None
    for text in [*earlier, question["question"]]:
        started = time.monotonic()
        events = list(events_of(client, text, conversation_id))
        conversation_id = events[-1]["payload"]["conversationId"]

    def payloads(kind: str) -> list[dict]:
        return [event["payload"] for event in events if event["type"] == kind]

    for error in payloads("error"):  # Or a dead model would score well at declining.
        sys.exit(f"{question['id']}: {error['message']}")
    finals = [part for part in payloads("response.stream.text") if part["final"]]
    return {
        "id": question["id"],
        "question": question["question"],
        "text": "\n\n".join(part["text"] for part in finals),
        "citations": [
            {"doc": cited["filename"], "page": cited["page"], "text": cited["text"]}
            for part in finals
            for cited in part["citations"]
        ],
        "unsupported": [part["text"][a:b] for part in finals for a, b in part["unsupported"]],
        "tools": [
            s["name"] for s in payloads("response.function.call") if s["status"] != "running"
        ],
        "seconds": time.monotonic() - started,
    }


def check(client: httpx2.Client, case: dict) -> dict:
    request = {name: case[name] for name in ("answer", "passages", "question")}
    response = client.post(f"{PROJECT}/support", json=request).raise_for_status()
    return {"id": case["id"], **response.json(), "seconds": response.elapsed.total_seconds()}


def measure(options: argparse.Namespace, work: Path) -> dict[str, float]:
    data, home, run = options.set, options.home or work / "home", options.run or work / "run.jsonl"
    if (data / "answers.jsonl").exists():
        cases, answer, score = read_lines(data / "answers.jsonl"), check, score_support
    else:
        cases = chosen(data / "questions.jsonl", options.questions, options.third)
        cases += chosen(data / "unanswerable.jsonl", options.unanswerable, options.third)
        answer, score = ask, score_answers
        if not home.exists():
            citewell(home, "ingest", data / "docs").wait()
    os.environ["CITEWELL_CHAT_RATE_PER_MINUTE"] = "100000"
    # Without workers, so that the model is not asked to describe sources meanwhile.
    with serving(home, "--only=api") as server, run.open("w", encoding="utf-8") as lines:
        for case in cases:
            print(json.dumps(answer(server.client, case)), file=lines, flush=True)
    seconds = [line["seconds"] for line in read_lines(run)]
    return score(data, run) | {"median_seconds": median(seconds), "most_seconds": max(seconds)}


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("set", type=Path)
    arguments.add_argument("--questions", type=int, help="All by default.")
    arguments.add_argument("--unanswerable", type=int, help="All by default.")
    arguments.add_argument("--third", choices=("all", "aside", "rest"), default="all")
    arguments.add_argument("--home", type=Path, help="A data folder to keep, or to use again.")
    arguments.add_argument("--run", type=Path, help="Where to keep the answers.")
    options = arguments.parse_args()
    with TemporaryDirectory() as work:
        print(json.dumps({"set": options.set.name, **rounded(measure(options, Path(work)))}))


if __name__ == "__main__":
    main()
