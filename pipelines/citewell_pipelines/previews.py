"""Migrates the run history of Citewell 0.1, whose events held file names, previews and reasons."""

import json
from typing import Any, cast

from dagster import DagsterEventType, DagsterInstance
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetKeyTable, SqlEventLogStorageTable
from sqlalchemy import Column, ColumnElement, select, update

_DONE = "citewell/previews_removed"
_LABELS = ("file", "preview", "warnings")
_EVENTS = (
    DagsterEventType.STEP_OUTPUT,
    DagsterEventType.ASSET_MATERIALIZATION,
    DagsterEventType.STEP_UP_FOR_RETRY,
    DagsterEventType.STEP_FAILURE,
    DagsterEventType.RUN_FAILURE,
)
_ROWS_AT_ONCE = 500


def may_hold_previews(instance: DagsterInstance) -> bool:
    return not instance.run_storage.get_cursor_values({_DONE})


def remove_previews(instance: DagsterInstance) -> None:
    """Runs, lineage and counts stay. It can be repeated."""
    log = cast(SqlEventLogStorage, instance.event_log_storage)
    events, latest = SqlEventLogStorageTable.c, AssetKeyTable.c.last_materialization
    _rewrite(log, events.event, events.dagster_event_type.in_(kind.value for kind in _EVENTS))
    _rewrite(log, latest, latest.is_not(None))


def note_previews_removed(instance: DagsterInstance) -> None:
    instance.run_storage.set_cursor_values({_DONE: "true"})


def _rewrite(log: SqlEventLogStorage, column: Column[str], which: ColumnElement[bool]) -> None:
    row_id, last = column.table.c.id, 0
    batch = select(row_id, column).where(which).order_by(row_id).limit(_ROWS_AT_ONCE)
    while True:
        with log.index_connection() as connection:
            rows = connection.execute(batch.where(row_id > last)).all()
            if not rows:
                return
            for last, text in rows:
                plain = json.dumps(json.loads(text, object_hook=_without_words))
                if plain != text:
                    row = update(column.table).where(row_id == last)
                    connection.execute(row.values({column: plain}))


def _without_words(part: dict[str, Any]) -> dict[str, Any]:
    if entries := part.get("metadata_entries"):
        part["metadata_entries"] = [each for each in entries if each["label"] not in _LABELS]
    if part.get("__class__") == "SerializableErrorInfo":
        part["message"] = f"{part['cls_name']}\n"
    elif part.get("__class__") == "UserFailureData":
        part["description"] = None
    return part
