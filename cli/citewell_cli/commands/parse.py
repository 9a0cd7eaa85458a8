"""`citewell parse`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def parse(
    files: Annotated[list[Path], typer.Argument(readable=False, help="The documents to read.")],
    out: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            metavar="DIR",
            help="Write each file's Markdown and chunks to this folder instead of printing.",
        ),
    ] = None,
    keep_margins: Annotated[
        bool,
        typer.Option("--keep-margins", help="Keep running headers, footers and page numbers."),
    ] = False,
) -> None:
    """Show what is read from files, and store nothing."""
    from citewell_cli.parsing import parse_files

    if not parse_files(files, out, keep_margins):
        raise typer.Exit(1)
