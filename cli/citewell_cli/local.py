"""What commands share: they act on the data folder directly, for whoever can read it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from citewell_core.context import Context
    from citewell_core.installation import Installation

ProjectOption = Annotated[str, typer.Option(help="The project's id, as on the Projects page.")]
UserOption = Annotated[str, typer.Option(help="The user to act as.")]


@contextmanager
def opened_for(username: str) -> Iterator[tuple["Installation", str]]:
    """The installation and the user's id, for a command of several transactions."""
    from citewell_core.installation import Installation
    from citewell_core.people.actor import user_id_of

    with closing(Installation.open()) as installation:
        with installation.transaction() as db:
            user_id = user_id_of(db, username)
        yield installation, user_id


@contextmanager
def acting_locally(username: str) -> Iterator["Context"]:
    from citewell_core.context import acting_as

    with opened_for(username) as (installation, user_id), acting_as(installation, user_id) as ctx:
        yield ctx
