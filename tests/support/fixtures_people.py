import pytest

from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.permissions import Permission
from citewell_core.people.records import DataScope, Department, Role, User, UserRole
from citewell_core.projects.records import DEFAULT_PROJECT, Member, Project, ProjectRole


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
