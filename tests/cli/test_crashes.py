"""Kills the server's processes at seeded random points while sources change and are searched.

CITEWELL_TEST_OPERATIONS=100 gives the full run, and CITEWELL_TEST_SEED another order.
"""

import json
import os
import random
import re
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psutil
import pytest
from dagster import DagsterRunStatus
from sqlalchemy import select

from citewell_core import files
from citewell_core.ingestion import indexing
from citewell_core.ingestion.records import Lease
from citewell_core.sources.records import Source
from support.serving import serving
from support.waiting import wait_for

OPERATIONS = int(os.environ.get("CITEWELL_TEST_OPERATIONS", "10"))
SEED = int(os.environ.get("CITEWELL_TEST_SEED", "1"))
PROJECT = "/project/default"
SECTIONS = 6


def document(version):
    return "\n\n".join(f"# Part {part}\n\nThis is version {version}." for part in range(SECTIONS))


class User:
    """Remembers what the server has acknowledged. Each file is named after its version."""

    def __init__(self, client):
        self.client = client
        self.accepted = defaultdict(list)
        self.deleting = set()
        self.deleted = set()

    def send(self, version, ref=None):
        path = f"{PROJECT}/knowledgeSpecifications/file" + (f"/{ref}" if ref else "")
        file = {"file": (f"{version}.md", document(version))}
        with self.client.stream("PUT" if ref else "POST", path, files=file) as response:
            if response.status_code == 404:  # Its first ingestion was given up.
                return
            assert response.status_code == 200
            self.accepted[json.loads(next(response.iter_lines()))["ref"]].append(version)

    def delete(self, ref):
        self.deleting.add(ref)
        if self.client.delete(
            f"{PROJECT}/knowledgeSpecification/{ref}?permanently=true"
        ).is_success:
            self.deleted.add(ref)

    def version_found(self, ref):
        """Checks that a search sees one whole revision, or nothing of a deleted source."""
        was_deleted = ref in self.deleted
        request = {"query": "version", "refs": [ref], "topK": 100}
        response = self.client.post(f"{PROJECT}/search", json=request)
        assert response.status_code in (200, 404), response.text
        hits = response.json().get("hits")
        if not hits:
            return None
        assert not was_deleted
        [version] = {int(re.search(r"version (\d+)", hit["text"])[1]) for hit in hits}
        assert sorted(hit["metadata"]["position"] for hit in hits) == list(range(SECTIONS))
        return version

    def keep_searching(self, done):
        seen = {}
        while not done.wait(0.05):
            with suppress(httpx2.TransportError):
                for ref in list(self.accepted)[-4:]:
                    version = self.version_found(ref)
                    if ref not in self.deleting:  # Nothing vanishes, and nothing steps back.
                        assert (version or 0) >= seen.get(ref, 0)
                        seen[ref] = version or 0

    def ingestions(self, **query):
        return self.client.get(f"{PROJECT}/ingestions", params={"limit": 1000, **query}).json()[
            "items"
        ]


def operate(server, user, version, choice):
    wait_for(server.is_healthy, 180)
    live = [ref for ref in user.accepted if ref not in user.deleting][-4:]
    action = choice.choices(["upload", "replace", "delete"], [4, 5, 1])[0] if live else "upload"
    with suppress(httpx2.TransportError):
        if action == "delete":
            user.delete(choice.choice(live))
        else:
            user.send(version, choice.choice(live) if action == "replace" else None)


def kill_one(server, user, choice):
    def is_working():
        with suppress(httpx2.TransportError):
            stages = {each["stage"] for each in user.ingestions(state="active")}
            return stages != {"Initializing"}
        return False

    wait_for(is_working, 180)
    time.sleep(choice.random() * 0.3)  # Where the kill lands, not a wait for anything.
    with suppress(psutil.NoSuchProcess):
        choice.choice(server.process.children(recursive=True)).kill()


@pytest.mark.timeout(300 + 15 * OPERATIONS)
def test_nothing_is_lost_mixed_duplicated_or_stuck(home, installation, runner, sweep_now):
    choice, done = random.Random(SEED), threading.Event()
    with (
        serving(home, only=("api", "workers"), CITEWELL_KEPT_REVISIONS="1000") as server,
        server.client() as client,
        ThreadPoolExecutor() as threads,
    ):
        user = User(client)
        searcher = threads.submit(user.keep_searching, done)
        try:
            for version in range(1, OPERATIONS + 1):
                operate(server, user, version, choice)
                if choice.random() < 0.5:
                    kill_one(server, user, choice)
            wait_for(server.is_healthy, 180)
            wait_for(lambda: not user.ingestions(state="active"), 240)
        finally:
            done.set()
        searcher.result()

        for ref, versions in user.accepted.items():
            history = user.ingestions(ref=ref)
            if ref in user.deleting and not history:
                assert user.version_found(ref) is None
                wait_for(lambda ref=ref: not files.source_folder(installation, ref).exists())
                continue
            outcomes = {int(each["filename"].removesuffix(".md")): each for each in history}
            assert len(outcomes) == len(history)
            assert set(versions) <= set(outcomes)
            finished = [
                version for version, each in outcomes.items() if each["stage"] == "Finished"
            ]
            assert user.version_found(ref) == max(finished, default=None)
            for each in history:
                assert each["stage"] == "Finished" or "given up after" in each["message"]

        def leases_left():
            with installation.transaction() as db:
                return db.scalars(select(Lease)).all()

        wait_for(lambda: not leases_left())

    sweep_now()
    with installation.transaction() as db:
        active = set(db.scalars(select(Source.active_build_id))) - {None}
        assert indexing.serving(installation, db).index.build_ids() == active
    ended = {DagsterRunStatus.SUCCESS, DagsterRunStatus.FAILURE}
    assert {run.status for run in runner.instance.get_runs()} <= ended
