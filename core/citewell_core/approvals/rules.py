"""Who may decide a request. Buttons, routes and tools all ask here."""

from itertools import pairwise

from sqlalchemy import Select, or_, select

from citewell_core.agents.access import is_editor
from citewell_core.agents.records import AgentRevision
from citewell_core.agents.schemas import AgentContent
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


def authors_of(ctx: Context, approval: Approval) -> set[str | None]:
    """Whoever saved the revision, or changed a field that differs from the published one.

    So a colleague's small edit, or a copy, does not free the writer to approve their own text.
    """
    base = approval.replaces or 0
    # A preview can be older than the published revision, and then all its history counts.
    since = base if base < approval.revision else 0
    revisions = ctx.db.scalars(
        select(AgentRevision)
        .filter_by(agent_id=approval.agent_id)
        .where(AgentRevision.number.between(since, approval.revision))
        .order_by(AgentRevision.number)
    ).all()
    history = [*revisions] if since else [None, *revisions]
    proposed = _changed(history[0], revisions[-1])
    return {revisions[-1].created_by} | {
        after.created_by
        for before, after in pairwise(history)
        if after and proposed & _changed(before, after)
    }


def _changed(before: AgentRevision | None, after: AgentRevision) -> set[str]:
    fields = AgentContent.model_fields
    return {f for f in fields if (getattr(before, f, None) or None) != (getattr(after, f) or None)}


def reviewer_of(ctx: Context, approval: Approval) -> User | None:
    """None, which leaves it to any editor, also once the named reviewer can no longer decide."""
    if approval.reviewer_id is None:
        return None
    is_open = approval.state is ApprovalState.PENDING
    if is_open and approval.reviewer_id in authors_of(ctx, approval):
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
    if ctx.actor.id in authors_of(ctx, approval):
        return Denied("Nobody decides on changes that they wrote.")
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
