"""Prometheus metrics."""

from hmac import compare_digest

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from citewell_api.dependencies import PresentedToken, ThisInstallation
from citewell_api.handshake import actor_of
from citewell_api.metrics import Metrics, MetricsSettings
from citewell_core.people.permissions import Permission
from citewell_core.settings import reveal

router = APIRouter(tags=["Health"])


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(installation: ThisInstallation, token: PresentedToken) -> PlainTextResponse:
    """Needs the permission to check health, or the metrics token, which needs no database."""
    expected = reveal(installation.settings_of(MetricsSettings).metrics_token)
    if not (expected and compare_digest(token.encode(), expected.encode())):
        actor_of(installation, token).require(Permission.HEALTH)
    text = generate_latest(installation.shared(Metrics).registry)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
