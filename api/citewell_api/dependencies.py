"""What routes receive: the installation, the caller and the project."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Path
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from citewell_core.context import Context
from citewell_core.errors import NotSignedIn
from citewell_core.installation import Installation
from citewell_core.people.tokens import authenticate


async def _installation(connection: HTTPConnection) -> Installation:
    installation: Installation = connection.app.state.installation
    return installation


ThisInstallation = Annotated[Installation, Depends(_installation)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


def _caller(installation: ThisInstallation, bearer: _Bearer) -> Iterator[Context]:
    if bearer is None:
        raise NotSignedIn("Sign in, or send a token as `Authorization: Bearer <token>`.")
    with installation.transaction() as db:
        yield Context(installation, db, authenticate(installation, db, bearer.credentials))


Caller = Annotated[Context, Depends(_caller, scope="function")]
"""The signed-in user, in a transaction that commits before the response starts."""

ProjectId = Annotated[str, Path(alias="projectId")]
PROJECT = "/project/{projectId}"
