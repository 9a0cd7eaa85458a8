import pytest
from sqlalchemy import select

from citewell_core.gateway.records import McpCredential
from citewell_core.people.records import Department
from citewell_core.people.secrets import hash_token
from support.people import PASSWORD, ok, token_in

ISSUING = ["ai:mcp:list", "ai:mcp:edit"]


@pytest.fixture
def issuer_id(make_user):
    return make_user("issuer", "editor", ISSUING, is_staff=True)


def test_a_credential_acts_only_for_whom_it_may(knock, issue, make_user, store):
    for name in ("ann", "bob"):
        make_user(name)
    make_user("off", enabled=False)
    make_user("shut", department_id=store(Department(name="Closed", enabled=False)).id)
    make_user("roleless", role_ids=())
    everyone = ("ann", "bob", "admin", "off", "shut", "roleless", "unknown", None)

    def admitted(*act_as, **fields):
        token = issue(*act_as, name=f"{act_as} {fields}", **fields)["token"]
        statuses = {user: knock(token, user).status_code for user in everyone}
        assert set(statuses.values()) <= {200, 403}
        return [user for user, status in statuses.items() if status == 200]

    assert admitted("ANN") == ["ann", None]
    assert admitted("*", allowSuperuser=True) == ["ann", "bob"]
    assert admitted("admin") == []
    assert admitted("admin", "bob", allowSuperuser=True) == ["bob", "admin"]


def test_changes_apply_on_the_next_request(knock, issue, client, make_user, installation):
    make_user("ann")
    credential = issue("ann", tools=["knowledge_search"])
    path, token = f"/ai/mcp-clients/{credential['id']}", credential["token"]
    with installation.transaction() as db:
        assert db.scalar(select(McpCredential.token_hash)) == hash_token(token)
    assert token not in client.get("/ai/mcp-clients").text

    assert client.put(path, json={"enabled": False}).json()["tools"] == ["knowledge_search"]
    assert knock(token).status_code == 401
    assert client.put(path, json={"enabled": True, "tools": None}).json()["tools"] is None
    assert knock(token).status_code == 200
    new = client.post(f"{path}/regenerate").json()["token"]
    assert (knock(token).status_code, knock(new).status_code) == (401, 200)
    client.delete(path)
    assert knock(new).status_code == 401


def test_mistakes_are_named(client):
    for fields in ({"actAs": ["ghost"]}, {"tools": ["ghost"]}, {"tools": ["knowledge_delete"]}):
        answer = client.post("/ai/mcp-clients", json={"name": "a", "actAs": ["*"], **fields})
        assert answer.status_code == 422 and next(iter(fields.values()))[0] in answer.text


def test_nobody_manages_a_credential_that_reaches_further(
    client_of, issuer_id, issue, make_user, make_project, upload
):
    make_user("peer")
    make_user("owner", "owner")
    make_user("auditor", permissions=["log:login:list"])
    make_user("elsewhere", project_id=make_project("other"))
    upload("pay.txt", "Salaries.", readers=[f"user:{make_user('reader')}"])
    issuer = client_of(issuer_id)
    own = issuer.post("/ai/mcp-clients", json={"name": "own", "actAs": ["peer", "issuer"]}).json()

    for further in ("*", "admin", "owner", "auditor", "elsewhere", "reader"):
        theirs = f"/ai/mcp-clients/{issue(further, name=further)['id']}"
        answers = [
            issuer.post("/ai/mcp-clients", json={"name": "new", "actAs": [further]}),
            issuer.put(f"/ai/mcp-clients/{own['id']}", json={"actAs": [further]}),
            issuer.put(theirs, json={"actAs": ["peer"]}),
            issuer.post(f"{theirs}/regenerate"),
        ]
        assert [answer.status_code for answer in answers] == [403] * 4, further
    raised = issuer.put(f"/ai/mcp-clients/{own['id']}", json={"allowSuperuser": True})
    assert raised.status_code == 403


def test_a_credential_does_not_grow_with_the_user_it_acts_for(
    knock, client, client_of, issuer_id, make_user, upload
):
    peer = make_user("peer")
    new = {"name": "own", "actAs": ["peer"]}
    own = client_of(issuer_id).post("/ai/mcp-clients", json=new).json()
    assert knock(own["token"]).status_code == 200
    upload("pay.txt", "Salaries.", readers=[f"user:{peer}"])
    assert knock(own["token"]).status_code == 403
    taken_over = client.post(f"/ai/mcp-clients/{own['id']}/regenerate").json()
    assert knock(taken_over["token"]).status_code == 200


def test_a_password_reset_ends_what_a_thief_could_have_made(
    knock, issue, client, client_of, make_user, new_browser
):
    user_id = make_user("robbed", "owner", ISSUING, is_staff=True)
    script, browser, bystanders = client_of(user_id), new_browser(), issue("robbed")
    credential = ok(script.post("/ai/mcp-clients", json={"name": "Mine", "actAs": ["robbed"]}))
    invitation = ok(script.post("/project/default/invitations", json={"role": "viewer"}))

    def statuses_after_a_link():
        link = ok(client.post(f"/users/{user_id}/password-link"))["url"]
        ok(browser.post("/auth/setup", json={"token": token_in(link), "password": PASSWORD}))
        answers = (
            script.get("/me"),
            knock(credential["token"]),
            browser.post("/auth/join/inspect", json={"token": token_in(invitation["url"])}),
            knock(bystanders["token"]),
        )
        return [answer.status_code for answer in answers]

    assert statuses_after_a_link() == [200, 200, 200, 200]  # A first password.
    assert statuses_after_a_link() == [401, 401, 404, 200]
    renewed = ok(browser.post(f"/ai/mcp-clients/{credential['id']}/regenerate"))
    assert knock(renewed["token"]).status_code == 200
