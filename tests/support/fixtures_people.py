from contextlib import ExitStack

import pytest

from citewell_core.people.actor import user_id_of
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.permissions import Permission
from citewell_core.people.records import DataScope, Department, Role, User, UserRole
from citewell_core.projects.records import DEFAULT_PROJECT, Member, Project, ProjectRole
from support.people import PASSWORD


@pytest.fixture
def store(installation):
    """Saves a record with no checks, and returns it."""

    def save(record):
        with installation.transaction() as db:
            db.add(record)
        return record

    return save


@pytest.fixture
def make_project(store):
    return lambda project_id: store(Project(id=project_id, name=project_id.title())).id


@pytest.fixture
def make_department(store):
    return lambda name, parent_id=None: store(Department(name=name, parent_id=parent_id)).id


@pytest.fixture
def make_role(store):
    def make(name, permissions=(), data_scope="self", **columns):
        codes = [Permission(code) for code in permissions]
        role = Role(name=name, permissions=codes, data_scope=DataScope(data_scope), **columns)
        return store(role).id

    return make


@pytest.fixture
def make_user(store, make_role):
    """Returns the id of a new user, who has the Member role unless `role_ids` says otherwise.

    `permissions` come in a role of their own, with `data_scope`. `project_role=None` joins no
    project. Other arguments are columns, such as `is_staff` and `department_id`.
    """

    def make(
        username,
        project_role="viewer",
        permissions=(),
        *,
        project_id=DEFAULT_PROJECT,
        role_ids=(MEMBER_ROLE,),
        data_scope="all",
        **columns,
    ):
        if permissions:
            role_ids = [*role_ids, make_role(f"Role of {username}", permissions, data_scope)]
        roles = [UserRole(role_id=role_id) for role_id in role_ids]
        columns.setdefault("display_name", username.title())
        user = store(User(username=username, roles=roles, **columns))
        if project_role:
            store(Member(project_id=project_id, user_id=user.id, role=ProjectRole(project_role)))
        return user.id

    return make


@pytest.fixture
def new_browser(api_url):
    """Makes clients that keep cookies and send Origin, as the web app's pages do."""
    from support.servers import http_client

    with ExitStack() as clients:
        yield lambda: clients.enter_context(
            http_client(base_url=f"{api_url}/api/v1", headers={"Origin": api_url}, timeout=120)
        )


@pytest.fixture
def signed_in(installation, new_browser):
    """`signed_in(username)` gives the user PASSWORD if they have none, and signs a browser in."""
    from citewell_core.people.passwords import hash_password

    def sign_in(username):
        with installation.transaction() as db:
            user = db.get_one(User, user_id_of(db, username))
            user.password_hash = user.password_hash or hash_password(PASSWORD)
        browser = new_browser()
        attempt = {"username": username, "password": PASSWORD}
        browser.post("/auth/sign-in", json=attempt).raise_for_status()
        return browser

    return sign_in
