"""The entry point of the `citewell` command."""

import gc
import sys
from typing import Annotated

import typer

from citewell_cli import commands
from citewell_core.discovery import modules_of


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"citewell {version('citewell')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Search your documents, and get answers whose citations open the exact page.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
    )
    for module in modules_of(commands):
        app.add_typer(module.app)
    return app


def main() -> None:
    gc.set_threshold(10_000)  # By default, a fifth of the start goes on walking imported code.
    try:
        create_app()(prog_name="citewell")
    except ModuleNotFoundError as error:
        sys.exit(
            f"citewell: These settings need the package {error.name}, which comes with an extra. "
            "`citewell doctor` says which."
        )
    except Exception as error:
        from citewell_core.refusals import as_refusal

        refusal = as_refusal(error)
        if refusal is None:
            raise
        sys.exit(f"citewell: {refusal}")
