"""What a new installation starts with."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.operations.records import Identity
from citewell_core.people.actor import ADMIN_USERNAME
from citewell_core.people.pages import AGENTS, PAGES, WORK
from citewell_core.people.permissions import Level, Permission
from citewell_core.people.records import DataScope, Menu, Role, User, UserRole
from citewell_core.projects.records import (
    DEFAULT_ACCOUNT,
    DEFAULT_PROJECT,
    Account,
    Member,
    Project,
    ProjectRole,
)

MEMBER_ROLE = "member"
ADMINISTRATOR_ROLE = "administrator"


def seed(db: Session) -> None:
    """Runs after every migration, so that an upgrade's new pages get their menus."""
    known = set(db.scalars(select(Menu.id)))
    db.add_all(
        Menu(**page._asdict(), position=10 * number, built_in=True)
        for number, page in enumerate(PAGES, start=1)
        if page.id not in known
    )
    if db.scalar(select(User.id).limit(1)) is None:
        db.add_all([Identity(), *_first_roles()])
        db.flush()
        _add_administrator(db)


def _first_roles() -> list[Role]:
    member = Role(
        id=MEMBER_ROLE,
        name="Member",
        description="Searches and chats in their projects. Newcomers get this role.",
        permissions=[Permission.CHAT],
        menu_ids=[page.id for page in PAGES if page.group in (WORK, AGENTS)],
    )
    administrator = Role(
        id=ADMINISTRATOR_ROLE,
        name="Administrator",
        description="Manages people, providers and logs. Changes also need a staff account.",
        permissions=[code for code in Permission if code.level is not Level.SUPERUSER],
        data_scope=DataScope.ALL,
        menu_ids=[page.id for page in PAGES],
    )
    return [member, administrator]


def _add_administrator(db: Session) -> None:
    admin = User(
        username=ADMIN_USERNAME,
        display_name="Administrator",
        is_staff=True,
        is_superuser=True,
        roles=[UserRole(role_id=ADMINISTRATOR_ROLE)],
    )
    db.add(admin)
    db.flush()
    for record in (
        Account(id=DEFAULT_ACCOUNT, name="Default", owner_id=admin.id),
        Project(id=DEFAULT_PROJECT, name="Default"),
        Member(project_id=DEFAULT_PROJECT, user_id=admin.id, role=ProjectRole.OWNER),
    ):
        db.add(record)
        db.flush()
