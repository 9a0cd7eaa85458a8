from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell_core.projects.records import Invitation
from support.expiry import expire
from support.people import PASSWORD, assert_refused, ok, token_in


def invite(owner, **details):
    return token_in(ok(owner.post("/project/default/invitations", json=details))["url"])


def join(browser, token, username="ann"):
    joining = {"token": token, "username": username, "password": PASSWORD}
    return browser.post("/auth/join", json=joining)


def test_a_newcomer_can_search_and_chat_and_administer_nothing(client, new_browser):
    token, browser = invite(client), new_browser()
    offer = ok(browser.post("/auth/join/inspect", json={"token": token}))
    assert offer == {"projectName": "Default", "role": "viewer", "invitedBy": "Administrator"}
    assert_refused(join(browser, token, "Admin"), 409, "already")

    me = ok(join(browser, token))

    assert me["permissions"] == ["ai:chat:use"]
    assert [(each["id"], each["role"]) for each in me["projects"]] == [("default", "viewer")]
    assert ok(browser.get("/project/default/knowledgeSpecifications")) == []
    assert ok(client.get("/project/default/invitations")) == []


def test_an_invitation_admits_one_person(client, new_browser):
    token, browsers = invite(client), [new_browser() for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        answers = pool.map(join, browsers, [token] * 3, "abc")
    assert sorted(answer.status_code for answer in answers) == [200, 404, 404]
    assert ok(client.get("/users"))["total"] == 2


def test_invitations_end(installation, client, client_of, make_user, new_browser):
    owner_id = make_user("owner", "owner")
    by_former_owner, withdrawn = invite(client_of(owner_id)), invite(client)
    ok(client.put(f"/project/default/members/{owner_id}", json={"role": "editor"}))
    last = ok(client.get("/project/default/invitations"))[-1]
    ok(client.delete(f"/project/default/invitations/{last['id']}"))
    for token in (by_former_owner, withdrawn):
        assert_refused(join(new_browser(), token), 404, "withdrawn")

    expired = invite(client)
    expire(installation, Invitation)
    assert_refused(join(new_browser(), expired), 404, "expired")


def test_an_invitation_grants_no_more_than_its_author_could(
    client, client_of, make_user, new_browser
):
    owner = client_of(make_user("owner", "owner", role_ids=[]))
    powerful = {"roleIds": ["administrator"]}
    assert_refused(owner.post("/project/default/invitations", json=powerful), 403)
    assert ok(join(new_browser(), invite(owner)))["permissions"] == []
    me = ok(join(new_browser(), invite(client, **powerful), "bob"))
    assert me["user"]["roleIds"] == ["administrator", "member"]


def test_someone_with_an_account_accepts_without_being_lowered(client, client_of, make_user):
    link = {"token": invite(client, role="editor")}
    owner, ann = client_of(make_user("owner", "owner")), client_of(make_user("ann", None))
    assert ok(owner.post("/me/invitations", json=link))["role"] == "owner"
    assert ok(ann.post("/me/invitations", json=link))["role"] == "editor"
    assert link["token"] not in client.get("/logs/operations").text


def test_members_come_and_go_but_an_owner_stays(client, client_of, make_user, admin_id):
    members, ann_id = "/project/default/members", make_user("ann", None)
    ok(client.post(members, json={"username": "Ann", "role": "editor"}))
    assert_refused(client.post(members, json={"username": "ann"}), 409)
    assert_refused(client.put(f"{members}/{admin_id}", json={"role": "viewer"}), 409, "last owner")
    assert_refused(client.delete(f"{members}/{admin_id}"), 409, "last owner")
    ann = client_of(ann_id)
    assert_refused(ann.put(f"{members}/{ann_id}", json={"role": "owner"}), 403)
    make_user("stranger", None)
    names = [each["name"] for each in ok(ann.get("/project/default/directory"))]
    assert names == ["Administrator", "Member", "Administrator (admin)", "Ann (ann)"]
    ok(ann.delete(f"{members}/{ann_id}"))
    assert_refused(ann.get(members), 404)


def test_accounts_hold_projects_and_hide_from_each_other(client, client_of, make_user, upload):
    account = ok(client.post("/accounts", json={"name": "Acme"}))["id"]
    new = {"name": "Q3 Reports", "accountId": account}
    project = ok(client.post("/projects", json=new))["id"]
    assert project.startswith("q3-reports-")
    assert_refused(client.post("/projects", json=new), 409, "already")

    ann = client_of(make_user("ann", permissions=["project:add"]))
    assert [each["id"] for each in ok(ann.get("/accounts"))] == ["default"]
    assert_refused(ann.post("/projects", json=new), 404, "no account")
    assert ok(ann.post("/projects", json={"name": "Mine"}))["role"] == "owner"
    assert [each["name"] for each in ok(ann.get("/projects"))] == ["Default", "Mine"]

    ref = upload("a.txt", "Text.", project_id=project)
    assert_refused(client.delete(f"/project/{project}"), 409, "no sources")
    assert_refused(client.delete(f"/accounts/{account}"), 409, "still has projects")
    ok(client.delete(f"/project/{project}/knowledgeSpecification/{ref}"))
    ok(client.delete(f"/project/{project}"))
    ok(client.delete(f"/accounts/{account}"))
    assert_refused(client.delete("/project/default"), 409)


@pytest.mark.parametrize("what", ["account", "project"])
def test_creation_can_be_switched_off(client, monkeypatch, what):
    monkeypatch.setenv(f"CITEWELL_ALLOW_{what.upper()}_CREATION", "false")
    assert_refused(client.post(f"/{what}s", json={"name": "X"}), 403, "switched off")
