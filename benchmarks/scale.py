"""Compares an installation on shared services with an embedded one, and measures unit costs.

    eval "$(.ci/services)"
    python benchmarks/scale.py SET

SET holds docs/ and questions.jsonl. Two replicas and two workers ingest it, and one of each is
killed midway. The servers are those of the tests, so the index is OpenSearch behind their adapter.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import psutil
import psycopg
from ingestion import score_searches, show
from running import PROJECT, citewell, cpu_seconds
from score import read_lines

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support import backing, cluster
from support.elasticsearch_adapter import ElasticsearchAdapter
from support.opensearch import shared_opensearch
from support.servers import loopback
from support.serving import Server, serving
from support.waiting import wait_for

NOTES = 30


def quality(part: str, data: Path, server: Server) -> None:
    questions = read_lines(data / "questions.jsonl")
    before = cpu_seconds(server.process)
    with server.client() as client:
        scores = score_searches(client, data, server.home.with_name("run.jsonl"), rerank=False)
        sources = len(client.get(f"{PROJECT}/knowledgeSpecifications").json())
    show(
        part,
        sources=sources,
        hit_at_5=scores["hit@5"],
        api_cpu_ms_per_search=1000 * (cpu_seconds(server.process) - before) / len(questions),
        api_megabytes=server.process.memory_info().rss >> 20,
    )


@contextmanager
def shared_services(folder: Path) -> Iterator[str]:
    """Sets the environment up for them, and yields OpenSearch's own address."""
    programs = Path(os.environ["CITEWELL_TEST_SERVERS_HOME"], "bin")
    with (
        shared_opensearch(Path(os.environ["CITEWELL_TEST_OPENSEARCH_HOME"]), folder) as opensearch,
        loopback(ElasticsearchAdapter(opensearch)) as adapter,
        backing.Postgres(programs) as postgres,
        backing.Redis(programs) as redis,
        backing.S3(programs) as s3,
        postgres.database() as database,
    ):
        os.environ.update(cluster.shared_settings(database, redis, s3, adapter))
        os.environ.update(AWS_EC2_METADATA_DISABLED="true", CITEWELL_LEASE_SECONDS="20")
        yield opensearch


def ask(query: str) -> int:
    with psycopg.connect(os.environ["CITEWELL_DATABASE_URL"]) as connection:
        return int(connection.execute(query).fetchone()[0] or 0)


def usage(pool: cluster.Pool, opensearch: str) -> dict[str, float]:
    import s3fs

    tables = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables WHERE schemaname"
    files = s3fs.S3FileSystem(skip_instance_cache=True).du(
        os.environ["CITEWELL_STORAGE_URL"], False
    )
    with httpx2.Client(base_url=opensearch, trust_env=False, timeout=300) as search:
        search.post("/_forcemerge?max_num_segments=1")
        search.post("/_refresh")
        search.post("/_flush?force=true")  # Or the segments that were merged away still count.
        index = search.get("/_stats/store").json()["_all"]["primaries"]["store"]["size_in_bytes"]
    return {
        "sources": ask("SELECT count(*) FROM sources"),
        "chunks": ask("SELECT sum(chunk_count) FROM sources"),
        "worker_cpu_seconds": cpu_seconds(pool.process),
        "record_bytes": ask(f"{tables} = 'public'"),
        "dagster_bytes": ask(f"{tables} = 'dagster'"),
        "stage_bytes": sum(size for name, size in files.items() if "/stages/" in name),
        "index_bytes": index,
    }


def unit_costs(data: Path, pool: cluster.Pool, home: Path, opensearch: str) -> None:
    """Many one-line notes give the cost of a source, and one long text that of a chunk."""
    notes, book = home.with_name("notes"), home.with_name("book.txt")
    notes.mkdir()
    for number in range(NOTES):
        (notes / f"{number}.txt").write_text(f"Note number {number}.")
    texts = [path.read_text() for path in sorted(data.glob("docs/*.txt"))]
    book.write_text("\n\n".join(texts))
    for unit, path in (("sources", notes), ("chunks", book)):
        before = usage(pool, opensearch)
        citewell(home, "ingest", path).wait()
        grown = {name: value - before[name] for name, value in usage(pool, opensearch).items()}
        show(
            f"cost of one of {grown[unit]} {unit}", **{k: v / grown[unit] for k, v in grown.items()}
        )
    show("worker", megabytes=sum(each.memory_full_info().pss for each in pool.family()) >> 20)


def main(data: Path, folder: Path) -> None:
    citewell(folder / "embedded", "ingest", data / "docs").wait()
    with serving(folder / "embedded", only=["api"]) as server:
        quality("embedded", data, server)
    with shared_services(folder) as opensearch, ExitStack() as stack:
        lost, kept = (stack.enter_context(serving(folder / n, only=["api"])) for n in "ab")
        doomed, survivor = (stack.enter_context(cluster.working(folder / n)) for n in "cd")
        wait_for(lambda: len(doomed.family()) > 2 and len(survivor.family()) > 2, 300)
        ingest = citewell(folder / "d", "ingest", data / "docs")
        third = len(list(data.glob("docs/*"))) // 3
        wait_for(
            lambda: time.sleep(0.5) or ask("SELECT count(active_build_id) FROM sources") >= third,
            3600,
        )
        doomed.each(psutil.Process.kill)
        lost.process.kill()
        ingest.wait()
        quality("shared", data, kept)
        unit_costs(data, survivor, folder / "d", opensearch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path)
    if any(name.endswith("_URL") for name in os.environ if name.startswith("CITEWELL_")):
        parser.error("Unset the CITEWELL_*_URL variables: this must not reach real data.")
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().set, Path(scratch))
