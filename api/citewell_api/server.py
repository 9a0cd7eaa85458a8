"""Runs the API process."""

import uvicorn

from citewell_api.app import create_app
from citewell_api.chat.protocol import MAX_MESSAGE_BYTES
from citewell_api.middleware.observed import Observed
from citewell_api.slow_requests import TimedHttpProtocol
from citewell_core.installation import Installation

_SHUTDOWN_SECONDS = 3


def configure_server(installation: Installation, host: str, port: int) -> uvicorn.Server:
    config = uvicorn.Config(
        Observed(create_app(installation), installation),
        host=host,
        port=port,
        http=TimedHttpProtocol,
        log_config=None,
        access_log=False,  # Addresses can hold one-time links.
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)
