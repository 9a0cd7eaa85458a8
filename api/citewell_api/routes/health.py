"""Tells whether the server is ready."""

from typing import Literal

from fastapi import APIRouter

from citewell_api.dependencies import ThisInstallation
from citewell_core.ingestion.indexing import serving
from citewell_core.schema import Schema

router = APIRouter(tags=["Health"])


class Health(Schema):
    status: Literal["ok"] = "ok"


@router.get("/health")
def get_health(installation: ThisInstallation) -> Health:
    """200 once uploads and searches can be served. Needs no token."""
    with installation.transaction() as db:
        serving(installation, db)
    return Health()
