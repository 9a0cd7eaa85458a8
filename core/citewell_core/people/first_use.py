"""What a new installation starts with."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.people.actor import ADMIN_USERNAME
from citewell_core.people.records import User
from citewell_core.projects.records import DEFAULT_PROJECT, Member, Project, ProjectRole


def seed(db: Session) -> None:
    if db.scalar(select(User.id).limit(1)):
        return
    admin = User(
        username=ADMIN_USERNAME, display_name="Administrator", is_staff=True, is_superuser=True
    )
    db.add_all([admin, Project(id=DEFAULT_PROJECT, name="Default")])
    db.flush()
    db.add(Member(project_id=DEFAULT_PROJECT, user_id=admin.id, role=ProjectRole.OWNER))
