"""Who may decide a request. Buttons, routes and tools all ask here."""

from sqlalchemy import Select, or_, select

from citewell_core.agents.access import is_editor
from citewell_core.approvals.records import Approval, ApprovalState
from citewell_core.context import Context
from citewell_core.errors import CitewellError, Conflict, Denied, NotFound
from citewell_core.people.records import User
from citewell_core.projects.access import project_role, require_project
from citewell_core.projects.records import Member, ProjectRole


def require_approval(ctx: Context, project_id: str, approval_id: str) -> Approval:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    approval = ctx.db.get(Approval, approval_id)
    if approval is None or approval.agent.project_id != project_id:
        raise NotFound(f"There is no request {approval_id!r} in this project.")
    return approval


def possible_reviewers(project_id: str) -> Select[User]:
    editors = select(Member.user_id).where(
        Member.project_id == project_id, Member.role != ProjectRole.VIEWER
    )
    return select(User).where(User.enabled, or_(User.id.in_(editors), User.is_superuser))


def reviewer_of(ctx: Context, approval: Approval) -> User | None:
    """None, which leaves it to any editor, also once the named reviewer can no longer decide."""
    if approval.reviewer_id is None:
        return None
    able = possible_reviewers(approval.agent.project_id)
    return ctx.db.scalar(able.where(User.id == approval.reviewer_id))


def objection_to_deciding(ctx: Context, approval: Approval) -> CitewellError | None:
    """To approving, rejecting and transferring alike."""
    if not is_editor(ctx, approval.agent.project_id):
        return Denied("Only the project's editors and owners decide requests.")
    if approval.requester_id == ctx.actor.id:
        return Denied("Nobody decides their own request.")
    if closed := _objection_if_closed(approval):
        return closed
    reviewer = reviewer_of(ctx, approval)
    if reviewer and reviewer.id != ctx.actor.id:
        return Denied(f"This request waits for {reviewer.username}.")
    return None


def objection_to_withdrawing(ctx: Context, approval: Approval) -> CitewellError | None:
    is_owner = project_role(ctx, approval.agent.project_id) is ProjectRole.OWNER
    if approval.requester_id != ctx.actor.id and not is_owner:
        return Denied("Only whoever made a request, or a project owner, can withdraw it.")
    return _objection_if_closed(approval)


def _objection_if_closed(approval: Approval) -> Conflict | None:
    if approval.state is ApprovalState.PENDING:
        return None
    return Conflict(f"This request has already been {approval.state}.")
