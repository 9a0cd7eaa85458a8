"""`citewell ingest` and `citewell reindex`."""

import re
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from citewell_cli.local import ProjectOption, UserOption, opened_for
from citewell_cli.restrictions import OnlyDepartment, OnlyRole, OnlyUser, readers_named

app = typer.Typer()

_IS_URL = re.compile(r"[A-Za-z]+://").match


@app.command()
def ingest(
    targets: Annotated[
        list[str], typer.Argument(metavar="PATH_OR_URL...", help="Files, folders and web pages.")
    ],
    project: ProjectOption = "default",
    user: UserOption = "admin",
    only_user: OnlyUser = None,
    only_role: OnlyRole = None,
    only_department: OnlyDepartment = None,
) -> None:
    """Make files and pages searchable. What changed replaces itself; the rest is skipped."""
    started = time.monotonic()
    from citewell_cli.importing import Import
    from citewell_cli.workers import workers_for
    from citewell_core.context import acting_as
    from citewell_core.projects.access import require_project
    from citewell_core.projects.records import ProjectRole

    with opened_for(user) as (installation, user_id), workers_for(installation) as workers:
        with acting_as(installation, user_id) as ctx:
            require_project(ctx, project, ProjectRole.EDITOR)
            readers = readers_named(ctx, only_user, only_role, only_department)
        run = Import(installation, workers, user_id, project, readers)
        run.add_urls(filter(_IS_URL, targets))
        run.add_paths(Path(target) for target in targets if not _IS_URL(target))
        run.wait()
    typer.echo(run.summary(time.monotonic() - started))
    raise typer.Exit(1 if run.failures else 0)


@app.command()
def reindex() -> None:
    """Rebuild the index with the configured embedding model. Searches go on meanwhile."""
    from citewell_cli.workers import progress_bar, workers_for
    from citewell_core.installation import Installation
    from citewell_pipelines import reindexing

    with (
        closing(Installation.open()) as installation,
        workers_for(installation) as workers,
        progress_bar("Reindexing") as show,
    ):

        def report(done: int, total: int) -> None:
            workers.ensure()
            show(done, total)

        count = reindexing.reindex(installation, report)
    typer.echo(f"Indexed {count} source(s) with {installation.settings.embedding_model}.")
