import json

import pytest
from dagster import DagsterRunStatus
from sqlalchemy import delete, func, select

from citewell_core.conversations.records import Conversation
from citewell_core.ingestion.records import Lease
from citewell_core.projects.records import Member
from citewell_core.suites.runs import claim_run
from support import pdfs
from support.expiry import expire
from support.models import searching_agent
from support.provider import Refuse

RETURNS = "Goods can be returned within thirty days for a full refund."
OTTERS = "Otters hold hands while they sleep in the river."
SALARY = "The director's salary is ninety thousand crowns."


def case(question, ref=None, **more):
    return {"question": question, "sourceRef": ref, **more}


@pytest.fixture
def run(client, run_queued):
    """Runs a suite to its end, and returns the path of the report."""

    def to_its_end(suite, by=client, **request):
        started = by.post(f"{suite}/runs", json=request).raise_for_status().json()
        run_queued()
        return f"{suite}/runs/{started['id']}"

    return to_its_end


def test_a_run_scores_the_search_and_shows_what_got_worse(
    client, upload, ingest_pending, make_suite, run, runner, tmp_path
):
    pages = pdfs.writer(pdfs.text(72, 700, OTTERS), pdfs.text(72, 700, "Beavers build dams."))
    animals = upload("animals.pdf", pdfs.save(tmp_path, pages).read_bytes())
    returns = upload("returns.txt", RETURNS)
    ingest_pending()
    suite = make_suite(
        case("Can goods be returned for a refund?", returns, mustSay="Thirty days"),
        case("Who builds dams?", animals, page=2),
        case("Do otters hold hands?", animals, page=9),
    )

    first = client.get(run(suite)).json()
    assert (first["state"], first["done"], first["previous"]) == ("finished", 3, None)
    assert first["scores"]["hitRate"] == first["scores"]["mrr"] == pytest.approx(2 / 3)
    assert [each["rank"] for each in first["results"]] == [None, 1, 1]
    assert "Choose an agent" in first["message"]
    dagster_run = runner.instance.get_run_by_id(first["runUrl"].rpartition("/")[2])
    assert (dagster_run.job_name, dagster_run.status) == ("test_suite", DagsterRunStatus.SUCCESS)

    client.delete(f"/project/default/knowledgeSpecification/{returns}").raise_for_status()
    second = client.get(run(suite)).json()
    assert (second["worse"], second["previous"]) == (1, first["scores"])
    worst = second["results"][0]
    assert (worst["worse"], worst["previousRank"], worst["rank"]) == (["rank"], 1, None)
    assert client.get(run(suite, topK=1)).json()["previous"] is None


def test_the_agent_answers_and_an_unusable_judge_gives_no_score(
    provider, client, installation, upload, ingest_pending, make_agent, make_suite, run
):
    returns = upload("returns.txt", RETURNS, is_global=False)
    otters = upload("otters.txt", OTTERS, is_global=False)
    ingest_pending()
    agent = make_agent(instructions=f"Use @knowledge:{returns};", published=False)
    answer = "Thirty days [1]. It costs $77."
    verdicts = {"right": True, "wrong": False, "prose": "Fine!", "vague": '{"passed": "maybe"}'}
    provider.default = searching_agent(answer, lambda given: verdicts[given["mustSay"]])
    questions = [case(f"Refund {name}?", returns, mustSay=name) for name in verdicts]
    suite = make_suite(*questions, case("Do otters hold hands?", otters), agent=agent)

    report = client.get(run(suite)).json()
    scores = report["scores"]
    assert (scores["passed"], scores["failed"], scores["errors"]) == (1, 1, 2)
    assert (scores["passRate"], scores["hitRate"]) == (0.5, 0.8)  # The agent cannot reach otters.
    assert {each["answer"] for each in report["results"]} == {answer, None}
    assert {tuple(each["unsupported"]) for each in report["results"]} == {("It costs $77.",), ()}
    with installation.transaction() as db:
        assert db.scalar(select(func.count(Conversation.id))) == 0

    verdicts["right"] = False
    assert client.get(run(suite)).json()["results"][0]["worse"] == ["answer"]
    provider.default = Refuse(400, {"error": {"message": "No such model."}})
    down = client.get(run(suite)).json()
    assert (down["scores"]["errors"], down["scores"]["passRate"], down["worse"]) == (4, None, 0)
    latest = client.get("/project/default/test-suites/latest-run", params={"agent": agent}).json()
    assert (latest["id"], latest["revision"]) == (down["id"], 1)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_run_that_measured_less_hides_no_regression(
    provider, client, editor, admin_id, upload, ingest_pending, make_agent, make_suite, run
):
    secret = upload("salaries.txt", SALARY, readers=[f"user:{admin_id}"])
    ingest_pending()
    suite = make_suite(
        case("What is the salary?", secret), case("Refund?", mustSay="Yes"), agent=make_agent()
    )
    provider.default = searching_agent()
    assert client.get(run(suite)).json()["scores"]["passRate"] == 1

    assert client.get(run(suite, judge=False)).json()["previous"]["passRate"] is None
    provider.default = Refuse(400, {"error": {"message": "No such model."}})
    assert editor.get(run(suite, by=editor)).json()["total"] == 1

    client.delete(f"/project/default/knowledgeSpecification/{secret}").raise_for_status()
    provider.default = searching_agent("No.", lambda _: False)
    last = client.get(run(suite)).json()
    assert [each["worse"] for each in last["results"]] == [["rank"], ["answer"]]
    assert (last["previous"]["hitRate"], last["previous"]["passRate"]) == (1, 1)
    assert client.get(f"{suite}/runs").json()["items"][0]["worse"] == 2


def test_what_came_from_a_restricted_source_shows_only_to_its_readers(
    provider, client, editor, admin_id, upload, ingest_pending, make_agent, make_suite, run
):
    secret = upload("salaries.txt", SALARY, readers=[f"user:{admin_id}"])
    returns = upload("returns.txt", RETURNS)
    ingest_pending()
    provider.default = searching_agent("Ninety thousand [1].")
    suite = make_suite(
        case("Is the salary ninety thousand?", secret),
        case("Can goods be returned?", returns, mustSay="Yes"),
        agent=make_agent(),
    )
    report = run(suite)
    assert client.get(report).json()["scores"]["passed"] == 1

    def assert_hidden():
        seen = editor.get(report).json()
        assert (seen["hidden"], seen["scores"]["searched"], seen["scores"]["passed"]) == (2, 1, 0)
        assert seen["results"][0]["answerWithheld"]
        shown = json.dumps([seen, editor.get(f"{suite}/questions").json()]).lower()
        assert not [word for word in ("ninety", "salar", secret) if word in shown]

    assert_hidden()
    assert editor.delete(suite).status_code == 403
    assert editor.post(f"{suite}/questions", json={"cases": [case("?", secret)]}).status_code == 404

    provider.requests.clear()
    own = editor.get(run(suite, by=editor)).json()
    assert (own["total"], own["hidden"], own["scores"]["passed"]) == (1, 0, 1)
    assert "crowns" not in json.dumps(provider.requests)

    client.delete(f"/project/default/knowledgeSpecification/{secret}").raise_for_status()
    assert_hidden()


def test_a_run_ends_as_failed_when_it_cannot_go_on(
    client, editor, installation, make_suite, run_queued
):
    suite = make_suite(case("Anything?", mustSay="No"))

    def start(by=client):
        return f"{suite}/runs/{by.post(f'{suite}/runs', json={}).json()['id']}"

    def failure(run):
        report = client.get(run).json()
        assert report["state"] == "failed"
        return report["message"]

    abandoned = start()
    claim_run(installation, "a worker that dies")
    assert client.get(abandoned).json()["state"] == "running"
    expire(installation, Lease)
    assert "worker stopped" in failure(abandoned)

    stopped, orphaned = start(), start(editor)
    client.post(f"{stopped}/stop").raise_for_status()
    with installation.transaction() as db:
        db.execute(delete(Member))
    run_queued()
    assert "stopped by admin" in failure(stopped)
    assert "no project" in failure(orphaned)
    assert client.post(f"{stopped}/stop").status_code == 409
