"""Two API replicas and two workers, of which one of each is lost midway."""

import json
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
from sqlalchemy import func, select

from citewell_core.ingestion import bells
from citewell_core.ingestion.records import Lease, Revision
from support.cluster import working
from support.serving import COMMAND, citewell, serving
from support.waiting import wait_for

PROJECT = "/project/default"
BIRDS = [
    "avocet",
    "bittern",
    "curlew",
    "dunlin",
    "egret",
    "fulmar",
    "gannet",
    "heron",
    "ibis",
    "jackdaw",
    "kestrel",
    "linnet",
]


def report_on(bird):
    sections = (f"## Site {n}\n\nVolunteers counted {n * 7} {bird} nests here." for n in range(9))
    return f"# Survey\n\n{chr(10).join(sections)}\n"


def test_every_source_ends_up_searchable_once(
    on_services, installation, runner, tmp_path, configure
):
    configure({"CITEWELL_LEASE_SECONDS": "12"})
    folder = tmp_path / "surveys"
    folder.mkdir()
    for number, bird in enumerate(BIRDS):
        (folder / f"{number}.md").write_text(report_on(bird))

    def leases():
        with installation.transaction() as db:
            return [lease for lease in db.scalars(select(Lease)) if "-" in lease.holder]

    def revision_count():
        with installation.transaction() as db:
            return db.scalar(select(func.count()).select_from(Revision))

    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        doomed = stack.enter_context(working(tmp_path / "worker-1", "--no-keep-warm"))
        survivor = stack.enter_context(working(tmp_path / "worker-2"))
        replicas = [serving(tmp_path / f"api-{n}", only=["api"]) for n in (1, 2)]
        lost, kept = threads.map(stack.enter_context, replicas)
        for pool in (doomed, survivor):  # Until each has forked its workers.
            wait_for(lambda pool=pool: len(pool.family()) > 2, 180)

        # With the survivor's data folder, the command starts no workers of its own.
        configure({"CITEWELL_HOME": str(tmp_path / "worker-2")})
        ingest = subprocess.Popen([*COMMAND, "ingest", folder], stdout=subprocess.PIPE, text=True)
        stack.callback(ingest.kill)

        def frozen_in_a_run():
            pids = {process.pid for process in doomed.family()}
            if any(bells.pid_of(lease.holder) in pids for lease in leases()):
                doomed.each(psutil.Process.suspend)
                if held := [lease for lease in leases() if bells.pid_of(lease.holder) in pids]:
                    return held[0]
                doomed.each(psutil.Process.resume)
            return None

        interrupted = wait_for(frozen_in_a_run, 180)
        path, file = f"{PROJECT}/knowledgeSpecifications/file", ("late.md", report_on("merlin"))
        with lost.client() as client, client.stream("POST", path, files={"file": file}) as sent:
            late_ref = json.loads(next(sent.iter_lines()))["ref"]
            lost.process.kill()
        doomed.each(psutil.Process.kill)

        assert ingest.communicate(timeout=240)[0].startswith(f"{len(BIRDS)} ingested")
        with kept.client() as client:
            [late] = client.get(f"{PROJECT}/ingestions", params={"ref": late_ref}).json()["items"]
            progress = client.get(f"{PROJECT}/ingestions/{late['id']}/progress").text
            assert json.loads(progress.splitlines()[-1])["stage"] == "Finished"

            sources = client.get(f"{PROJECT}/knowledgeSpecifications").json()
            assert len(sources) == revision_count() == len(BIRDS) + 1
            for bird in [*BIRDS, "merlin"]:
                request = {"query": f"{bird} nests", "topK": 100}
                hits = client.post(f"{PROJECT}/search", json=request).json()["hits"]
                ref = hits[0]["metadata"]["knowledgeRef"]
                hits = client.post(f"{PROJECT}/search", json={**request, "refs": [ref]}).json()[
                    "hits"
                ]
                stored = client.get(f"{PROJECT}/knowledge/{ref}").json()["chunks"]
                assert all(bird in hit["text"] for hit in hits if "nests" in hit["text"])
                assert Counter(hit["text"] for hit in hits) == Counter(c["text"] for c in stored)

    run = runner.instance.get_run_by_id(interrupted.run_id)
    assert run.is_finished
    assert "dagster-celery/task_id" in run.tags


def test_dagster_shows_backfills_and_forgets_on_postgresql(
    models, installation, runner, redis, home, upload
):
    ref = upload("survey.md", report_on("merlin"))
    settings = {"CITEWELL_REDIS_URL": redis.url, "CITEWELL_WORKERS": "1"}
    with serving(home, **settings) as server, server.client() as client:
        wait_for(lambda: any(run.is_success for run in runner.instance.get_runs()), 120)
        reindex = citewell(home, "reindex", **settings)
        assert "Indexed 1 source(s)" in reindex.stdout, reindex.stderr

        def runs_shown():
            query = {"query": "{ runsOrError { ... on Runs { results { jobName status } } } }"}
            answer = client.post(f"{server.url}/dagster/graphql", json=query)
            return answer.is_success and answer.json()["data"]["runsOrError"]["results"]

        shown = {(run["jobName"], run["status"]) for run in wait_for(runs_shown, 120)}
        assert shown == {("ingest", "SUCCESS"), ("reindex", "SUCCESS")}
        client.delete(f"{PROJECT}/knowledgeSpecification/{ref}?permanently=true").raise_for_status()
        wait_for(lambda: not runner.instance.get_runs())
    assert "Traceback" not in server.log.read_text()
