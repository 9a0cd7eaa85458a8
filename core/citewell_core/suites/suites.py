"""Lists, creates, edits and deletes suites."""

from sqlalchemy import func, select, update

from citewell_core.agents.access import require_agent, require_revision
from citewell_core.agents.records import Agent
from citewell_core.context import Context
from citewell_core.editing import require_free_name
from citewell_core.errors import Conflict, Denied, NotFound
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.suites.access import require_suite, visible_cases
from citewell_core.suites.records import Case, Suite, SuiteRun
from citewell_core.suites.reports import NEWEST_RUNS, summarise
from citewell_core.suites.schemas import NewSuite, SuiteChanges, SuiteView


def list_suites(ctx: Context, project_id: str) -> list[SuiteView]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    query = select(Suite).filter_by(project_id=project_id).order_by(func.lower(Suite.name))
    return [_view(ctx, suite) for suite in ctx.db.scalars(query).all()]


def get_suite(ctx: Context, project_id: str, suite_id: str) -> SuiteView:
    return _view(ctx, require_suite(ctx, project_id, suite_id))


def suite_named(ctx: Context, project_id: str, name_or_id: str) -> SuiteView:
    suites = list_suites(ctx, project_id)
    for suite in suites:
        if name_or_id.strip().lower() in (suite.id, suite.name.lower()):
            return suite
    known = ", ".join(suite.name for suite in suites) or "none"
    raise NotFound(f"There is no test suite {name_or_id!r}. This project has: {known}.")


def create_suite(ctx: Context, project_id: str, new: NewSuite) -> SuiteView:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    _check(ctx, project_id, new)
    suite = Suite(project_id=project_id, **dict(new))
    ctx.db.add(suite)
    ctx.db.flush()
    return _view(ctx, suite)


def update_suite(ctx: Context, project_id: str, suite_id: str, changes: SuiteChanges) -> SuiteView:
    suite = require_suite(ctx, project_id, suite_id)
    new = NewSuite.model_validate(dict(NewSuite.model_validate(suite)) | changes.given())
    _check(ctx, project_id, new, suite.id)
    unchanged = update(Suite).filter_by(id=suite.id, version=changes.base_version)
    saved = ctx.db.scalar(
        unchanged.values(version=changes.base_version + 1, **dict(new)).returning(Suite.id)
    )
    ctx.db.refresh(suite)
    view = _view(ctx, suite)
    if not saved:
        raise Conflict(
            "Your edit was not saved, because someone has changed this suite since. It is now "
            f"named {view.name!r} and tests {view.agent_name or 'the search alone'}."
        )
    return view


def delete_suite(ctx: Context, project_id: str, suite_id: str) -> None:
    """With its runs. Nobody deletes questions that they cannot see."""
    suite = require_suite(ctx, project_id, suite_id)
    if ctx.db.scalar(select(func.count()).where(Case.suite_id == suite.id)) != _count(ctx, suite):
        raise Denied("This suite holds questions about sources that you may not read.")
    ctx.db.delete(suite)
    ctx.db.flush()


def _check(ctx: Context, project_id: str, new: NewSuite, own_id: str = "") -> None:
    others = Suite.project_id == project_id, Suite.id != own_id
    require_free_name(ctx.db, "a test suite", Suite.name, new.name, *others)
    if new.agent_id:
        require_agent(ctx, project_id, new.agent_id)


def _count(ctx: Context, suite: Suite) -> int:
    counted = visible_cases(ctx, suite).with_only_columns(func.count(Case.id)).order_by(None)
    return ctx.db.execute(counted).scalar_one()


def _view(ctx: Context, suite: Suite) -> SuiteView:
    agent = ctx.db.get(Agent, suite.agent_id) if suite.agent_id else None
    run = ctx.db.scalar(NEWEST_RUNS.where(SuiteRun.suite_id == suite.id).limit(1))
    return SuiteView(
        id=suite.id,
        name=suite.name,
        version=suite.version,
        agent_id=suite.agent_id,
        agent_name=require_revision(ctx.db, agent).name if agent else None,
        case_count=_count(ctx, suite),
        latest_run=summarise(ctx, run) if run else None,
    )
