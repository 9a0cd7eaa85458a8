"""What routes receive: the installation, the caller and the project."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import Depends, Path, Request
from fastapi.dependencies.models import Dependant
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer

from citewell_api.credentials import base_url, client_of, presented_token
from citewell_core.context import Context
from citewell_core.installation import Installation
from citewell_core.people.schemas import Client
from citewell_core.people.tokens import authenticate

BEARER_SCHEME = HTTPBearer(auto_error=False)


def needs_token(dependant: Dependant) -> bool:
    return dependant.call is BEARER_SCHEME or any(map(needs_token, dependant.dependencies))


async def _installation(connection: HTTPConnection) -> Installation:
    installation: Installation = connection.app.state.installation
    return installation


ThisInstallation = Annotated[Installation, Depends(_installation)]


async def _token(
    installation: ThisInstallation,
    request: Request,
    _in_the_schema: Annotated[object, Depends(BEARER_SCHEME)],
) -> str:
    return presented_token(installation, request)


PresentedToken = Annotated[str, Depends(_token)]
"""The bearer token or the session's, not yet checked."""


def _caller(
    installation: ThisInstallation, request: Request, token: PresentedToken
) -> Iterator[Context]:
    with installation.transaction() as db:
        request.state.actor = authenticate(installation, db, token)  # For the operation log.
        yield Context(installation, db, request.state.actor)


Caller = Annotated[Context, Depends(_caller, scope="function")]
"""The signed-in user, in a transaction that commits before the response starts."""


async def _base_url(installation: ThisInstallation, request: Request) -> str:
    return base_url(installation, request)


async def _client(request: Request) -> Client:
    return client_of(request)


BaseUrl = Annotated[str, Depends(_base_url)]
ThisClient = Annotated[Client, Depends(_client)]

ProjectId = Annotated[str, Path(alias="projectId")]
PROJECT = "/project/{projectId}"
