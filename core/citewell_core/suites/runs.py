"""Starts and stops runs. The table of runs is their queue, and a lease says who works on one."""

import uuid
from functools import partial

from sqlalchemy import Select, delete, func, select, update
from sqlalchemy.orm import Session, selectinload

from citewell_core.agents.access import require_agent, require_revision
from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import Conflict, Invalid
from citewell_core.ingestion import bells, leases
from citewell_core.ingestion.records import Lease
from citewell_core.installation import Installation, after_commit
from citewell_core.suites.access import require_run, require_suite, visible_cases
from citewell_core.suites.records import Case, CaseResult, ResultOrigin, RunState, Suite, SuiteRun
from citewell_core.suites.reports import summarise
from citewell_core.suites.schemas import CaseContent, RunRequest, RunSummary

KEPT_RUNS = 100
MAX_QUEUED = 20


def start_run(ctx: Context, project_id: str, suite_id: str, request: RunRequest) -> RunSummary:
    """Of the questions that the caller can see, as they are now."""
    suite = require_suite(ctx, project_id, suite_id)
    cases = ctx.db.scalars(visible_cases(ctx, suite).options(selectinload(Case.origins))).all()
    if not cases:
        raise Invalid("This suite has no questions yet.")
    queued = select(func.count(SuiteRun.id)).join(Suite).where(Suite.project_id == project_id)
    if ctx.db.execute(queued.where(SuiteRun.state == RunState.QUEUED)).scalar_one() >= MAX_QUEUED:
        raise Conflict(f"{MAX_QUEUED} test runs are waiting in this project already.")
    run = SuiteRun(
        suite_id=suite.id,
        agent_id=suite.agent_id,
        revision=_revision(ctx, suite, request.revision),
        user_id=ctx.actor.id,
        top_k=request.top_k,
        judge=request.judge,
        dagster_run_id=str(uuid.uuid4()),
    )
    ctx.db.add(run)
    ctx.db.flush()
    ctx.db.add_all(_blank_result(run, case) for case in cases)
    newest = select(SuiteRun.id).filter_by(suite_id=suite.id).order_by(SuiteRun.created_at.desc())
    ctx.db.execute(delete(SuiteRun).where(SuiteRun.id.in_(newest.offset(KEPT_RUNS))))
    after_commit(ctx.db, partial(bells.ring, ctx.installation))
    return summarise(ctx, require_run(ctx, project_id, suite_id, run.id))


def stop_run(ctx: Context, project_id: str, suite_id: str, run_id: str) -> RunSummary:
    """Its worker notices after the questions that are under way."""
    require_run(ctx, project_id, suite_id, run_id)
    if not end_run(ctx.db, run_id, f"It was stopped by {ctx.actor.username}."):
        raise Conflict("This run has ended already.")
    return summarise(ctx, require_run(ctx, project_id, suite_id, run_id))


def end_run(db: Session, run_id: str, failure: str | None = None) -> bool:
    """Tells whether it was still open."""
    outcome = {"state": RunState.FAILED, "message": failure} if failure else {}
    ended = (
        update(SuiteRun)
        .where(SuiteRun.id == run_id, SuiteRun.state.in_([RunState.QUEUED, RunState.RUNNING]))
        .values({"state": RunState.FINISHED, "finished_at": now(), **outcome})
    )
    return bool(db.scalar(ended.returning(SuiteRun.id)))


def next_queued() -> Select[str]:
    queued = select(SuiteRun.dagster_run_id).filter_by(state=RunState.QUEUED)
    return queued.order_by(SuiteRun.created_at).limit(1)


def claim_run(installation: Installation, holder: str) -> Lease | None:
    """From here on, a run that is open and has no lease has lost its worker."""
    while True:
        with installation.transaction() as db:
            run_id = db.scalar(next_queued())
            if run_id is None:
                return None
            lease = Lease(subject=run_id, run_id=run_id, holder=holder)
            queued = update(SuiteRun).filter_by(dagster_run_id=run_id, state=RunState.QUEUED)
            started = queued.values(state=RunState.RUNNING).returning(SuiteRun.id)
            if db.scalar(started) and leases.take(installation, db, lease):
                return lease
            db.rollback()


def is_held(installation: Installation, run_id: str) -> bool:
    """Whether a worker still has it, as one does for a moment after its end."""
    with installation.transaction() as db:
        return bool(db.scalar(select(SuiteRun.leased_until > now()).where(SuiteRun.id == run_id)))


def _revision(ctx: Context, suite: Suite, number: int | None) -> int | None:
    if suite.agent_id:
        agent = require_agent(ctx, suite.project_id, suite.agent_id)
        return require_revision(ctx.db, agent, number).number
    if number:
        raise Invalid("This suite tests no agent, so there is no revision to choose.")
    return None


def _blank_result(run: SuiteRun, case: Case) -> CaseResult:
    return CaseResult(
        **dict(CaseContent.model_validate(case)),
        run_id=run.id,
        case_id=case.id,
        number=case.number,
        version=case.version,
        origins=[ResultOrigin(source_ref=origin.source_ref) for origin in case.origins],
    )
