"""What Dagster's storages, on either database, need not do or ask again for every run.

These override private methods, which is why Dagster is pinned exactly.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from dagster import AssetKey, DagsterEventType, EventLogEntry, EventLogRecord
from dagster._core.events import ASSET_CHECK_EVENTS, ASSET_EVENTS
from dagster._core.snap import ExecutionPlanSnapshot
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.base import AssetEntry, AssetRecord
from dagster._core.storage.event_log.schema import AssetKeyTable, SqlEventLogStorageTable
from dagster._core.storage.runs import SqlRunStorage
from sqlalchemy import Connection, bindparam

_INSERT_EVENT = SqlEventLogStorageTable.insert().returning(SqlEventLogStorageTable.c.id)
_UPDATE_ASSET = AssetKeyTable.update().where(AssetKeyTable.c.asset_key == bindparam("key"))
_MATERIALIZED = DagsterEventType.ASSET_MATERIALIZATION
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
        # What the run that this process executes has materialised. None between runs.
        self._made: dict[AssetKey, EventLogRecord] | None = None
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
        self._note(EventLogRecord(event_id, event))

    def get_asset_records(
        self, asset_keys: Sequence[AssetKey] | None = None
    ) -> Sequence[AssetRecord]:
        """A step asks for its inputs' provenance, which earlier steps of its run just stored."""
        made = self._made or {}
        if not asset_keys or not made.keys() >= set(asset_keys):
            return super().get_asset_records(asset_keys)
        return [
            AssetRecord(
                storage_id=made[key].storage_id,
                asset_entry=AssetEntry(asset_key=key, last_materialization_record=made[key]),
            )
            for key in asset_keys
        ]

    def get_latest_tags_by_partition(
        self,
        asset_key: AssetKey,
        event_type: DagsterEventType,
        tag_keys: Sequence[str],
        asset_partitions: Sequence[str] | None = None,
        before_cursor: int | None = None,
        after_cursor: int | None = None,
    ) -> Mapping[str, Mapping[str, str]]:
        """Likewise for their data versions. The lease keeps other runs off the partition."""
        record = (self._made or {}).get(asset_key)
        made = record and record.asset_materialization
        asked = event_type, asset_partitions, before_cursor, after_cursor
        if made and made.partition and asked == (_MATERIALIZED, [made.partition], None, None):
            tags = made.tags or {}
            return {made.partition: {key: tags[key] for key in tag_keys if key in tags}}
        return super().get_latest_tags_by_partition(
            asset_key, event_type, tag_keys, asset_partitions, before_cursor, after_cursor
        )

    def _note(self, record: EventLogRecord) -> None:
        event = record.event_log_entry.dagster_event
        if event and event.is_job_event:
            self._made = {} if event.event_type is DagsterEventType.RUN_START else None
        elif self._made is not None and (made := record.asset_materialization):
            self._made[made.asset_key] = record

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
