"""`citewell serve` and `citewell worker`."""

from typing import Annotated

import typer

from citewell_cli import parts
from citewell_cli.parts import Part
from citewell_cli.processes import run_until_stopped

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 chooses a free one.")] = 8000,
    only: Annotated[
        list[Part] | None, typer.Option(help="Start this part alone. Repeatable.")
    ] = None,
    dagster_port: Annotated[
        int, typer.Option(min=0, max=65535, help="Dagster's port; 0 is a free one.")
    ] = 0,
    dagster_host: Annotated[
        str, typer.Option(help="Where Dagster listens when it runs alone.")
    ] = "127.0.0.1",
) -> None:
    """Start the API and web app, the workers and Dagster."""
    run_until_stopped()
    chosen = list(dict.fromkeys(only or Part))
    if Part.API in chosen:
        port = parts.free_port(host, port)
    match chosen:
        case [Part.API]:
            parts.run_api(host, port)
        case [Part.WORKERS]:
            parts.run_workers()
        case [Part.DAGSTER]:
            parts.run_dagster(dagster_host, dagster_port)
        case _:
            parts.supervise(chosen, host, port, dagster_port)


@app.command()
def worker(
    keep_warm: Annotated[
        bool, typer.Option(help="Keep a worker ready for small uploads, and let imports give way.")
    ] = True,
) -> None:
    """Start ingestion workers alone."""
    run_until_stopped()
    parts.run_workers(keep_warm=keep_warm)
