from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell_core.people.permissions import Level, Permission
from support.people import PASSWORD, assert_refused, ok, token_in

EVERY_CODE = [code for code in Permission if code.level is not Level.SUPERUSER]


@pytest.fixture
def tree(make_department):
    sales = make_department("Sales")
    return {"sales": sales, "north": make_department("North", sales), "law": make_department("Law")}


@pytest.fixture
def manager(client_of, make_user, tree):
    """Has every permission, over Sales and what is below it."""
    return client_of(
        make_user(
            "manager",
            permissions=EVERY_CODE,
            data_scope="department_and_below",
            department_id=tree["sales"],
            is_staff=True,
        )
    )


def usernames(answer):
    return {item["username"] for item in ok(answer)["items"]}


@pytest.mark.parametrize(
    ("scope", "seen"),
    [
        ("all", {"admin", "sales", "north", "law"}),
        ("department", {"sales"}),
        ("department_and_below", {"sales", "north"}),
        ("chosen", {"law"}),
        ("self", set()),
    ],
)
def test_the_data_scope_narrows_people_departments_and_logs(
    client, client_of, make_user, make_role, tree, scope, seen
):
    role = make_role("Auditor", EVERY_CODE, scope, department_ids=[tree["law"]])
    auditor = client_of(make_user("me", role_ids=[role], department_id=tree["sales"]))
    others = [client_of(make_user(name, department_id=id_)) for name, id_ in tree.items()]
    for each in (client, auditor, *others):
        ok(each.put("/me", json={}))

    assert usernames(auditor.get("/users")) == seen | {"me"}
    assert usernames(auditor.get("/logs/operations")) == seen | {"me"}
    assert {each["name"].lower() for each in ok(auditor.get("/departments"))} == seen - {"admin"}


def test_administrative_writes_need_staff(client_of, make_user):
    reader = client_of(make_user("ann", permissions=EVERY_CODE))
    ok(reader.get("/departments"))
    assert_refused(reader.post("/departments", json={"name": "X"}), 403, "staff")


def test_disabling_applies_on_the_next_request(client, client_of, make_user, make_role, tree):
    role = make_role("Reader", [Permission.USER_LIST])
    user_id = make_user("ann", role_ids=[role], department_id=tree["north"])
    ann = client_of(user_id)
    for path, status in [
        (f"/roles/{role}", 403),
        (f"/departments/{tree['north']}", 401),
        (f"/departments/{tree['sales']}", 401),
        (f"/users/{user_id}", 401),
    ]:
        ok(ann.get("/users"))
        ok(client.put(path, json={"enabled": False}))
        assert_refused(ann.get("/users"), status)
        ok(client.put(path, json={"enabled": True}))


def test_nobody_grants_permissions_they_lack(client_of, make_user, admin_id):
    codes = ["sys:role:add", "sys:role:edit", "sys:user:add", "sys:user:edit"]
    clerk_id = make_user("clerk", permissions=codes, is_staff=True)
    clerk, stronger = client_of(clerk_id), make_user("boss", role_ids=["administrator"])
    more = {"permissions": ["ai:provider:edit"]}

    for answer in (
        clerk.post("/roles", json={"name": "X", **more}),
        clerk.put("/roles/member", json=more),
        clerk.put("/roles/administrator", json={"enabled": False}),
        clerk.put(f"/users/{clerk_id}", json={"roleIds": ["administrator"]}),
        clerk.put(f"/users/{stronger}", json={"enabled": False}),
        clerk.post("/users", json={"username": "x", "roleIds": ["administrator"]}),
    ):
        assert_refused(answer, 403, "you do not hold")
    for answer in (
        clerk.put(f"/users/{clerk_id}", json={"isSuperuser": True}),
        clerk.post("/users", json={"username": "x", "isSuperuser": True}),
        clerk.put(f"/users/{admin_id}", json={"displayName": "X"}),
        clerk.post(f"/users/{make_user('ann')}/password-link"),
    ):
        assert_refused(answer, 403, "Only a superuser")
    assert ok(clerk.get("/me"))["permissions"] == ["ai:chat:use", *codes[2:], *codes[:2]]
    ok(clerk.post("/roles", json={"name": "X", "permissions": codes}))


def test_nobody_widens_a_scope_past_their_own(manager, make_user, make_role, tree):
    ann = make_user("ann", department_id=tree["north"])
    shared = make_role("Shared")
    lawyer = make_user("lawyer", role_ids=[shared], department_id=tree["law"])

    assert_refused(manager.post("/roles", json={"name": "X", "dataScope": "all"}), 403, "wider")
    assert_refused(manager.put(f"/roles/{shared}", json={"dataScope": "department"}), 403, "wider")
    chosen = {"name": "X", "dataScope": "chosen", "departmentIds": [tree["law"]]}
    assert_refused(manager.post("/roles", json=chosen), 404, "data scope")
    assert_refused(manager.put(f"/users/{ann}", json={"departmentId": tree["law"]}), 404)
    assert_refused(manager.put(f"/users/{ann}", json={"departmentId": None}), 403)
    assert_refused(manager.put(f"/users/{lawyer}", json={"departmentId": tree["north"]}), 404)
    assert_refused(manager.put(f"/departments/{tree['law']}", json={"name": "X"}), 404)
    assert_refused(manager.put(f"/departments/{tree['north']}", json={"leaderId": lawyer}), 404)
    ok(manager.put(f"/users/{ann}", json={"departmentId": tree["sales"]}))


def test_an_administrator_cannot_let_themselves_into_restricted_sources(
    client_of, make_user, make_role, tree, upload
):
    board = make_role("Board")
    upload("minutes.txt", "Secret.", readers=[f"role:{board}", f"department:{tree['law']}"])
    me = make_user("it", role_ids=["administrator"], is_staff=True, department_id=tree["north"])
    it = client_of(me)

    for answer in (
        it.put(f"/users/{me}", json={"roleIds": ["administrator", board]}),
        it.put(f"/users/{me}", json={"departmentId": tree["law"]}),
        it.put(f"/departments/{tree['sales']}", json={"parentId": tree["law"]}),
        it.post("/users", json={"username": "puppet", "roleIds": [board]}),
    ):
        assert_refused(answer, 403, "restricted sources")
    ok(it.put(f"/users/{make_user('chair', role_ids=[board])}", json={"displayName": "Chair"}))


def test_the_last_administrator_stays(client, client_of, make_user, admin_id):
    for answer in (
        client.put(f"/users/{admin_id}", json={"enabled": False}),
        client.put(f"/users/{admin_id}", json={"isSuperuser": False}),
        client.delete(f"/users/{admin_id}"),
    ):
        assert_refused(answer, 409, "last administrator")

    def step_down(user_id):
        return clients[user_id].put(f"/users/{user_id}", json={"isSuperuser": False}).status_code

    ids = [admin_id, *(make_user(f"root{number}", is_superuser=True) for number in range(3))]
    clients = {user_id: client_of(user_id) for user_id in ids}
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(step_down, ids)) == [200, 200, 200, 409]


def test_a_projects_last_owner_is_not_deleted(client, manager, make_user, make_project, tree):
    project = make_project("merger")
    ann, bob = (
        make_user(name, "owner", project_id=project, department_id=tree["north"])
        for name in ("ann", "bob")
    )
    with ThreadPoolExecutor(2) as pool:
        answers = {
            answer.status_code: answer
            for answer in pool.map(client.delete, [f"/users/{ann}", f"/users/{bob}"])
        }
    assert answers.keys() == {204, 409}
    assert_refused(answers[409], 409, "last owner of 'Merger'")
    last = answers[409].url
    assert_refused(manager.delete(last), 409, "last owner of 1 project that you are not in")
    ok(manager.put(last, json={"enabled": False}))


def test_only_a_superuser_vouches_for_an_address(client, client_of, manager, tree):
    def verifier(answer):
        found = ok(answer)
        return found.get("user", found)["emailVerifiedBy"]

    new = {"username": "ann", "email": "ann@example.org", "departmentId": tree["north"]}
    assert verifier(manager.post("/users", json=new | {"username": "other"})) is None
    created = client.post("/users", json=new)
    assert verifier(created) == "administrator"
    ann, path = client_of(created.json()["id"]), f"/users/{created.json()['id']}"
    assert verifier(ann.put("/me", json={"email": "ann@example.org"})) == "administrator"

    claimed = {"email": "boss@example.org"}
    assert verifier(ann.put("/me", json=claimed | {"emailVerifiedBy": "issuer"})) is None
    assert verifier(client.put(path, json=ok(client.get(path)))) is None  # Saving is not vouching.
    assert_refused(manager.put(path, json={"emailVerified": True}), 403, "superuser")
    assert verifier(client.put(path, json={"emailVerified": True})) == "administrator"
    assert verifier(manager.put(path, json={"email": "chief@example.org"})) is None
    assert verifier(client.put(path, json={"email": "ann@example.org"})) == "administrator"
    assert verifier(client.put(path, json={"email": None})) is None


def test_a_created_user_chooses_a_password_by_link(client, new_browser, tree):
    new = {"username": " Zoë ", "email": "", "departmentId": tree["law"]}
    user = ok(client.post("/users", json=new))
    assert_refused(client.post("/users", json={"username": "ZOË"}), 409, "already")
    browser = new_browser()
    chosen = {"token": token_in(user["passwordLink"]), "password": PASSWORD}
    assert ok(browser.post("/auth/setup", json=chosen))["projects"] == []
    assert usernames(client.get("/users", params={"search": "OË"})) == {"zoë"}
    assert usernames(client.get("/users", params={"departmentId": tree["law"]})) == {"zoë"}
    assert usernames(client.get("/users", params={"roleId": "administrator"})) == {"admin"}

    link = ok(client.post(f"/users/{user['id']}/password-link"))["url"]
    ok(new_browser().post("/auth/setup", json=chosen | {"token": token_in(link)}))
    assert_refused(browser.get("/me"), 401)

    ok(client.put(f"/departments/{tree['law']}", json={"leaderId": user["id"]}))
    ok(client.delete(f"/users/{user['id']}"))
    assert ok(client.get(f"/departments/{tree['law']}"))["leaderId"] is None


def test_departments_stay_a_tree(client, tree, admin_id):
    sales, north = (f"/departments/{tree[name]}" for name in ("sales", "north"))
    assert_refused(client.put(sales, json={"parentId": tree["north"]}), 422, "into itself")
    assert_refused(client.put(sales, json={"name": "law"}), 409, "already")
    assert_refused(client.delete(sales), 409, "Move")
    moved = ok(client.put(sales, json={"parentId": tree["law"], "leaderId": admin_id}))
    assert moved["leaderName"] == "Administrator"
    paths = [each["path"] for each in ok(client.get("/departments"))]
    assert paths == ["Law", "Law / Sales", "Law / Sales / North"]
    assert ok(client.put(north, json={"parentId": None, "name": None}))["path"] == "North"
    ok(client.delete(sales))

    parent = tree["north"]
    for _ in range(31):
        parent = ok(client.post("/departments", json={"name": "D", "parentId": parent}))["id"]
    assert_refused(client.post("/departments", json={"name": "D", "parentId": parent}), 422, "32")
    assert_refused(client.put(north, json={"parentId": tree["law"]}), 422, "32")


def test_roles_hold_only_known_codes(client):
    for code, words in (("sys:all", "permissions"), ("sys:dagster:use", "superusers")):
        assert_refused(client.post("/roles", json={"name": "X", "permissions": [code]}), 422, words)
    assert [each["code"] for each in ok(client.get("/permissions"))] == EVERY_CODE
    assert_refused(client.delete("/roles/member"), 409)


def test_navigation_shows_what_roles_hold_and_permissions_allow(client, client_of, make_user):
    ann = client_of(make_user("ann"))

    def shown():
        return [menu["id"] for menu in ok(ann.get("/me"))["menus"]]

    assert shown()[:3] == ["chat", "search", "knowledge"]
    wiki = ok(client.post("/menus", json={"title": "Wiki", "path": "https://wiki.example/"}))["id"]
    ok(client.put("/roles/member", json={"menuIds": ["search", "chat", "users", wiki]}))
    assert shown() == ["chat", "search", wiki]
    ok(client.put("/menus/search", json={"enabled": False}))
    ok(client.delete(f"/menus/{wiki}"))
    assert shown() == ["chat"]
    assert ok(client.get("/logs/operations", params={"search": "/menus/search"}))["total"] == 1
    ok(client.put("/roles/member", json={"description": "Still valid without the link."}))
    assert_refused(client.delete("/menus/chat"), 409)
    for path in ("javascript:alert(1)", "//other.example", "/\\other.example", "/\t/other.example"):
        assert_refused(client.post("/menus", json={"title": "X", "path": path}), 422, "path")


def test_the_operation_log_filters_pages_and_keeps_no_secret(client, client_of, make_user, upload):
    ref = upload("merger.txt", "Secret.")
    ok(client.post("/users", json={"username": "ann", "password": PASSWORD}))
    ok(client.put(f"/project/default/knowledgeSpecification/{ref}", json={"name": "Merger plan"}))
    assert_refused(client_of(make_user("bob")).post("/roles", json={"name": "X"}), 403)

    def operations(**params):
        page = ok(client.get("/logs/operations", params=params))
        return [item["operation"] for item in page["items"]], page["total"]

    assert operations(offset=1, limit=1) == (["update_source"], 3)
    assert operations(succeeded=False) == operations(username="Bob") == (["create_role"], 1)
    assert operations(search="/users") == (["create_user"], 1)
    assert operations(search="%") == operations(before="2020-01-01") == ([], 0)
    log = client.get("/logs/operations", params={"since": "2020-01-01"}).text
    assert '"username":"ann"' in log
    assert PASSWORD not in log
    assert "Merger" not in log
