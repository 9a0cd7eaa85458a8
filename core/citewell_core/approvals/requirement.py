"""Whether a project publishes agents only by approval."""

from sqlalchemy import delete
from sqlalchemy.orm import Session

from citewell_core.approvals.records import ApprovalRequirement
from citewell_core.context import Context
from citewell_core.database import upsert
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Schema


class Requirement(Schema):
    required: bool


def is_required(db: Session, project_id: str) -> bool:
    return db.get(ApprovalRequirement, project_id) is not None


def get_requirement(ctx: Context, project_id: str) -> Requirement:
    require_project(ctx, project_id, ProjectRole.VIEWER)
    return Requirement(required=is_required(ctx.db, project_id))


def set_requirement(ctx: Context, project_id: str, requirement: Requirement) -> Requirement:
    require_project(ctx, project_id, ProjectRole.OWNER)
    if requirement.required:
        row = upsert(ctx.db, ApprovalRequirement).values(project_id=project_id)
        ctx.db.execute(row.on_conflict_do_nothing())
    else:
        ctx.db.execute(delete(ApprovalRequirement).filter_by(project_id=project_id))
    return requirement
