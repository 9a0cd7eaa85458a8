"""Tells load balancers and supervisors how this replica is. None of these needs a token."""

from typing import Literal

from fastapi import APIRouter, Response

from citewell_api.dependencies import ThisInstallation
from citewell_core.operations.readiness import FOR_SEARCHES, problems, require_ready
from citewell_core.schema import Schema

router = APIRouter(tags=["Health"])


class Health(Schema):
    status: Literal["ok"] = "ok"


class Readiness(Schema):
    ready: bool
    parts: dict[str, bool]


@router.get("/health")
def get_health(installation: ThisInstallation) -> Health:
    """200 once uploads and searches can be served, and otherwise 503 with the reason."""
    require_ready(installation)
    return Health()


@router.get("/health/ready", responses={503: {"model": Readiness}})
def get_readiness(installation: ThisInstallation, response: Response) -> Readiness:
    """200 while searches and chats can be served, with the state of each configured part."""
    parts = {part: problem is None for part, problem in problems(installation).items()}
    ready = all(parts[part] for part in FOR_SEARCHES)
    response.status_code = 200 if ready else 503
    return Readiness(ready=ready, parts=parts)


@router.get("/health/live")
async def get_liveness() -> Health:
    """200 while the process answers at all, whatever the state of other services."""
    return Health()
