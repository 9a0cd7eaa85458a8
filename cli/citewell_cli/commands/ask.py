"""`citewell ask`."""

from typing import Annotated

import typer

from citewell_cli.local import ProjectOption, UserOption, acting_locally

app = typer.Typer()


@app.command()
def ask(
    question: Annotated[list[str], typer.Argument(help="A question, or something to do.")],
    project: ProjectOption = "default",
    user: UserOption = "admin",
) -> None:
    """Get a cited answer from the assistant. It asks before it changes anything."""
    import asyncio

    from citewell_cli.chatting import converse

    with acting_locally(user) as ctx:
        answered = asyncio.run(converse(ctx, project, " ".join(question)))
    raise typer.Exit(0 if answered else 1)
