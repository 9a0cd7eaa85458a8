"""`citewell sync`."""

from pathlib import Path
from typing import Annotated

import typer

from citewell_cli.local import ProjectOption, UserOption, acting_locally, opened_for
from citewell_cli.restrictions import (
    OnlyDepartment,
    OnlyRole,
    OnlyUser,
    readers_named,
    tell_widening,
)

app = typer.Typer()


@app.command()
def sync(
    folder: Path,
    watch: Annotated[bool, typer.Option("--watch", help="Go on until interrupted.")] = False,
    save: Annotated[bool, typer.Option("--save", help="Have the server keep it in step.")] = False,
    forget: Annotated[
        bool, typer.Option("--forget", help="Stop a saved sync. Its sources stay.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Remove many sources without asking.")
    ] = False,
    project: ProjectOption = "default",
    user: UserOption = "admin",
    only_user: OnlyUser = None,
    only_role: OnlyRole = None,
    only_department: OnlyDepartment = None,
) -> None:
    """Mirror a folder's additions, edits, renames and deletions."""
    if forget:
        _forget(folder.resolve(), project, user)
        return
    from citewell_cli.syncing import SyncCommand
    from citewell_cli.workers import workers_for
    from citewell_core.context import acting_as
    from citewell_core.sources.access_preview import sources_in
    from citewell_core.sources.schemas import normalise_folder
    from citewell_core.sync.syncs import NewSync, open_sync

    with opened_for(user) as (installation, user_id), workers_for(installation) as workers:
        with acting_as(installation, user_id) as ctx:
            readers = readers_named(ctx, only_user, only_role, only_department)
            if readers:
                root = normalise_folder(str(folder.resolve()))
                tell_widening(ctx, project, sources_in(ctx, project, root), readers, root)
            opened = open_sync(
                ctx, project, NewSync(folder=str(folder.absolute()), readers=readers)
            )
            opened.saved = opened.saved or save
        command = SyncCommand(installation, workers, opened, user_id, removes_unasked=yes)
        is_complete = command.run_once()
        if save:
            typer.echo("Saved: `citewell serve` keeps this folder in step.")
        if watch:
            command.watch()
    raise typer.Exit(0 if is_complete else 1)


def _forget(folder: Path, project_id: str, username: str) -> None:
    from citewell_core.errors import NotFound
    from citewell_core.sync.syncs import list_syncs, stop_sync

    with acting_locally(username) as ctx:
        saved = {Path(sync.folder): sync.id for sync in list_syncs(ctx, project_id)}
        if folder not in saved:
            raise NotFound(f"There is no saved sync of {folder} in this project.")
        stop_sync(ctx, project_id, saved[folder])
    typer.echo("The server no longer follows this folder. Its sources stay.")
