"""The options that restrict what `ingest` and `sync` add."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from collections.abc import Iterable

    from citewell_core.context import Context
    from citewell_core.sources.records import Source

OnlyUser = Annotated[
    list[str] | None, typer.Option("--only-user", help="Restrict to this username. Repeatable.")
]
OnlyRole = Annotated[
    list[str] | None, typer.Option("--only-role", help="Restrict to this role. Repeatable.")
]
OnlyDepartment = Annotated[
    list[str] | None,
    typer.Option("--only-department", help="Restrict to this department and those below it."),
]


def readers_named(
    ctx: "Context", users: list[str] | None, roles: list[str] | None, departments: list[str] | None
) -> list[str]:
    """Anyone who matches one of the names may read. No names means no restriction."""
    from citewell_core.people.principals import principal_named

    return [
        *(principal_named(ctx.db, "user", name) for name in users or ()),
        *(principal_named(ctx.db, "role", name) for name in roles or ()),
        *(principal_named(ctx.db, "department", name) for name in departments or ()),
    ]


def tell_widening(
    ctx: "Context",
    project_id: str,
    sources: "Iterable[Source]",
    readers: list[str],
    folder: str | None = None,
) -> None:
    """Call it before these readers replace those of the sources, or of their folder."""
    from citewell_cli.terminal import plain
    from citewell_core.sources.access_preview import widening

    opened = widening(ctx, project_id, sources, readers, folder)
    if opened.source_count:
        news = f"This opens {opened.source_count} restricted source(s) to {', '.join(opened.to)}."
        typer.echo(plain(news), err=True)
