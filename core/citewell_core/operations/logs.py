"""The log of a running process: plain lines, or a JSON object per line, with the request's id."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from citewell_core.settings import EnvironmentSettings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_OUR_PACKAGES = ("api", "assets", "assistant", "cli", "core", "knowledge", "pipelines")
_ANY_CASE = BeforeValidator(str.lower)


class ProcessLogSettings(EnvironmentSettings):
    log_format: Annotated[Literal["text", "json"], _ANY_CASE] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] = "warning"


def set_up_logging() -> None:
    settings = ProcessLogSettings()
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if settings.log_format == "json" else _Text())
    handler.setLevel(settings.log_level.upper())  # Dagster's daemons set levels of their own.
    # Libraries stay at warnings: below that they log addresses, which can hold secrets.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    for package in _OUR_PACKAGES:
        logging.getLogger(f"citewell_{package}").setLevel(settings.log_level.upper())


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        request = f" [{found}]" if (found := request_id.get()) else ""
        return f"{self.formatTime(record)} {record.levelname}{request} {record.message}"


class _Json(logging.Formatter):
    """A call's `extra={"fields": {…}}` become fields of the object."""

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
            **getattr(record, "fields", {}),
        }
        return json.dumps({key: value for key, value in entry.items() if value is not None})
