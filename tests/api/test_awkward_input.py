"""Values that a database or an encoder refuses get a refusal, in the shape the schema gives."""

import json

import pytest
from sqlalchemy import select

from citewell_core.agents.records import AgentRevision
from citewell_core.refusals import REFUSAL_TYPES, as_refusal
from support.people import ok

PROJECT = "/project/default"
NUL, SURROGATE, HUGE = "a\x00b", "a\ud800b", 10**30

AWKWARD = [
    ("GET", "/users/a%00b", None),
    ("GET", "/users?search=a%00b", None),
    ("GET", f"/users?offset={HUGE}", None),
    ("GET", "/logs/logins?since=0001-01-01T00:00:00%2B23:59", None),
    ("GET", f"{PROJECT}/analytics?until=9999-12-31", None),
    ("GET", f"{PROJECT}/knowledge/none/pages/{HUGE}", None),
    ("POST", "/departments", {"name": NUL}),
    ("POST", "/departments", {"name": SURROGATE}),
    ("POST", "/departments", {"name": "x" * 30_000}),
    ("POST", "/ai/chat", {"text": "Hello", "conversationId": NUL}),
    ("POST", f"{PROJECT}/search", {"query": SURROGATE}),
    ("PUT", f"{PROJECT}/knowledgeSpecification/none", {"similarity": float("nan")}),
]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_awkward_values_are_refused(installation, client, database):
    for method, path, body in AWKWARD:
        content, headers = body and json.dumps(body), {"Content-Type": "application/json"}
        answer = client.request(method, path, content=content, headers=headers)
        assert answer.is_client_error and answer.json()["detail"], (path, body, answer.text)
    # A number that no schema has bounded, as a plug-in's tool may pass one on.
    with pytest.raises(REFUSAL_TYPES) as raised, installation.transaction() as db:
        db.execute(select(AgentRevision).filter_by(number=HUGE))
    assert as_refusal(raised.value).status == 422


def test_every_page_of_a_list_has_the_same_total(client, make_user):
    make_user("ann"), make_user("bob")
    for offset, shown in [(0, 2), (1, 2), (2, 1), (3, 0), (2**31 - 1, 0)]:
        page = ok(client.get("/users", params={"offset": offset, "limit": 2}))
        assert (len(page["items"]), page["total"]) == (shown, 3)


def test_the_schema_gives_the_media_type_of_every_answer(client, api_url):
    paths = ok(client.get(f"{api_url}/openapi.json"))["paths"]
    for path, operations in paths.items():
        for operation in operations.values():
            answers = operation["responses"]
            assert "200" not in answers or answers["200"].get("content"), path
            for failures in ("4XX", "5XX"):
                assert list(answers[failures]["content"]) == ["application/json"], path
