"""When an unchanged file is read again: pages were left unread, and the settings have changed."""

import json
from contextlib import suppress
from pathlib import Path

from citewell_core.ingestion import bells
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_knowledge.parsers.unread import Reason

READING_SETTINGS = ("ocr", "tesseract_languages", "azure_endpoint")


def reading_label(settings: Settings) -> str:
    return json.dumps([getattr(settings, name) for name in READING_SETTINGS])


def has_unread_pages(warnings: list[str]) -> bool:
    return any(reason in warning for warning in warnings for reason in Reason)


def announce_reading(installation: Installation) -> None:
    """A pool tells the commands of its machine how it reads, since their settings may differ."""
    with suppress(OSError):  # A full disk must not keep the workers from starting.
        _announcement(installation).write_text(reading_label(installation.settings))


def workers_reading(installation: Installation) -> str:
    """The label of the settings with which a file that is queued now would be read."""
    with suppress(FileNotFoundError):
        if bells.is_listening(installation, bells.POOL):
            return _announcement(installation).read_text()
    return reading_label(installation.settings)


def deserves_rereading(installation: Installation, revision: Revision) -> bool:
    read_with = revision.unread_with
    return read_with is not None and read_with != workers_reading(installation)


def _announcement(installation: Installation) -> Path:
    return installation.settings.home / "reading-settings"
