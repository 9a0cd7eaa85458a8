"""`citewell reset-password`."""

import sys
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def reset_password(
    user: Annotated[str, typer.Option(help="Whose password to replace.")] = "admin",
) -> None:
    """Set a new password, asked for or piped in. It signs the user out everywhere."""
    from contextlib import closing

    from citewell_core.installation import Installation
    from citewell_core.people import passwords
    from citewell_core.people.actor import user_id_of

    with closing(Installation.open()) as installation, installation.transaction() as db:
        user_id = user_id_of(db, user)
        if sys.stdin.isatty():
            password = typer.prompt("New password", hide_input=True, confirmation_prompt=True)
        else:
            password = sys.stdin.readline().rstrip("\r\n")
        passwords.reset_password(db, user_id, passwords.NewPassword(password=password))
    typer.echo(f"The password of {user} is changed.")
