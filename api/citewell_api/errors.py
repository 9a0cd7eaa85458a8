"""Turns every failure into `{"detail": "a sentence"}`, with no trace, SQL or echoed input."""

import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from citewell_core.errors import CitewellError, RateLimited
from citewell_core.ingestion.failures import DiskFull
from citewell_core.ingestion.reserve import spend_reserve
from citewell_core.refusals import REFUSAL_TYPES, as_refusal, describe_problems
from citewell_core.schema import Schema

logger = logging.getLogger(__name__)


class Problem(Schema):
    detail: str


def documented_failures(shape: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    """The `responses` that every route of an app or router has."""
    return {
        "4XX": {"model": shape, "description": "Refused, with the reason"},
        "5XX": {"model": shape, "description": "A service is away, or the disk is full"},
    }


def describe_failures_as_json(openapi: dict[str, Any]) -> dict[str, Any]:
    """FastAPI gives them the media type of the route's success, such as that of a stream."""
    for path in openapi["paths"].values():
        for operation in path.values():
            for statuses in ("4XX", "5XX"):
                failure = operation["responses"][statuses]
                [content] = failure["content"].values()
                failure["content"] = {JSONResponse.media_type: content}
    return openapi


def handle_errors(app: FastAPI) -> None:
    for kind in REFUSAL_TYPES:
        app.add_exception_handler(kind, _refused)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(Exception, _refused)


async def _refused(request: Request, error: Exception) -> JSONResponse:
    refusal = as_refusal(error)
    if refusal is None:
        return JSONResponse({"detail": "Something went wrong. The server's log has more."}, 500)
    if refusal.status == 503 and refusal is not error:
        logger.warning("A service is unavailable: %s", error)
    if isinstance(refusal, DiskFull) and request.method == "DELETE":
        # A quota does not show in the disk's free space, so only a second try can work.
        spend_reserve(request.app.state.installation.settings.home, leaving=0)
    return JSONResponse({"detail": str(refusal)}, refusal.status, refusal_headers(refusal))


def refusal_headers(refusal: CitewellError) -> dict[str, str]:
    if isinstance(refusal, RateLimited):
        return {"Retry-After": str(refusal.retry_after_seconds)}
    return {"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {}


async def _invalid(_request: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, RequestValidationError)
    return JSONResponse({"detail": describe_problems(error.errors())}, 422)
