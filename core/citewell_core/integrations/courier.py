"""Delivers webhook events off the chat's path. They wait in the database, so none is lost."""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta

from sqlalchemy import delete, func, select, update

from citewell_core.database import now
from citewell_core.errors import CitewellError
from citewell_core.fetching.errors import AddressRefused, FetchFailed
from citewell_core.installation import Installation
from citewell_core.integrations.calls import Call
from citewell_core.integrations.notices import notice_of
from citewell_core.integrations.records import Delivery, Integration
from citewell_core.integrations.settings import IntegrationSettings
from citewell_core.integrations.webhooks import post

logger = logging.getLogger(__name__)

_PAUSES = (1, 6, 60, 360, 1440, 5760)  # After each attempt, as multiples of the retry setting.
_THREADS = 32
_IDLE_SECONDS = 30  # Between looks for what another process has left.


class Courier:
    """Has threads of its own, so that a slow receiver takes none from the API."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="webhook")
        self._closing = False
        self._woken = threading.Event()
        self._retrying = threading.Thread(target=self._retry, name="webhook retries", daemon=True)
        self._retrying.start()

    def send(self, delivery: Delivery) -> Future[None]:
        """The future is done once the first attempt is, however that went."""
        with self._installation.transaction() as db:
            db.add(delivery)
        return self._threads.submit(self._attempt, delivery.id)

    def close(self) -> None:
        self._closing = True
        self._woken.set()
        self._retrying.join()
        self._threads.shutdown(cancel_futures=True)

    def _retry(self) -> None:
        while not self._closing:
            try:
                seconds = self._attempt_those_due()
            except Exception as error:
                logger.warning("The waiting webhook events could not be read: %s", error)
                seconds = _IDLE_SECONDS
            self._woken.wait(min(seconds, _IDLE_SECONDS))
            self._woken.clear()

    def _attempt_those_due(self) -> float:
        """Returns the seconds until the next is due."""
        due = select(Delivery.id).where(Delivery.due_at <= now()).order_by(Delivery.due_at)
        with self._installation.transaction() as db:
            ids = db.scalars(due.limit(_THREADS)).all()
        attempts = [self._threads.submit(self._attempt, each) for each in ids]
        for attempt in wait(attempts).done:
            attempt.result()
        with self._installation.transaction() as db:
            soonest = db.scalar(select(func.min(Delivery.due_at)))
        return (soonest - now()).total_seconds() if soonest else _IDLE_SECONDS

    def _attempt(self, delivery_id: str) -> None:
        settings = self._installation.settings_of(IntegrationSettings)
        # Whoever moves it ahead has it. If this process dies, it falls due again.
        held_until = now() + timedelta(seconds=2 * settings.webhook_seconds)
        claim = update(Delivery).where(Delivery.id == delivery_id, Delivery.due_at <= now())
        claim = claim.values(due_at=held_until, attempts=Delivery.attempts + 1)
        with self._installation.transaction() as db:
            delivery = None if self._closing else db.scalar(claim.returning(Delivery))
            if delivery is None:
                return
            webhook = db.get_one(Integration, delivery.integration_id)
            notice = notice_of(db, delivery, webhook)
        call = Call(self._installation, webhook.id, delivery.user_id, delivery.event)
        tries_again = False
        try:
            if webhook.enabled:
                post(self._installation, webhook, notice)
            else:
                call.error = "It was not sent, because the webhook was disabled."
        except CitewellError as failure:
            call.error = str(failure)
            tries_again = _may_pass(failure) and delivery.attempts <= len(_PAUSES)
        except Exception:
            logger.exception("A webhook event could not be sent")
            call.error = "It could not be sent. The server's log has more."
        with self._installation.transaction() as db:
            call.add_to(db)
            if tries_again:
                pause = _PAUSES[delivery.attempts - 1] * settings.webhook_retry_seconds
                due_at = now() + timedelta(seconds=pause)
                db.execute(update(Delivery).filter_by(id=delivery_id).values(due_at=due_at))
            else:
                db.execute(delete(Delivery).filter_by(id=delivery_id))
        self._woken.set()


def _may_pass(failure: CitewellError) -> bool:
    if not isinstance(failure, FetchFailed) or isinstance(failure, AddressRefused):
        return False
    return failure.answer is None or failure.answer >= 500 or failure.answer in (408, 429)
