"""Assembles the API process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from anyio import to_thread
from fastapi import FastAPI

from citewell_api import routes
from citewell_api.errors import Problem, handle_errors
from citewell_core.discovery import modules_of
from citewell_core.installation import Installation

API_PREFIX = "/api/v1"
MAX_BODY_BYTES = 4 * 1024 * 1024  # Routes that take files state their own limit.
# A request needs a second thread to finish its transaction. With few threads, requests that wait
# for SQLite's write lock could take them all from the one that holds it.
_THREADS = 1000


def create_app(installation: Installation) -> FastAPI:
    app = FastAPI(
        title="Citewell",
        version=version("citewell"),
        lifespan=_lifespan,
        max_body_size=MAX_BODY_BYTES,
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN.
        redoc_url=None,
        responses={"4XX": {"model": Problem, "description": "Refused, with the reason"}},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.installation = installation
    handle_errors(app)
    for module in modules_of(routes):
        app.include_router(module.router, prefix=API_PREFIX)
    return app


@asynccontextmanager
async def _lifespan(_app: FastAPI) -> AsyncIterator[None]:
    to_thread.current_default_thread_limiter().total_tokens = _THREADS
    yield
