"""Sends signed events, off the chat's path."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic_core import to_json

from citewell_core.database import new_id, now
from citewell_core.encryption import decrypt
from citewell_core.errors import CitewellError, Invalid
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from citewell_core.installation import Installation
from citewell_core.integrations.calls import Call
from citewell_core.integrations.records import Integration
from citewell_core.integrations.settings import IntegrationSettings
from citewell_core.integrations.signing import signed_headers

logger = logging.getLogger(__name__)

_PAUSES = (0, 1, 6)  # Before each attempt, as multiples of the retry setting.
_THREADS = 32
_MAX_WAITING = 200
_STOPPED = "It was given up, because Citewell stopped."


@dataclass(frozen=True, slots=True)
class Notice:
    """Its id and body stay the same in every attempt, so that a receiver can ignore repeats."""

    event: str
    body: bytes
    id: str = field(default_factory=lambda: f"msg_{new_id()}")

    @classmethod
    def of(cls, event: str, data: dict[str, Any]) -> Self:
        return cls(event, to_json({"type": event, "timestamp": now(), "data": data}))


def post(installation: Installation, webhook: Integration, notice: Notice) -> None:
    """One attempt. Redirects are not followed, and the answer's body is never read."""
    from citewell_core.fetching.clients import explained, guarded_client

    if webhook.encrypted_secret is None:
        raise Invalid("Nothing is sent until the webhook has a signing secret.")
    secret = decrypt(installation, webhook.encrypted_secret)
    headers = {"Content-Type": "application/json", **signed_headers(secret, notice.id, notice.body)}
    seconds = installation.settings_of(IntegrationSettings).webhook_seconds
    with (
        explained(),
        guarded_client(installation, seconds=seconds, headers=headers) as client,
        client.stream("POST", webhook.url, content=notice.body) as answer,
    ):
        answer.raise_for_status()


class Courier:
    """Has threads of its own, so that a slow receiver takes none from the API."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="webhook")
        self._room = threading.Semaphore(_MAX_WAITING)
        self._closing = threading.Event()

    def send(self, webhook_id: str, user_id: str, notice: Notice) -> Future[None]:
        """The future is done once the first attempt is, however that went."""
        tried: Future[None] = Future()
        if self._room.acquire(blocking=False):
            self._threads.submit(self._deliver, webhook_id, user_id, notice, tried)
        else:
            error = "It was not sent, because too many deliveries are waiting."
            Call(self._installation, webhook_id, user_id, notice.event, error).commit()
            tried.set_result(None)
        return tried

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown()

    def _deliver(self, webhook_id: str, user_id: str, notice: Notice, tried: Future[None]) -> None:
        unit = self._installation.settings_of(IntegrationSettings).webhook_retry_seconds
        try:
            for pause in _PAUSES:
                if self._closing.wait(pause * unit):
                    Call(self._installation, webhook_id, user_id, notice.event, _STOPPED).commit()
                    return
                try_again = self._attempt(webhook_id, user_id, notice)
                if not tried.done():
                    tried.set_result(None)
                if not try_again:
                    return
        except Exception:
            logger.exception("A webhook could not be delivered")
        finally:
            self._room.release()

    def _attempt(self, webhook_id: str, user_id: str, notice: Notice) -> bool:
        """Returns whether another attempt could go better."""
        with self._installation.transaction() as db:
            webhook = db.get(Integration, webhook_id)
        if webhook is None or not webhook.enabled:
            return False
        call = Call(self._installation, webhook_id, user_id, notice.event)
        try:
            post(self._installation, webhook, notice)
        except CitewellError as failure:
            call.error = str(failure)
            return _may_pass(failure)
        finally:
            call.commit()
        return False


def _may_pass(failure: CitewellError) -> bool:
    if not isinstance(failure, FetchFailed) or isinstance(failure, AddressRefused):
        return False
    return failure.answer is None or failure.answer >= 500 or failure.answer in (408, 429)
