"""Assembles the API process."""

import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from fastapi import Depends, FastAPI
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.types import ASGIApp
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from citewell_api import dagster_proxy, routes
from citewell_api.chat.socket import ChatSocket
from citewell_api.errors import (
    Problem,
    describe_failures_as_json,
    documented_failures,
    handle_errors,
)
from citewell_api.middleware.early_refusal import EarlyRefusal
from citewell_api.middleware.headers import DefaultHeaders
from citewell_api.middleware.named_limit import NamedLimit
from citewell_api.middleware.operation_log import OperationLog
from citewell_api.openai_api import routes as openai_routes
from citewell_api.unknown_fields import UnknownFields
from citewell_api.web import serve_web_app
from citewell_core.discovery import modules_of
from citewell_core.encryption import cipher
from citewell_core.installation import Installation
from citewell_core.integrations.courier import Courier
from citewell_core.links import AddressSettings
from citewell_core.people.settings import OidcSettings

API_PREFIX = "/api/v1"
MAX_BODY_BYTES = 4 * 1024 * 1024  # Routes that take files state their own limit.
# A request needs a second thread to finish its transaction. With few threads, requests that wait
# for SQLite's write lock could take them all from the one that holds it.
_THREADS = 1000


class _App(FastAPI):
    def build_middleware_stack(self) -> ASGIApp:
        # FastAPI limits the body outside all the middleware that one can add.
        return NamedLimit(super().build_middleware_stack())

    def openapi(self) -> dict[str, Any]:
        return describe_failures_as_json(super().openapi())


def create_app(installation: Installation) -> FastAPI:
    # FastAPI silences this about its own fields, but our schemas are built later, on first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    app = _App(
        title="Citewell",
        version=version("citewell"),
        lifespan=_lifespan,
        max_body_size=MAX_BODY_BYTES,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN.
        redoc_url=None,
        responses=documented_failures(Problem),
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.installation = installation
    # A mistake in these should stop the start, not someone's first sign-in.
    installation.settings_of(OidcSettings)
    cipher(installation)
    handle_errors(app)
    routers = [module.router for module in modules_of(routes)]
    unknown_fields = UnknownFields(route for router in routers for route in router.routes)
    for router in routers:
        app.include_router(router, prefix=API_PREFIX, dependencies=[Depends(unknown_fields)])
    # OpenAI's clients send many options that have no meaning here, so these ignore unknown fields.
    app.include_router(openai_routes.router)
    app.include_router(dagster_proxy.router)
    serve_web_app(app)
    _add_middleware(app, installation)
    return app


def _add_middleware(app: FastAPI, installation: Installation) -> None:
    """From the inside out."""
    app.add_middleware(EarlyRefusal, installation)
    app.add_middleware(OperationLog, installation)
    app.add_middleware(ChatSocket, installation)
    app.add_middleware(DefaultHeaders)
    proxies = installation.settings_of(AddressSettings).trusted_proxies
    app.add_middleware(ProxyHeadersMiddleware, [str(network) for network in proxies])


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    app.state.installation.shared(Courier)  # It sends the webhook events that a stop has left.
    yield
