"""What commands share: they act on the data folder directly, for whoever can read it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from citewell_core.context import Context

ProjectOption = Annotated[str, typer.Option(help="The project's id, as on the Projects page.")]
UserOption = Annotated[str, typer.Option(help="The user to act as.")]


@contextmanager
def acting_locally(username: str) -> Iterator["Context"]:
    from citewell_core.context import acting_as
    from citewell_core.installation import Installation
    from citewell_core.people.actor import user_id_of

    with closing(Installation.open()) as installation:
        with installation.transaction() as db:
            user_id = user_id_of(db, username)
        with acting_as(installation, user_id) as ctx:
            yield ctx
