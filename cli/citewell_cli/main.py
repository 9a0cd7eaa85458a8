"""The entry point of the `citewell` command."""

import sys

import typer

from citewell_cli import commands
from citewell_core.discovery import modules_of


def create_app() -> typer.Typer:
    app = typer.Typer(
        help="Search your documents, and get answers whose citations open the exact page.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in modules_of(commands):
        app.add_typer(module.app)
    return app


def main() -> None:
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
