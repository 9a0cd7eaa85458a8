import json
import re

import pytest
from pydantic import ValidationError

from citewell_assistant.registry import registry
from support.openapi import Examples
from support.people import assert_refused, ok

PROJECT = "/project/default"


def test_every_write_refuses_an_unknown_field(client, api_url):
    schema = ok(client.get(f"{api_url}/openapi.json"))
    examples = Examples(schema, api_url)
    writes = [
        (method, re.sub(r"\{\w+\}", "1", path), examples.request(operation))
        for path, operations in schema["paths"].items()
        for method, operation in operations.items()
        if method != "get" and path.startswith("/api/v1/") and "/ai/mcp/" not in path
    ]
    assert len(writes) > 80
    for method, path, options in writes:
        kind = "data" if "files" in options else "json"
        options[kind] = (options.get(kind) or {}) | {"colour": "red"}
        answer = client.request(method, api_url + path, **options)
        assert answer.json() == {"detail": "Unknown field: 'colour'."}, (method, path)


def test_every_read_with_a_token_refuses_an_unknown_filter(client, api_url):
    for path, operations in ok(client.get(f"{api_url}/openapi.json"))["paths"].items():
        if path.startswith("/api/v1/") and "security" in operations.get("get", {}):
            answer = client.get(api_url + re.sub(r"\{\w+\}", "1", path), params={"colour": "red"})
            assert answer.json() == {"detail": "Unknown field: 'colour'."}, path
    assert_refused(client.get(f"{PROJECT}/knowledgeSpecifications?tags=a"), 422, "'tags'")
    ok(client.get("/health?probe=1"))


def test_a_misspelt_change_is_refused_whole(client, client_of, upload):
    ref = upload("leave.txt", "Thirty days.")
    source, bulk = f"{PROJECT}/knowledgeSpecification/{ref}", f"{PROJECT}/knowledgeSpecifications"
    assert_refused(client.put(source, json={"name": "New", "readers": []}), 422, "'readers'")
    for body, name in [({"tags": ["a"]}, "'tags'"), ({"changes": {"tag": "a"}}, "'changes.tag'")]:
        assert_refused(client.post(f"{bulk}/bulk/update", json={"refs": [ref], **body}), 422, name)
    assert_refused(client.delete(source, params={"forever": True}), 422, "'forever'")
    assert_refused(client.put("/me", json={"name": "New"}), 422, "'name'")
    assert ok(client.get(source))["name"] == "leave.txt"
    assert ok(client.get("/logs/operations"))["items"][0]["status"] == 422

    stranger = {"Authorization": "Bearer cw_wrong"}
    assert_refused(client_of(None).put(source, json={"colour": 1}, headers=stranger), 401)
    for awkward in ({"a\ud800": 1}, {f"{n}" * 200: 1 for n in range(1000)}, [1], None):
        headers = {"Content-Type": "application/json"}
        answer = client.put(source, content=json.dumps(awkward), headers=headers)
        assert answer.status_code == 422 and len(answer.text) < 2000


def test_what_was_read_can_be_sent_back(client, upload, admin_id):
    source = f"{PROJECT}/knowledgeSpecification/{upload('leave.txt', 'Thirty days.')}"
    for path, field in [(source, "name"), (PROJECT, "name"), (f"/users/{admin_id}", "displayName")]:
        assert ok(client.put(path, json=ok(client.get(path)) | {field: "New"}))[field] == "New"
    user = ok(client.get("/me"))["user"] | {"displayName": "Newer"}
    assert ok(client.put("/me", json=user))["user"]["displayName"] == "Newer"

    suite = ok(client.post(f"{PROJECT}/test-suites", json={"name": "Leave"}))
    questions = f"{PROJECT}/test-suites/{suite['id']}/questions"
    ok(client.post(questions, json={"cases": [{"question": "How long?", "mustSay": "Thirty"}]}))
    copy = ok(client.get(questions))["items"][0] | {"question": "How many days?"}
    assert ok(client.post(questions, json={"cases": [copy]}))["added"] == 1


def test_what_is_created_disabled_is_disabled(client, make_user):
    """`enabled` is a field of these routes' answers, so it would not be refused."""
    make_user("eve")
    for path, body in {
        "/users": {"username": "ann"},
        "/roles": {"name": "Auditor"},
        "/departments": {"name": "Audit"},
        "/menus": {"title": "Wiki", "path": "https://example.org"},
        "/ai/mcp-clients": {"name": "Editor", "actAs": ["eve"]},
    }.items():
        assert ok(client.post(path, json=body | {"enabled": False}))["enabled"] is False, path


def test_a_tool_refuses_an_unknown_field_at_any_depth():
    question = {"question": "How long?", "mustsay": "Thirty"}
    with pytest.raises(ValidationError, match="mustsay"):
        registry().tools["suite_add_questions"].validate({"suite_id": "1", "questions": [question]})
