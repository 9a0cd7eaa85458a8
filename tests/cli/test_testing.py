import json
import threading

import psutil
import pytest
from sqlalchemy import select

from citewell_cli.suite_runs import Thresholds, shortfalls
from citewell_core.ingestion import bells
from citewell_core.ingestion.records import Lease
from citewell_core.suites.records import RunState
from citewell_core.suites.schemas import RunSummary, Scores
from support.models import searching_agent
from support.provider import Say
from support.serving import citewell, serving
from support.waiting import wait_for

SUITES = "/project/default/test-suites"


@pytest.fixture
def suite(provider, client, upload, ingest_pending, make_agent):
    ref = upload("returns.txt", "Goods can be returned within thirty days.")
    ingest_pending()
    made = client.post(SUITES, json={"name": "Basics", "agentId": make_agent()}).json()
    cases = [
        {"question": "Can goods be returned?", "sourceRef": ref, "mustSay": "Yes"},
        {"question": "Who pays?", "sourceRef": ref, "page": 2},
    ]
    client.post(f"{SUITES}/{made['id']}/questions", json={"cases": cases}).raise_for_status()
    provider.default = searching_agent()
    return f"{SUITES}/{made['id']}"


def test_it_fails_below_a_threshold_with_no_server(home, suite):
    ran = citewell(home, "test", "basics")
    assert ran.returncode == 1
    assert "The hit rate of 0.500 is below 0.8." in ran.stderr
    assert "Not found: Who pays?" in ran.stdout
    assert "1 passed, 0 failed" in ran.stdout


def test_a_server_runs_it_beside_ingestion_and_outlives_its_worker(
    home, suite, provider, client, installation, upload, found
):
    held = threading.Event()
    provider.default = lambda body: Say("Wait", hold=held) if "tools" in body else "{}"
    provider.requests.clear()
    with serving(home, only=("api", "workers"), CITEWELL_WORKERS="1") as server:
        run = f"{suite}/runs/{client.post(f'{suite}/runs', json={}).json()['id']}"
        wait_for(lambda: any("tools" in each for each in provider.requests), 180)
        with installation.transaction() as db:
            pid = bells.pid_of(db.scalar(select(Lease.holder)))
        upload("otters.txt", "Otters hold hands.")
        wait_for(lambda: any("Otters" in hit.text for hit in found("otters")), 180)

        assert client.get(run).json()["state"] == "running"
        assert server.process.pid in [parent.pid for parent in psutil.Process(pid).parents()]
        psutil.Process(pid).kill()
        held.set()
        wait_for(lambda: client.get(run).json()["state"] == "failed")

        provider.default = searching_agent()
        ran = citewell(home, "test", "Basics", "--min-hit-rate", "0.5", "--json")
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["scores"]["passRate"] == 1


@pytest.mark.parametrize(
    ("scores", "least", "cause"),
    [
        ({"hit_rate": 0.8}, {}, None),
        ({"hit_rate": 1, "mrr": 0.4}, {"mrr": 0.5}, "MRR of 0.400"),
        ({"hit_rate": 1}, {"pass_rate": 0.5}, "pass rate was not measured"),
        ({"pass_rate": 1, "errors": 1}, {}, "could not be judged"),
        ({"hit_rate": 1}, {}, "No answers are judged."),
        ({}, {}, "Nothing was measured"),
        ({"hit_rate": 1}, {"fail_on_worse": True}, "got worse"),
    ],
)
def test_thresholds(scores, least, cause):
    measured = Scores.model_construct(**dict.fromkeys(Scores.model_fields) | scores)
    run = RunSummary.model_construct(state=RunState.FINISHED, scores=measured, worse=1)
    run.agent_id, run.message = "helper", cause if cause == "No answers are judged." else None
    found = list(shortfalls(run, Thresholds(**dict.fromkeys(Thresholds._fields) | least)))
    assert [cause in each for each in found] == ([True] if cause else [])
