from datetime import timedelta

from dagster import DagsterRunStatus, build_schedule_context

from citewell_core.database import now
from citewell_pipelines import refetch
from citewell_pipelines.definitions import defs


def test_a_round_that_never_ended_does_not_stop_the_schedule(installation, runner, monkeypatch):
    def tick():
        resources = {"installation": installation}
        with build_schedule_context(instance=runner.instance, resources=resources) as context:
            return refetch.refetch_schedule.evaluate_tick(context).run_requests

    monkeypatch.setattr(refetch, "any_due", lambda _installation: True)
    job = defs.resolve_job_def(refetch.refetch_job.name)
    runner.instance.create_run_for_job(job, status=DagsterRunStatus.STARTING)
    assert not tick()
    monkeypatch.setattr(refetch, "now", lambda: now() + timedelta(hours=1))
    assert len(tick()) == 1
