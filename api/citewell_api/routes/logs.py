"""The login log and the operation log."""

from typing import Annotated

from fastapi import APIRouter, Query

from citewell_api.dependencies import Caller
from citewell_core.logs import reading
from citewell_core.logs.reading import LoginView, LogQuery, OperationView
from citewell_core.schema import Page

router = APIRouter(prefix="/logs", tags=["Logs"])


@router.get("/logins")
def list_logins(ctx: Caller, query: Annotated[LogQuery, Query()]) -> Page[LoginView]:
    return reading.list_logins(ctx, query)


@router.get("/operations")
def list_operations(ctx: Caller, query: Annotated[LogQuery, Query()]) -> Page[OperationView]:
    return reading.list_operations(ctx, query)
