"""`citewell doctor` and `citewell move`."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from citewell_cli.terminal import plain

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check every configured part, and say how to fix faults."""
    from citewell_cli.checkup import examine

    failed = False
    for verdict, name, found, fix in examine():
        typer.echo(plain(f"{verdict:5} {name:16} {found}"))
        if fix:
            typer.echo(f"{'':22} Fix: {fix}")
        failed = failed or verdict == "FAIL"
    raise typer.Exit(failed)


@app.command()
def move() -> None:
    """Copy the data folder to the services in the settings."""
    from citewell_cli.workers import progress_bar
    from citewell_core.encryption import KEY_FILE
    from citewell_core.installation import Installation
    from citewell_core.operations import moving
    from citewell_core.settings import Settings

    settings = Settings()

    def copy_history() -> None:
        from citewell_pipelines import postgres
        from citewell_pipelines.instance import open_instance

        # Opening Dagster makes its tables. The data folder is not switched over to them yet.
        with TemporaryDirectory() as folder:
            elsewhere = settings.model_copy(update={"home": Path(folder)})
            with closing(Installation.open(elsewhere)) as installation, open_instance(installation):
                postgres.copy_history(settings)

    with progress_bar("Moving") as show:
        done = moving.move(settings, show, copy_history)
    typer.echo(f"Moved {done.sources} source(s): {', '.join(done.parts)}.")
    if "records" in done.parts and (key := settings.home / KEY_FILE).exists():
        typer.echo(f"On other machines, set CITEWELL_ENCRYPTION_KEY to the content of {key}.")
    for name in done.incomplete:
        typer.echo(plain(f"Missing: the stored content of {name}"), err=True)
    raise typer.Exit(1 if done.incomplete else 0)
