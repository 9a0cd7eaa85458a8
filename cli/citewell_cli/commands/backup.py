"""`citewell backup` and `citewell restore`."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from citewell_cli.terminal import plain

app = typer.Typer()

_PASSPHRASE = "CITEWELL_BACKUP_PASSPHRASE"
_WITHOUT_KEY = "saved secrets, such as providers' keys, must be entered again"


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The archive to write, such as citewell.tar.gz.")],
    with_key: Annotated[
        bool,
        typer.Option(
            "--with-key",
            help=f"Ask for a passphrase, and include the encryption key under it. "
            f"Setting {_PASSPHRASE} does the same without asking.",
        ),
    ] = False,
) -> None:
    """Write everything to one archive. The server may keep running."""
    from citewell_core.backup.writing import write_backup
    from citewell_core.database import SQLITE_FILE, postgres_url
    from citewell_core.errors import NotFound
    from citewell_core.installation import Installation
    from citewell_core.settings import Settings

    settings = Settings()
    if not (settings.database_url or (settings.home / SQLITE_FILE).exists()):
        raise NotFound(f"There is no Citewell data in {settings.home}. Is CITEWELL_HOME set?")
    passphrase = os.environ.get(_PASSPHRASE)
    if with_key and not passphrase:
        passphrase = typer.prompt("Passphrase", hide_input=True, confirmation_prompt=True)
    # Opening writes to the data folder, whose disk may be full. SQLite's copy is migrated instead.
    opened = Installation.open(settings) if postgres_url(settings) else Installation(settings)
    with _explaining_disk_errors(file.absolute().parent), closing(opened) as installation:
        done = write_backup(installation, file, passphrase)
    megabytes = file.stat().st_size / 2**20
    typer.echo(f"Backed up {done.manifest.sources} source(s) to {file} ({megabytes:.1f} MB).")
    if not passphrase:
        typer.echo(
            f"The encryption key is left out (see --with-key): after a restore, {_WITHOUT_KEY}."
        )
    _report_incomplete(done.incomplete)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A backup.")],
    without_key: Annotated[
        bool, typer.Option("--without-key", help="Leave out the encryption key and its passphrase.")
    ] = False,
) -> None:
    """Restore a backup into a new or empty data folder."""
    from citewell_core.backup.archive import read_manifest
    from citewell_core.backup.restoring import restore_backup
    from citewell_core.settings import Settings

    settings = Settings()
    with _explaining_disk_errors(settings.home):
        manifest = read_manifest(file)
        key = manifest.key.unseal(_passphrase()) if manifest.key and not without_key else None
        incomplete = restore_backup(settings, file, key)
    when = f"{manifest.created_at:%Y-%m-%d %H:%M} UTC"
    typer.echo(f"Restored {manifest.sources} source(s), as of {when}, into {settings.home}.")
    if not key:
        typer.echo(f"No encryption key was restored: unless you supply it, {_WITHOUT_KEY}.")
    _report_incomplete(incomplete)


def _passphrase() -> str:
    if given := os.environ.get(_PASSPHRASE):
        return given
    if not sys.stdin.isatty():
        sys.exit(f"citewell: The archive holds a key. Set {_PASSPHRASE}, or pass --without-key.")
    return str(typer.prompt("Passphrase", hide_input=True))


def _report_incomplete(names: list[str]) -> None:
    for name in names:
        typer.echo(plain(f"Missing: the stored content of {name}"), err=True)
    raise typer.Exit(1 if names else 0)


@contextmanager
def _explaining_disk_errors(written_to: Path) -> Iterator[None]:
    from citewell_cli.processes import exit_on_signals
    from citewell_core.ingestion.failures import is_disk_full

    exit_on_signals(130)
    try:
        yield
    except Exception as error:
        if is_disk_full(error):
            sys.exit(f"citewell: The disk of {written_to} is full. Free space, or choose another.")
        if isinstance(error, OSError):
            sys.exit(f"citewell: {error}")
        raise
