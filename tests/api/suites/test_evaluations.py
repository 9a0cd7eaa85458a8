import json

import pytest
from sqlalchemy import update

from citewell_core.database import now
from citewell_core.evaluations.filling import accepted
from citewell_core.evaluations.queue import MAX_TRIES, evaluate_next
from citewell_core.evaluations.records import EvaluationResult
from citewell_core.evaluations.schemas import OutputElement
from support.models import searching_agent
from support.provider import Refuse
from support.serving import serving
from support.waiting import wait_for

EVALUATIONS = "/project/default/evaluations"
ELEMENTS = [
    {"name": "Answered", "type": "yes_no"},
    {"name": "Clarity", "type": "number", "minimum": 0, "maximum": 5},
    {"name": "Topic", "type": "choice", "choices": ["Returns", "Other"]},
    {"name": "Summary", "type": "text"},
]
DEFINITION = {"name": "Quality", "groups": [{"name": "General", "elements": ELEMENTS}]}
FILLED = {"Answered": False, "Clarity": 0, "Topic": "Returns", "Summary": "About refunds."}


@pytest.fixture
def activated(client):
    def activate(**changes):
        made = client.post(EVALUATIONS, json=DEFINITION | changes).raise_for_status().json()
        path = f"{EVALUATIONS}/{made['id']}"
        client.put(f"{path}/active", json={"revision": 1}).raise_for_status()
        return path

    return activate


@pytest.fixture
def ask(provider, make_agent, openai_of, admin_id):
    make_agent()

    def converse(*texts, model="helper"):
        messages = []
        for text in texts:
            messages.append({"role": "user", "content": text})
            answer = openai_of(admin_id).chat.completions.create(model=model, messages=messages)
            messages.append({"role": "assistant", "content": answer.choices[0].message.content})

    return converse


@pytest.fixture
def later(installation):
    """Lets all that waits fall due."""

    def pass_time():
        with installation.transaction() as db:
            db.execute(update(EvaluationResult).filter_by(state="waiting").values(due_at=now()))

    return pass_time


def results(client, path):
    return client.get(f"{path}/results").json()["items"]


def test_turns_are_filled_in_later_and_invalid_output_is_an_error(
    provider, installation, client, activated, ask, make_agent
):
    path, other = activated(), activated(name="Other", agentId=make_agent("Other"))
    ask("First?", "Second?")
    assert [each["state"] for each in results(client, path)] == ["waiting"] * 2
    assert len(provider.requests) == 2

    provider.script(json.dumps(FILLED), json.dumps(FILLED | {"Clarity": 9}))
    while evaluate_next(installation):
        pass
    invalid, valid = results(client, path)
    assert {each["element"]: each["value"] for each in valid["values"]} == FILLED
    assert valid["values"][0]["value"] is False
    assert (invalid["state"], invalid["values"]) == ("error", [])
    assert "Clarity" in invalid["error"]
    assert "Second?" not in provider.sent(2)
    assert results(client, other) == []


def test_the_evaluating_model_is_told_what_is_unsupported(provider, installation, activated, ask):
    activated()
    provider.script("It costs $77.", json.dumps(FILLED))
    ask("What does it cost?")
    assert evaluate_next(installation)
    told = provider.requests[-1]["messages"][-1]["content"].splitlines()[-1]
    assert json.loads(told)["notFoundInPassages"] == ["It costs $77."]


def test_the_servers_workers_do_the_filling_in(provider, home, client, activated, ask):
    path = activated()
    provider.default = json.dumps(FILLED)
    ask("First?")
    with serving(home, only=("api", "workers")):
        wait_for(lambda: results(client, path)[0]["state"] == "done", 180)


def test_a_conversation_is_evaluated_once_when_it_pauses(
    provider, installation, client, activated, ask, later
):
    path = activated(scope="conversation")
    ask("First?", "Second?")
    assert not evaluate_next(installation)
    later()
    provider.script(json.dumps(FILLED))
    assert evaluate_next(installation)
    assert [each["state"] for each in results(client, path)] == ["done"]
    assert "First?" in provider.sent()


def test_a_failing_provider_is_tried_again_and_then_reported(
    provider, installation, client, activated, ask, later
):
    path, states = activated(), []
    ask("First?")
    provider.default = Refuse(400, {"error": {"message": "No such model."}})
    while evaluate_next(installation):
        states.append(results(client, path)[0]["state"])
        later()
    assert states == ["waiting"] * (MAX_TRIES - 1) + ["error"]


def test_results_show_only_to_readers_of_the_sources(
    provider, client, editor, admin_id, activated, ask, upload, ingest_pending
):
    upload("pay.txt", "The director earns a fortune.", readers=[f"user:{admin_id}"])
    ingest_pending()
    path = activated()
    provider.default = searching_agent("A fortune [1].")
    ask("What does the director earn?")
    assert [len(results(by, path)) for by in (client, editor)] == [1, 0]


def test_an_edit_is_a_draft_and_a_stale_one_is_refused(client, editor, activated):
    path = activated()
    shorter = DEFINITION | {"groups": [{"name": "General", "elements": ELEMENTS[:3]}]}
    edited = client.put(path, json={"baseRevision": 1, "definition": shorter}).json()
    assert (edited["latest"], edited["active"]) == (2, 1)
    stale = editor.put(path, json={"baseRevision": 1, "definition": DEFINITION | {"name": "Mine"}})
    assert (stale.status_code, "element Summary" in stale.text) == (409, True)
    twice = DEFINITION | {"groups": [{"name": "General", "elements": ELEMENTS * 2}]}
    assert "Two elements" in client.put(path, json={"baseRevision": 2, "definition": twice}).text


@pytest.mark.parametrize(
    ("at", "forgiven", "refused"),
    [
        (0, {True: 1, " No": 0}, [1, "maybe", None]),
        (1, {"4.5": 4.5, 5: 5}, [True, -1, "nan", "4/5", [4]]),
        (2, {"returns": "Returns"}, ["Return", 0]),
        (3, {"": ""}, [3, {}]),
    ],
)
def test_only_a_value_of_the_elements_type_is_accepted(at, forgiven, refused):
    element = OutputElement(**ELEMENTS[at])
    assert {value: accepted(element, value) for value in forgiven} == forgiven
    assert {accepted(element, value) for value in refused} == {None}
