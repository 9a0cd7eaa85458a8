"""Hands queued test runs to Dagster. They have workers of their own, so ingestion never waits."""

from citewell_core.suites.runs import claim_run
from citewell_pipelines.runner import Runner
from citewell_pipelines.suites import suite_job


def run_next_suite(runner: Runner, holder: str) -> bool:
    """Takes the oldest queued run to its end, and tells whether there was one."""
    lease = claim_run(runner.installation, holder)
    if lease:
        runner.run_job(suite_job.name, lease)
    return lease is not None
