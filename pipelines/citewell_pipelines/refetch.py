"""The schedule that keeps web pages current. Each page's own schedule is in the database."""

from datetime import timedelta

from dagster import (
    DagsterRunStatus,
    DefaultScheduleStatus,
    OpExecutionContext,
    RunRequest,
    RunsFilter,
    ScheduleEvaluationContext,
    SkipReason,
    job,
    op,
    schedule,
)

from citewell_core.database import now
from citewell_core.web_pages.refetching import any_due, refetch_due

_UNDER_WAY = [DagsterRunStatus.STARTING, DagsterRunStatus.STARTED]
# A full disk or a restored backup can leave a run under way for ever. Rounds may safely overlap.
_PATIENCE = timedelta(minutes=15)


@op(required_resource_keys={"installation"})
def check_due_pages(context: OpExecutionContext) -> None:
    outcomes = refetch_due(context.resources.installation)
    context.add_output_metadata({str(outcome): count for outcome, count in outcomes.items()})


@job(
    name="refetch", description="Checks the web pages that are due, and queues those that changed."
)
def refetch_job() -> None:
    check_due_pages()


@schedule(
    name="refetch_web_pages",
    cron_schedule="* * * * *",
    job=refetch_job,
    default_status=DefaultScheduleStatus.RUNNING,
    required_resource_keys={"installation"},
)
def refetch_schedule(context: ScheduleEvaluationContext) -> RunRequest | SkipReason:
    if not any_due(context.resources.installation):
        return SkipReason("No web page is due.")
    recent = RunsFilter(
        job_name=refetch_job.name, statuses=_UNDER_WAY, created_after=now() - _PATIENCE
    )
    if context.instance.get_runs_count(recent):
        return SkipReason("The previous round is still under way.")
    return RunRequest()
