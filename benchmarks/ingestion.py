"""Ingestion beside LlamaIndex, in one run. Each result is a line of JSON.

    python benchmarks/ingestion.py SET... [--peer .peer/bin/python] [--part PART]...

A SET is a folder with docs/ and questions.jsonl. OCR is off unless CITEWELL_OCR is set. The parts,
all run by default:

    peer     peer.py's time and score for each set (needs --peer)
    command  `citewell ingest` of each set into an empty data folder: time and peak memory
    quality  that set's questions through the REST search, with and without reranking, and how
             well `confidence` tells them from any in unanswerable.jsonl (runs `command` first)
    rest     the same files uploaded to a running server
    idle     seconds until a new server is ready, and its memory and CPU at rest
    latency  a one-page upload: on a quiet server, and while the first set is imported
    replace  a 200-page PDF made from the sets, and then the same with one page changed
"""

import argparse
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import httpx2
from pypdf import PdfReader, PdfWriter
from running import PROJECT, Server, citewell, cpu_seconds, memory_megabytes, serving, watch
from score import read_lines, rounded, score_qa

PARTS = ("peer", "command", "quality", "rest", "idle", "latency", "replace")
UPLOADS_AT_ONCE = 8
SETTLING_SECONDS = 15
IDLE_SECONDS = 20
REPLACED_PAGES = 200


def show(part: str, **figures: object) -> None:
    short = {k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}
    print(json.dumps({"part": part, **short}), flush=True)


def run_peer(python: Path, data: Path, work: Path) -> float:
    """The peer's own figure, which leaves out its imports and model loading."""
    run = work / "peer.jsonl"
    command = [python, Path(__file__).with_name("peer.py"), data, "--run", run]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds = float(json.loads(output.splitlines()[-1])["total_s"])
    show("peer", set=data.name, seconds=seconds, **rounded(score_qa(data, run)))
    return seconds


def run_command(data: Path, home: Path, peer_seconds: float | None) -> float:
    started = time.monotonic()
    peak, cpu = watch(citewell(home, "ingest", data / "docs"))
    seconds = time.monotonic() - started
    ratio = {"times_faster_than_peer": peer_seconds / seconds} if peer_seconds else {}
    show("command", set=data.name, seconds=seconds, cpu_seconds=cpu, peak_megabytes=peak, **ratio)
    return seconds


def score_searches(
    client: httpx2.Client, data: Path, run: Path, rerank: bool = True
) -> dict[str, float]:
    def search(question: dict, top_k: int) -> httpx2.Response:
        request = {"query": question["question"], "history": question.get("history", [])}
        options = {"topK": top_k, "rerank": rerank}
        return client.post(f"{PROJECT}/search", json=request | options).raise_for_status()

    seconds, answerable = [], []
    with run.open("w", encoding="utf-8") as lines:
        for question in read_lines(data / "questions.jsonl"):
            answer = search(question, 30)
            seconds.append(answer.elapsed.total_seconds())
            found = answer.json()["hits"]
            answerable.append(max((hit["confidence"] for hit in found[:5]), default=0))
            hits = [
                {"doc": where["filename"], "page": where.get("page"), "text": hit["text"]}
                for hit in found
                for where in [hit["metadata"]]
            ]
            print(json.dumps({"id": question["id"], "hits": hits}), file=lines)
    scores = score_qa(data, run) | {"median_search_ms": 1000 * median(seconds)}
    if (path := data / "unanswerable.jsonl").exists():
        others = [search(question, 5).json()["confidence"] for question in read_lines(path)]
        scores["auc"] = fmean((a > b) + (a == b) / 2 for a in answerable for b in others)
    return scores


def run_quality(data: Path, home: Path) -> None:
    with serving(home, "--only=api") as server:
        for rerank in (True, False):
            scores = score_searches(server.client, data, home.with_name("run.jsonl"), rerank)
            show("quality", set=data.name, rerank=rerank, **rounded(scores))


def run_rest(data: Path, home: Path, command_seconds: float | None) -> None:
    files = sorted((data / "docs").iterdir())
    with serving(home) as server, ThreadPoolExecutor(UPLOADS_AT_ONCE) as uploads:
        time.sleep(SETTLING_SECONDS)
        started = time.monotonic()
        list(uploads.map(lambda file: server.upload(file.name, file.read_bytes()), files))
        seconds = time.monotonic() - started
    ratio = {"times_the_command": seconds / command_seconds} if command_seconds else {}
    show("rest", set=data.name, seconds=seconds, **ratio)


def run_idle(server: Server, page: bytes) -> None:
    server.upload("page.pdf", page)
    time.sleep(SETTLING_SECONDS)
    before = cpu_seconds(server.process)
    time.sleep(IDLE_SECONDS)
    show(
        "idle",
        ready_seconds=server.ready_seconds,
        megabytes=memory_megabytes(server.process),
        share_of_a_core=(cpu_seconds(server.process) - before) / IDLE_SECONDS,
    )


def run_latency(server: Server, page: bytes, data: Path) -> None:
    def sample() -> float:
        time.sleep(1)
        return server.upload("page.pdf", page).seconds

    time.sleep(SETTLING_SECONDS)
    quiet = [sample() for _ in range(7)]
    bulk, busy = citewell(server.home, "ingest", data / "docs"), []
    time.sleep(3)
    while bulk.poll() is None or not busy:
        busy.append(sample())
    show(
        "latency",
        first=quiet[0],
        quiet_median=median(quiet),
        busy_median=median(busy),
        busy_worst=max(busy),
    )


def run_replace(server: Server, pdfs: list[Path]) -> None:
    longest = max(pdfs, key=lambda path: len(PdfReader(path).pages))
    others = [path for path in pdfs if path != longest]
    pages = [page for path in [longest, *others[:8]] for page in PdfReader(path).pages]
    original = pages[:REPLACED_PAGES]
    changed = [*original]
    changed[len(changed) // 2] = pages[-1]
    contents = as_pdf(original), as_pdf(changed)
    time.sleep(SETTLING_SECONDS)
    before = cpu_seconds(server.process)
    first = server.upload("long.pdf", contents[0])
    time.sleep(SETTLING_SECONDS)  # So that both begin with no general worker running.
    between = cpu_seconds(server.process)
    second = server.upload("long.pdf", contents[1], first.ref)
    show(
        "replace",
        pages=len(original),
        first_seconds=first.seconds,
        replacement_seconds=second.seconds,
        ratio=second.seconds / first.seconds,
        cpu_ratio=(cpu_seconds(server.process) - between) / (between - before),
    )


def as_pdf(pages: list) -> bytes:
    writer, content = PdfWriter(), BytesIO()
    for page in pages:
        writer.add_page(page)
    writer.write(content)
    return content.getvalue()


def measure_set(data: Path, parts: list[str], peer: Path | None, work: Path) -> None:
    peer_seconds = run_peer(peer, data, work) if peer and "peer" in parts else None
    command_seconds = None
    if {"command", "quality"} & set(parts):
        command_seconds = run_command(data, work / "command", peer_seconds)
    if "quality" in parts:
        run_quality(data, work / "command")
    if "rest" in parts:
        run_rest(data, work / "rest", command_seconds)


def measure_server(sets: list[Path], parts: list[str], home: Path) -> None:
    pdfs = [path for data in sets for path in sorted((data / "docs").glob("*.pdf"))]
    if not pdfs:
        sys.exit("The parts idle, latency and replace need a set with PDFs.")
    page = as_pdf([max(PdfReader(pdfs[0]).pages[:10], key=lambda page: len(page.extract_text()))])
    with serving(home) as server:
        if "idle" in parts:
            run_idle(server, page)
        if "replace" in parts:
            run_replace(server, pdfs)
        if "latency" in parts:
            run_latency(server, page, sets[0])


def main() -> None:
    arguments = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("sets", type=Path, nargs="+")
    arguments.add_argument("--peer", type=Path, help="A Python with LlamaIndex: see peer.py.")
    arguments.add_argument("--part", choices=PARTS, action="append")
    options = arguments.parse_args()
    parts = options.part or list(PARTS)
    for data in options.sets:
        with TemporaryDirectory() as work:
            measure_set(data, parts, options.peer, Path(work))
    if {"idle", "latency", "replace"} & set(parts):
        with TemporaryDirectory() as work:
            measure_server(options.sets, parts, Path(work, "home"))


if __name__ == "__main__":
    main()
