"""`citewell token`."""

import typer

from citewell_cli.local import UserOption, acting_locally

app = typer.Typer()


@app.command()
def token(user: UserOption = "admin") -> None:
    """Print a new API token."""
    from citewell_core.people.tokens import issue_token

    with acting_locally(user) as ctx:
        secret = issue_token(ctx, "Command line")
    typer.echo(secret)
