"""Calls every route, as found in the app itself, so that a new unguarded one fails here.

A route is held to the strictest rule unless it is listed below: outside a project it needs a
permission that members lack, and inside one a viewer may only GET.
"""

import re
from dataclasses import dataclass

import pytest
from fastapi import APIRouter
from fastapi.routing import iter_route_contexts

from citewell_api.app import create_app
from citewell_api.dependencies import PROJECT, Caller
from citewell_core.people.principals import Principal
from support.openapi import Examples
from support.servers import loopback

PUBLIC = re.compile(r"/openapi\.json|/api/v1/health.*|/api/v1/auth/.*|/api/v1/ai/mcp(/uploads/.*)?")
# Routes about the caller's own things. They must still refuse to touch another person's.
PERSONAL = re.compile(r"/v1/.*|/api/v1/(me|assistant|ai/chat|ai/conversations|ai/messages)(/.*)?")
PERSONAL_LISTS = {"list_projects", "list_accounts", "get_account"}
VIEWERS_MAY_POST = re.compile(r".*/(search|support)")

SAFE = ("GET", "HEAD")


@dataclass
class Call:
    name: str
    method: str
    template: str
    path: str
    options: dict
    names_a_real_object: bool

    def by(self, client):
        url = client.base_url.copy_with(path=self.path)
        with client.stream(self.method, url, **self.options) as answer:
            # A stream that was let through might never end.
            return answer.status_code, answer.read().decode() if answer.is_error else ""


def calls_of(app, owner, known):
    """A valid request for each route. It names an object of the owner's wherever one can be had."""
    schema = app.openapi()
    examples = Examples(schema, str(owner.base_url))

    def existing(template, collection):
        url = owner.base_url.copy_with(path=collection)
        creation = schema["paths"].get(template, {}).get("post")
        if creation and "201" in creation["responses"]:
            made = owner.post(url, **examples.request(creation))
            if made.is_success:
                return made.json().get("id")
        listed = owner.get(url).json() if "get" in schema["paths"].get(template, {}) else []
        items = listed.get("items", []) if isinstance(listed, dict) else listed
        return items[-1].get("id") if items else None

    def fill(template):
        path, real = template, True
        for parameter in re.finditer(r"\{(\w+)\}", template):
            above = template[: parameter.start() - 1]
            if above not in known:
                known[above] = known.get(parameter[1]) or existing(above, path.split("/{")[0])
            real = real and known[above] is not None
            path = path.replace(parameter[0], str(known[above] or 1), 1)
        return path, real

    for route in iter_route_contexts(app.routes):
        for method in sorted(route.methods or ()):
            if not PUBLIC.fullmatch(route.path):
                operation = schema["paths"].get(route.path_format, {}).get(method.lower(), {})
                path, real = fill(route.path_format)
                yield Call(route.name, method, route.path, path, examples.request(operation), real)


def refuses(call, who, status, text):
    """Whether this is the right refusal. A 422, or a 404 for a made-up id, proves no guard."""
    in_project = PROJECT in call.template
    if who == "nobody":
        return status == 401
    if status == 403:
        return True
    if in_project and who == "outsider":
        return status == 404 and "no project" in text
    if in_project and (call.method in SAFE or VIEWERS_MAY_POST.fullmatch(call.template)):
        return status < 500  # Viewers may read, so there is no guard to prove.
    if PERSONAL.fullmatch(call.template) and "{" in call.template:
        return status == 404
    if PERSONAL.fullmatch(call.template) or call.name in PERSONAL_LISTS:
        return status != 500
    return status == 404 and "{" in call.template and call.names_a_real_object


def unguarded(calls, callers):
    return [
        f"{call.method} {call.template} as {who}: {answer}"
        for call in calls
        for who, client in callers.items()
        if not refuses(call, who, *(answer := call.by(client)))
    ]


@pytest.fixture
def callers(client_of, make_user, make_project):
    outsider = make_user("outsider", "owner", project_id=make_project("other"))
    return {
        "nobody": client_of(None),
        "outsider": client_of(outsider),
        "viewer": client_of(make_user("viewer")),
    }


def test_every_route_refuses_those_it_should(installation, client, callers, upload, admin_id):
    known = {
        "projectId": "default",
        "ref": upload("note.txt", "A note."),
        f"/api/v1{PROJECT}/members": admin_id,
    }
    calls = list(calls_of(create_app(installation), client, known))

    assert len(calls) > 60
    found = unguarded(calls, callers)
    assert not found, "\n".join(found)


def test_the_check_finds_routes_with_no_guard(installation, client, callers):
    router = APIRouter(prefix="/api/v1")
    router.get("/forgot-sign-in", name="a")(lambda: "secret")

    @router.get("/forgot-permission")
    def forgot_permission(ctx: Caller): ...

    @router.post(f"{PROJECT}/forgot-role")
    def forgot_role(ctx: Caller, body: Principal): ...

    app = create_app(installation)
    app.include_router(router)
    with loopback(app) as url:
        for each in (client, *callers.values()):
            each.base_url = f"{url}/api/v1"
        calls = calls_of(app, client, {"projectId": "default"})
        found = unguarded([call for call in calls if "forgot" in call.path], callers)

    assert [re.search(r"forgot.*?:", line)[0] for line in found] == [
        "forgot-sign-in as nobody:",
        "forgot-sign-in as outsider:",
        "forgot-sign-in as viewer:",
        "forgot-permission as outsider:",
        "forgot-permission as viewer:",
        "forgot-role as outsider:",
        "forgot-role as viewer:",
    ]
