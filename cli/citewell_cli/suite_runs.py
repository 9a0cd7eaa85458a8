"""What `citewell test` does: start a run, watch it to its end, and hold it to thresholds."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from citewell_cli.workers import progress_bar, workers_for
from citewell_core.context import acting_as
from citewell_core.installation import Installation
from citewell_core.suites import reports, runs
from citewell_core.suites.records import RunState, Verdict
from citewell_core.suites.schemas import ResultView, RunReport, RunRequest, RunSummary
from citewell_core.suites.suites import suite_named

_POLL_SECONDS = 0.25
_USUAL_THRESHOLD = 0.8


class Thresholds(NamedTuple):
    hit_rate: float | None
    mrr: float | None
    pass_rate: float | None
    fail_on_worse: bool


def run_to_its_end(
    installation: Installation, user_id: str, project_id: str, name: str, request: RunRequest
) -> RunReport:
    with workers_for(installation) as workers, progress_bar("Testing") as show:
        with acting_as(installation, user_id) as ctx:
            run = runs.start_run(ctx, project_id, suite_named(ctx, project_id, name).id, request)
        try:
            while run.state in (RunState.QUEUED, RunState.RUNNING):
                workers.ensure()
                show(run.done, run.total)
                time.sleep(_POLL_SECONDS)
                with acting_as(installation, user_id) as ctx:
                    run = reports.get_run(ctx, project_id, run.suite_id, run.id)
            while workers.are_own and runs.is_held(installation, run.id):
                time.sleep(_POLL_SECONDS)  # Or its Dagster run would be cut short and look failed.
        except BaseException:
            with installation.transaction() as db:
                runs.end_run(db, run.id, "The command that started it was interrupted.")
            raise
    with acting_as(installation, user_id) as ctx:
        return reports.report_run(ctx, project_id, run.suite_id, run.id)


def describe(report: RunReport) -> str:
    scores = report.scores
    lines = [
        f"{', '.join(faults)}: {result.question}"
        for result in report.results
        if (faults := list(_faults(result)))
    ]
    revision = f", revision {report.revision}" if report.revision else ""
    lines.append(f"{report.suite_name}{revision}: {report.done} of {report.total} questions")
    if scores.searched:
        lines.append(f"Hit rate {scores.hit_rate:.2f}, MRR {scores.mrr:.2f} (top {report.top_k})")
    if scores.passed or scores.failed or scores.errors:
        lines.append(
            f"Answers: {scores.passed} passed, {scores.failed} failed, {scores.errors} not judged"
        )
    if report.previous:
        lines.append(f"Worse than when last measured: {report.worse}")
    elif report.state is RunState.FINISHED:
        lines.append("No earlier run measured the same, so nothing was compared.")
    if report.message and report.state is RunState.FINISHED:
        lines.append(report.message)
    return "\n".join(lines)


def shortfalls(run: RunSummary, least: Thresholds) -> Iterator[str]:
    """A threshold that was given must be measured. The usual one holds only where it was."""
    if run.state is not RunState.FINISHED:
        yield f"The run did not finish. {run.message}"
        return
    scores = run.scores
    measures = [
        ("hit rate", scores.hit_rate, least.hit_rate, _USUAL_THRESHOLD),
        ("MRR", scores.mrr, least.mrr, 0),
        ("pass rate", scores.pass_rate, least.pass_rate, _USUAL_THRESHOLD),
    ]
    for name, score, given, usual in measures:
        threshold = usual if given is None else given
        if score is None and given:
            yield f"The {name} was not measured."
        elif score is not None and round(score, 9) < threshold:
            yield f"The {name} of {score:.3f} is below {threshold:g}."
    if scores.errors:
        yield f"{scores.errors} answer(s) could not be judged."
    elif run.agent_id and run.message:
        yield f"{run.message} To test the search only, pass --no-judge."
    elif scores.hit_rate is None and scores.pass_rate is None:
        yield "Nothing was measured."
    if least.fail_on_worse and run.worse:
        yield f"{run.worse} question(s) got worse."


def _faults(result: ResultView) -> Iterator[str]:
    if result.worse:
        yield "Worse"
    if result.done and result.source_ref and result.rank is None:
        yield "Not found"
    elif "rank" in result.worse:
        yield f"Rank {result.previous_rank} to {result.rank}"
    if result.verdict in (Verdict.FAILED, Verdict.ERROR):
        what = "Wrong answer" if result.verdict is Verdict.FAILED else "Not judged"
        yield f"{what} ({result.reason})"
