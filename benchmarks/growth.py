"""Times a whole running installation as it grows. Each result is a line of JSON.

    python benchmarks/growth.py QA_SET [--sources 1000 10000] [--imported 100]

seeding.py adds the sources, of a hundred chunks each, while the server is stopped. They have their
Dagster partitions, but no run history. Requests go through REST, as an editor who is shut out of
one folder in twenty, so a search includes its permission checks and the query's embedding.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import cycle, takewhile
from pathlib import Path
from subprocess import PIPE

import psutil
from running import PROJECT, Server, citewell, cpu_seconds, memory_megabytes, serving
from seeding import CHUNKS_PER_SOURCE, Corpus, add_rows, add_sources, open_installation

from citewell_assets.resources import SOURCES
from citewell_core.people.records import User
from citewell_core.projects.records import Member
from citewell_core.sources.records import Restriction
from citewell_pipelines.instance import open_instance

EDITOR = "editor"
UPLOADS, LISTINGS = 7, 10
CHUNKS_PER_IMPORTED_FILE = 10
PAUSE_SECONDS = 0.05  # Between searches during an import.
LIST = f"{PROJECT}/knowledgeSpecifications"


def add_editor(home: Path) -> None:
    with closing(open_installation(home)) as new, new.transaction() as db:
        add_rows(db, User, [{"id": EDITOR, "username": EDITOR}])
        add_rows(db, Member, [{"project_id": "default", "user_id": EDITOR, "role": "editor"}])
        add_rows(db, Restriction, [{"project_id": "default", "folder": "/0/"}])


def grow(home: Path, corpus: Corpus, count: int) -> None:
    with closing(open_installation(home)) as installation:
        refs = add_sources(installation, corpus, count)
        with open_instance(installation) as dagster:
            for start in range(0, count, 500):
                dagster.add_dynamic_partitions(str(SOURCES.name), refs[start : start + 500])


def milliseconds(server: Server, method: str, path: str, **options: object) -> float:
    started = time.perf_counter()
    server.client.request(method, path, **options).raise_for_status()
    return round((time.perf_counter() - started) * 1000, 1)


def search(server: Server, question: str) -> float:
    request = {"query": question, "rerank": False}  # Reranking costs the same at any size.
    return milliseconds(server, "POST", f"{PROJECT}/search", json=request)


def summary(times: Iterable[float]) -> dict[str, float]:
    ordered = sorted(times)
    p95 = ordered[len(ordered) * 95 // 100]
    return {"count": len(ordered), "median": round(statistics.median(ordered), 1), "p95": p95}


def searches_during_import(server: Server, corpus: Corpus, files: int) -> Iterator[float]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(files):
            Path(folder, f"{number}.txt").write_text(corpus.text(CHUNKS_PER_IMPORTED_FILE), "utf-8")
        importing = citewell(server.home, "ingest", folder)
        for question in takewhile(lambda _: importing.poll() is None, cycle(corpus.questions)):
            yield search(server, question)
            time.sleep(PAUSE_SECONDS)
    if importing.returncode:
        sys.exit("The import failed.")


def wait_until_quiet(process: psutil.Process) -> None:
    """Dagster and the workers are still starting when the API first answers."""
    for _ in range(60):
        before = cpu_seconds(process)
        time.sleep(0.5)
        if cpu_seconds(process) - before < 0.1:
            return


def measure(server: Server, corpus: Corpus, imported: int) -> Iterator[tuple[str, object]]:
    token = citewell(server.home, "token", "--user", EDITOR, stdout=PIPE).communicate()[0]
    server.client.headers["Authorization"] = f"Bearer {token.strip()}"
    yield "ready_seconds", round(server.ready_seconds, 1)
    wait_until_quiet(server.process)
    yield "idle_megabytes", memory_megabytes(server.process)
    yield "first_search_ms", search(server, corpus.text())
    used = cpu_seconds(server.process)
    yield "search_ms", summary(search(server, question) for question in corpus.questions)
    used = cpu_seconds(server.process) - used
    yield "search_cpu_ms", round(used * 1000 / len(corpus.questions), 1)
    yield "megabytes_after_searching", memory_megabytes(server.process)
    for name, path in (("list_50_ms", f"{LIST}?limit=50"), ("list_all_ms", LIST)):
        yield (
            name,
            statistics.median_low(milliseconds(server, "GET", path) for _ in range(LISTINGS)),
        )
    uploads, searches = [], []
    for number in range(UPLOADS):
        uploads.append(server.upload(f"{number}.txt", corpus.text(2).encode()).seconds)
        searches.append(search(server, corpus.questions[number]))
    yield "one_more_upload_ms", round(statistics.median(uploads) * 1000)
    yield "next_search_ms", statistics.median(searches)
    yield "search_during_import_ms", summary(searches_during_import(server, corpus, imported))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("qa_set", type=Path)
    parser.add_argument("--sources", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--imported", type=int, default=100, help="Files in the bulk import.")
    arguments = parser.parse_args()
    corpus, present = Corpus(arguments.qa_set), 0
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        add_editor(home)
        for sources in sorted(arguments.sources):
            grow(home, corpus, sources - present)
            present = sources
            os.sync()  # Or the server's first writes would wait for the seeded ones.
            with serving(home) as server:
                figures = dict(measure(server, corpus, arguments.imported))
            size = {"sources": sources, "chunks": sources * CHUNKS_PER_SOURCE}
            print(json.dumps(size | figures), flush=True)


if __name__ == "__main__":
    main()
