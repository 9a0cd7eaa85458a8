"""`citewell test`."""

from typing import Annotated

import typer

from citewell_cli.local import ProjectOption, UserOption, opened_for

app = typer.Typer()


def _threshold(what: str) -> object:
    return typer.Option(min=0, max=1, help=f"The least {what}.", show_default=False)


@app.command(name="test")
def run_test_suite(
    suite: Annotated[str, typer.Argument(help="The suite's name or id.")],
    min_hit_rate: Annotated[float | None, _threshold("hit rate; 0.8 unless given")] = None,
    min_mrr: Annotated[float | None, _threshold("mean reciprocal rank")] = None,
    min_pass_rate: Annotated[
        float | None, _threshold("share of right answers; 0.8 unless given")
    ] = None,
    fail_on_worse: Annotated[
        bool, typer.Option("--fail-on-worse", help="Also fail if any question got worse.")
    ] = False,
    judge: Annotated[bool, typer.Option(help="Have the agent answer, and judge that.")] = True,
    revision: Annotated[int | None, typer.Option(help="The agent's newest by default.")] = None,
    top_k: Annotated[int, typer.Option(help="How many passages count.")] = 5,
    project: ProjectOption = "default",
    user: UserOption = "admin",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's report.")] = False,
) -> None:
    """Run a test suite. It exits with 1 if a score is below its threshold."""
    from citewell_cli import suite_runs
    from citewell_cli.terminal import plain
    from citewell_core.suites.schemas import RunRequest

    request = RunRequest(revision=revision, top_k=top_k, judge=judge)
    with opened_for(user) as (installation, user_id):
        report = suite_runs.run_to_its_end(installation, user_id, project, suite, request)
    typer.echo(report.model_dump_json() if as_json else plain(suite_runs.describe(report)))
    least = suite_runs.Thresholds(min_hit_rate, min_mrr, min_pass_rate, fail_on_worse)
    shortfalls = list(suite_runs.shortfalls(report, least))
    for shortfall in shortfalls:
        typer.echo(plain(f"Failed: {shortfall}"), err=True)
    raise typer.Exit(1 if shortfalls else 0)
