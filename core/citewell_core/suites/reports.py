"""Scores a run and compares it with earlier ones, over what the caller may see."""

from collections.abc import Collection
from functools import partial
from statistics import fmean

from sqlalchemy import func, select

from citewell_core.agents.access import require_agent
from citewell_core.agents.references import readable_names
from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.ingestion.history import DAGSTER_PATH
from citewell_core.people.permissions import Permission
from citewell_core.schema import Page, Paging, paginate
from citewell_core.suites.access import require_run, require_suite
from citewell_core.suites.comparing import (
    Outcome,
    Outcomes,
    Reader,
    earlier_outcomes,
    outcome_reader,
    what_got_worse,
)
from citewell_core.suites.records import CaseResult, RunState, SuiteRun, Verdict
from citewell_core.suites.schemas import (
    CaseContent,
    FoundPassage,
    ResultView,
    RunReport,
    RunSummary,
    Scores,
)

WORKER_STOPPED = "Its worker stopped before the end. Run it again."
NEWEST_RUNS = select(SuiteRun).order_by(SuiteRun.created_at.desc())


def list_runs(ctx: Context, project_id: str, suite_id: str, paging: Paging) -> Page[RunSummary]:
    require_suite(ctx, project_id, suite_id)
    runs = NEWEST_RUNS.where(SuiteRun.suite_id == suite_id)
    return paginate(ctx.db, runs, paging, partial(summarise, ctx, read=outcome_reader(ctx)))


def get_run(ctx: Context, project_id: str, suite_id: str, run_id: str) -> RunSummary:
    return summarise(ctx, require_run(ctx, project_id, suite_id, run_id))


def latest_run_summary(
    ctx: Context, project_id: str, agent_id: str, revision: int | None = None
) -> RunSummary | None:
    """The latest run of that revision, or else of any revision of the agent."""
    require_agent(ctx, project_id, agent_id)
    runs = NEWEST_RUNS.where(SuiteRun.agent_id == agent_id).limit(1)
    run = ctx.db.scalar(runs.where(SuiteRun.revision == revision)) or ctx.db.scalar(runs)
    return summarise(ctx, run) if run else None


def report_run(ctx: Context, project_id: str, suite_id: str, run_id: str) -> RunReport:
    run = require_run(ctx, project_id, suite_id, run_id)
    read = outcome_reader(ctx)
    outcomes, before = read(run), earlier_outcomes(ctx, run, read)
    query = select(CaseResult).filter_by(run_id=run.id).order_by(CaseResult.number)
    results = [each for each in ctx.db.scalars(query) if (each.case_id, each.version) in outcomes]
    refs = {hit["knowledgeRef"] for each in results for hit in each.hits}
    names = readable_names(ctx, project_id, refs | {each.source_ref or "" for each in results})

    def view(result: CaseResult) -> ResultView:
        key = result.case_id, result.version
        outcome, earlier = outcomes[key], before.get(key)
        # Done since its outcome was read, it has not been checked for the caller yet.
        shown = outcome.done and not outcome.withheld
        return ResultView(
            **dict(CaseContent.model_validate(result)),
            id=result.id,
            source_name=names.get(result.source_ref or ""),
            done=outcome.done,
            rank=outcome.rank,
            hits=[
                FoundPassage.model_validate(hit) if hit["knowledgeRef"] in names else None
                for hit in result.hits
            ],
            answer=result.answer if shown else None,
            unsupported=result.unsupported if shown else [],
            answer_withheld=outcome.withheld,
            verdict=outcome.verdict,
            reason=result.reason if shown else None,
            previous_rank=earlier.rank if earlier else None,
            worse=what_got_worse(outcome, earlier),
        )

    views = sorted(map(view, results), key=lambda each: (not each.worse, not has_failed(each)))
    return RunReport(**dict(_summary(ctx, run, outcomes, before)), results=views)


def has_failed(result: ResultView) -> bool:
    missed = result.done and result.source_ref is not None and result.rank is None
    return missed or result.verdict in (Verdict.FAILED, Verdict.ERROR)


def summarise(ctx: Context, run: SuiteRun, read: Reader | None = None) -> RunSummary:
    read = read or outcome_reader(ctx)
    return _summary(ctx, run, read(run), earlier_outcomes(ctx, run, read))


def has_lost_its_worker(run: SuiteRun) -> bool:
    return run.state is RunState.RUNNING and not (run.leased_until and run.leased_until > now())


def _summary(ctx: Context, run: SuiteRun, outcomes: Outcomes, before: Outcomes) -> RunSummary:
    counts = select(func.count(), func.count().filter(CaseResult.done))
    total, done = ctx.db.execute(counts.where(CaseResult.run_id == run.id)).one()
    lost = has_lost_its_worker(run)
    in_dagster = run.state is not RunState.QUEUED and ctx.actor.can(Permission.DAGSTER)
    return RunSummary(
        id=run.id,
        suite_id=run.suite_id,
        suite_name=run.suite.name,
        agent_id=run.agent_id,
        revision=run.revision,
        top_k=run.top_k,
        state=RunState.FAILED if lost else run.state,
        message=WORKER_STOPPED if lost else run.message,
        started_by=run.starter.username if run.starter else None,
        created_at=run.created_at,
        finished_at=run.finished_at,
        run_url=f"{DAGSTER_PATH}/runs/{run.dagster_run_id}" if in_dagster else None,
        done=done,
        total=total,
        hidden=total - sum(not each.withheld for each in outcomes.values()),
        scores=_scores(outcomes.values()),
        previous=_scores(before.values()) if before else None,
        worse=sum(bool(what_got_worse(each, before.get(key))) for key, each in outcomes.items()),
    )


def _scores(outcomes: Collection[Outcome]) -> Scores:
    ranks = [each.rank for each in outcomes if each.searched]
    passed, failed, errors = (
        sum(each.verdict is verdict for each in outcomes)
        for verdict in (Verdict.PASSED, Verdict.FAILED, Verdict.ERROR)
    )
    return Scores(
        searched=len(ranks),
        hit_rate=fmean(rank is not None for rank in ranks) if ranks else None,
        mrr=fmean(1 / rank if rank else 0 for rank in ranks) if ranks else None,
        passed=passed,
        failed=failed,
        errors=errors,
        pass_rate=passed / (passed + failed) if passed + failed else None,
    )
