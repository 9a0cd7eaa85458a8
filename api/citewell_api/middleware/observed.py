"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citewell_api.metrics import Metrics, MetricsSettings
from citewell_core.database import new_id
from citewell_core.installation import Installation
from citewell_core.operations.logs import request_id

logger = logging.getLogger(__name__)

_HEADER = "X-Request-ID"
_IS_USABLE = re.compile(r"[\w.:=-]{1,100}", re.ASCII).fullmatch


class Observed:
    """Goes around the whole app, so that it also sees the answer to an unexpected error."""

    def __init__(self, app: ASGIApp, installation: Installation) -> None:
        self._app = app
        self._metrics = installation.shared(Metrics)
        installation.settings_of(MetricsSettings)  # A mistake in them should stop the start.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get(_HEADER, "")
        this_id = given if _IS_USABLE(given) else new_id()
        # Never reset: the request has a task of its own, in which the server logs its errors.
        request_id.set(this_id)
        started = time.perf_counter()

        async def send_observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[_HEADER] = this_id
                self._record(scope, message["status"], time.perf_counter() - started)
            await send(message)

        await self._app(scope, receive, send_observed)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        # The route's name, never the address, which can hold a one-time link or a query.
        operation = getattr(scope.get("route"), "name", None) or "other"
        self._metrics.requests.labels(operation, status).inc()
        self._metrics.seconds.labels(operation).observe(seconds)
        actor = scope.get("state", {}).get("actor")
        fields = {
            "method": scope["method"],
            "operation": operation,
            "status": status,
            "milliseconds": round(seconds * 1000, 1),
            "user_id": actor and actor.id,
        }
        logger.info(
            "%(method)s %(operation)s %(status)s %(milliseconds)s ms",
            fields,
            extra={"fields": fields},
        )
