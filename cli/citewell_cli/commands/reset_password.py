"""`citewell reset-password`."""

import sys
from typing import Annotated

import typer

from citewell_cli.local import opened_for

app = typer.Typer()


@app.command()
def reset_password(
    user: Annotated[str, typer.Option(help="Whose password to replace.")] = "admin",
) -> None:
    """Set a new password, asked for or piped in. It ends the user's sessions and API tokens."""
    from citewell_core.people import passwords

    with opened_for(user) as (installation, user_id), installation.transaction() as db:
        if sys.stdin.isatty():
            password = typer.prompt("New password", hide_input=True, confirmation_prompt=True)
        else:
            password = sys.stdin.readline().rstrip("\r\n")
        passwords.reset_password(db, user_id, passwords.NewPassword(password=password))
    typer.echo(f"The password of {user} is changed. Sessions and API tokens of the old one ended.")
