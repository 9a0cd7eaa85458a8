"""Each service goes away in turn, and comes back, with nothing restarted."""

import json
import time
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import select

from citewell_core.ingestion import leases
from citewell_core.ingestion.records import Lease, Revision, Stage
from support.cluster import working
from support.waiting import wait_for

PROJECT = "/project/default"
QUICK_SECONDS = 15  # Generous for a loaded machine, and well below the libraries' own patience.


def search(client, query="anything"):
    return client.post(f"{PROJECT}/search", json={"query": query})


def accept(client, word):
    """Leaves as soon as the upload is accepted."""
    file = {"file": (f"{word}.txt", f"All about the {word}.")}
    with client.stream("POST", f"{PROJECT}/knowledgeSpecifications/file", files=file) as answer:
        answer.raise_for_status()
        return json.loads(next(answer.iter_lines()))["ref"]


def becomes_searchable(client, word):
    def is_found():
        time.sleep(0.2)
        return any(word in hit["text"] for hit in search(client, word).json().get("hits", []))

    return wait_for(is_found, 90)


def refused_quickly(call):
    started = time.monotonic()
    answer = call()
    assert (answer.status_code, time.monotonic() - started < QUICK_SECONDS) == (503, True)
    return answer.json()


def parts_away(client):
    return {part for part, up in client.get("/health/ready").json()["parts"].items() if not up}


def test_uploads_wait_and_everything_recovers(
    on_services,
    models,
    installation,
    client,
    postgres,
    redis,
    elasticsearch_adapter,
    tmp_path,
    configure,
):
    configure({"CITEWELL_LEASE_SECONDS": "6"})

    def first(query):
        with installation.transaction() as db:
            return db.scalar(query)

    @contextmanager
    def worker_held_up():
        models.entered.clear()
        models.gate.clear()
        yield
        models.gate.set()

    with working(tmp_path / "worker", "--no-keep-warm") as pool:
        accept(client, "otter")
        assert becomes_searchable(client, "otter")

        elasticsearch_adapter.away = True
        assert "Elasticsearch" in refused_quickly(lambda: search(client))["detail"]
        assert refused_quickly(lambda: client.get("/health/ready"))["parts"]["search"] is False
        ref = accept(client, "badger")
        waits = select(Revision.message).filter_by(source_ref=ref, stage=Stage.INITIALIZING)
        assert "Elasticsearch" in wait_for(lambda: first(waits), 120)
        elasticsearch_adapter.away = False
        assert becomes_searchable(client, "badger")

        with worker_held_up():
            accept(client, "stoat")
            assert models.entered.wait(120)
            accept(client, "marten")  # Its message waits in Redis, and is lost with it.
            wait_for(lambda: first(select(Lease).filter_by(holder=leases.QUEUED)))
            redis.stop()
        try:
            accept(client, "weasel")
            assert becomes_searchable(client, "stoat")
            assert (client.get("/health").status_code, parts_away(client)) == (200, {"redis"})
        finally:
            redis.start()
        assert becomes_searchable(client, "marten")
        assert becomes_searchable(client, "weasel")

        with worker_held_up():
            accept(client, "polecat")
            assert models.entered.wait(120)
            postgres.stop()
        try:
            assert "database" in refused_quickly(lambda: search(client))["detail"]
            refused_quickly(lambda: client.get("/health"))
            assert client.get("/health/live").status_code == 200
            wait_for(lambda: "dispatched again" in pool.log.read_text(), 120)
        finally:
            postgres.start()
        assert becomes_searchable(client, "polecat")
        assert parts_away(client) == set()
        assert "the-database-password" not in pool.log.read_text()


def test_an_upload_is_refused_and_an_ingestion_waits_without_the_storage(
    s3, configure, models, request, monkeypatch
):
    configure(s3.new_storage())
    client, runner = request.getfixturevalue("client"), request.getfixturevalue("runner")
    monkeypatch.setattr("citewell_core.ingestion.attempt._INDEX_PAUSE", timedelta(seconds=0))
    accept(client, "otter")
    with s3.away():
        path, file = f"{PROJECT}/knowledgeSpecifications/file", {"file": ("a.txt", "Text.")}
        assert "storage" in refused_quickly(lambda: client.post(path, files=file))["detail"]
        ready = client.get("/health/ready")
        assert (ready.status_code, ready.json()["parts"]["storage"]) == (200, False)
        assert runner.run_next("test")
    assert runner.run_next("test")
    assert becomes_searchable(client, "otter")


def test_a_missing_bucket_is_an_outage(s3, configure, models, request):
    configure({**s3.new_storage(), "CITEWELL_STORAGE_URL": "s3://mistyped/files"})
    client = request.getfixturevalue("client")
    assert "bucket does not exist" in refused_quickly(lambda: client.get("/health"))["detail"]
