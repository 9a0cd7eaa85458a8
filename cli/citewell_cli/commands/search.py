"""`citewell search`."""

import textwrap
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from citewell_cli.local import ProjectOption, UserOption, acting_locally
from citewell_cli.terminal import plain

if TYPE_CHECKING:
    from citewell_core.sources.passages import SearchHit

app = typer.Typer()


@app.command()
def search(
    query: Annotated[list[str], typer.Argument(help="Words, or a question.")],
    project: ProjectOption = "default",
    top_k: Annotated[int, typer.Option(min=1, help="How many passages to show.")] = 5,
    tag: Annotated[list[str] | None, typer.Option(help="Only sources with this tag.")] = None,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Only file, url, or an extension.")
    ] = None,
    folder: Annotated[str | None, typer.Option(help="Only sources in this folder.")] = None,
    updated_from: Annotated[
        datetime | None, typer.Option(help="Only sources updated at this UTC time or later.")
    ] = None,
    updated_before: Annotated[
        datetime | None, typer.Option(help="Only sources last updated before this UTC time.")
    ] = None,
    user: UserOption = "admin",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's response.")] = False,
) -> None:
    """Find the passages that best match a query."""
    from citewell_core.sources.search import SearchRequest, search_sources

    filters = {
        "tags": tag or [],
        "types": types or [],
        "folder": folder,
        "updated_from": updated_from,
        "updated_before": updated_before,
    }
    request = SearchRequest.model_validate({"query": " ".join(query), "top_k": top_k, **filters})
    with acting_locally(user) as ctx:
        response = search_sources(ctx, project, request)
    for page in response.unread:
        typer.echo(plain(f"{page.name} was left out: {page.reason}"), err=True)
    if as_json:
        typer.echo(response.model_dump_json())
    elif not response.hits:
        filtered = any(filters.values())
        hint = "Try it without filters." if filtered else "`citewell ingest` adds documents."
        typer.echo(f"Nothing was found. {hint}")
    else:
        typer.echo("\n\n".join(_show(rank, hit) for rank, hit in enumerate(response.hits, 1)))


def _show(rank: int, hit: "SearchHit") -> str:
    page = f", page {hit.metadata.page}" if hit.metadata.page else ""
    heading = plain(f"{rank}. {hit.metadata.name}{page}  ({hit.score:.2f})")
    return f"{typer.style(heading, bold=True)}\n{textwrap.indent(plain(hit.text), '   ')}"
