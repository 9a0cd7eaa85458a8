"""What Dagster's storages, on either database, need not do or ask again for every run.

These override private methods, which is why Dagster is pinned exactly.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from dagster import DagsterEventType, EventLogEntry
from dagster._core.events import ASSET_CHECK_EVENTS, ASSET_EVENTS
from dagster._core.snap import ExecutionPlanSnapshot
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetKeyTable, SqlEventLogStorageTable
from dagster._core.storage.runs import SqlRunStorage
from sqlalchemy import Connection, bindparam

_INSERT_EVENT = SqlEventLogStorageTable.insert().returning(SqlEventLogStorageTable.c.id)
_UPDATE_ASSET = AssetKeyTable.update().where(AssetKeyTable.c.asset_key == bindparam("key"))
_NOISE = (
    DagsterEventType.RESOURCE_INIT_STARTED,
    DagsterEventType.RESOURCE_INIT_SUCCESS,
    DagsterEventType.LOGS_CAPTURED,
)


class QuickRuns(SqlRunStorage):
    def __init__(self, *arguments: Any) -> None:
        self._plans: dict[str, ExecutionPlanSnapshot | None] = {}
        super().__init__(*arguments)  # type: ignore[no-untyped-call]
        _remember(self, "has_run_stats_index_cols", "has_backfill_id_column")

    def get_execution_plan_snapshot(self, execution_plan_snapshot_id: str) -> Any:
        """A snapshot never changes, and nearly every run has the same plan as the last."""
        key = execution_plan_snapshot_id
        plan = self._plans.get(key) or super().get_execution_plan_snapshot(key)
        self._plans = {key: plan}
        return plan


class QuickEventLog(SqlEventLogStorage):
    def __init__(self, *arguments: Any) -> None:
        self._just_added: set[tuple[str, str]] = set()
        super().__init__(*arguments)  # type: ignore[no-untyped-call]
        _remember(self, "has_table", "has_asset_key_col")

    def _has_asset_key_index_cols_on_connection(self, conn: Connection) -> bool:
        return True

    def store_event(self, event: EventLogEntry) -> None:
        """As Dagster's, but on one connection, with statements that are built once."""
        kind = event.dagster_event_type
        if kind in _NOISE:
            return
        row = self._event_to_row(event)
        with self.index_connection() as connection:
            event_id = connection.execute(_INSERT_EVENT, row).scalar_one()
            if kind in ASSET_EVENTS and row["asset_key"]:
                self._store_asset_event_tags(connection, [event], [event_id])
                latest = self._get_asset_entry_values(event, event_id, True)
                key = {"key": row["asset_key"]}
                if latest and not connection.execute(_UPDATE_ASSET, latest | key).rowcount:
                    self._store_asset_event(connection, event, event_id)
        if kind in ASSET_CHECK_EVENTS:
            self.store_asset_check_event(event, event_id)

    def add_dynamic_partitions(
        self, partitions_def_name: str, partition_keys: Sequence[str]
    ) -> None:
        super().add_dynamic_partitions(partitions_def_name, partition_keys)
        self._just_added = {(partitions_def_name, key) for key in partition_keys}

    def has_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> bool:
        """A run asks this twenty times about the partition that was added for it."""
        if (partitions_def_name, partition_key) in self._just_added:
            return True
        return super().has_dynamic_partition(partitions_def_name, partition_key)

    def delete_dynamic_partition(self, partitions_def_name: str, partition_key: str) -> None:
        self._just_added = set()
        super().delete_dynamic_partition(partitions_def_name, partition_key)


def _remember(storage: object, *schema_questions: str) -> None:
    for name in schema_questions:
        setattr(storage, name, cache(getattr(storage, name)))
