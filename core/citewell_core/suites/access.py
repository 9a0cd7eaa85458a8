"""Suites are for editors. What was drawn from a source shows only to that source's readers."""

from sqlalchemy import ColumnElement, Select, exists, select

from citewell_core.context import Context
from citewell_core.errors import NotFound
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.derived import shuts_out_of
from citewell_core.suites.records import (
    Case,
    CaseOrigin,
    CaseResult,
    Origin,
    ResultOrigin,
    Suite,
    SuiteRun,
)


def require_suite(ctx: Context, project_id: str, suite_id: str) -> Suite:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    suite = ctx.db.get(Suite, suite_id)
    if suite is None or suite.project_id != project_id:
        raise NotFound(f"There is no test suite {suite_id!r} in this project.")
    return suite


def require_run(ctx: Context, project_id: str, suite_id: str, run_id: str) -> SuiteRun:
    require_suite(ctx, project_id, suite_id)
    run = ctx.db.get(SuiteRun, run_id, populate_existing=True)
    if run is None or run.suite_id != suite_id:
        raise NotFound(f"This suite has no run {run_id!r}.")
    return run


def visible_cases(ctx: Context, suite: Suite) -> Select[Case]:
    hidden = exists().where(CaseOrigin.case_id == Case.id, _closed(ctx, suite, CaseOrigin))
    return select(Case).where(Case.suite_id == suite.id, ~hidden).order_by(Case.number)


def result_is_hidden(ctx: Context, suite: Suite, *, of_answer: bool) -> ColumnElement[bool]:
    """A condition on `CaseResult`: its question, or else its answer, is not for the caller."""
    return exists().where(
        ResultOrigin.result_id == CaseResult.id,
        ResultOrigin.of_answer == of_answer,
        _closed(ctx, suite, ResultOrigin),
    )


def _closed(ctx: Context, suite: Suite, origin: type[Origin]) -> ColumnElement[bool]:
    return shuts_out_of(ctx.actor, suite.project_id, origin.source_ref)
