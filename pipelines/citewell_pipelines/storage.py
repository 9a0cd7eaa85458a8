"""Dagster's SQLite storages on pooled connections, which makes a run several times cheaper.

Dagster opens an engine and inspects the schema for almost every statement. This file overrides
private methods to stop that, which is why Dagster is pinned exactly.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Self

from dagster import DagsterEventType, EventLogEntry, Field
from dagster._core.events import ASSET_CHECK_EVENTS, ASSET_EVENTS
from dagster._core.snap import ExecutionPlanSnapshot
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import AssetKeyTable, SqlEventLogStorageTable
from dagster._core.storage.runs import SqliteRunStorage
from dagster._serdes import ConfigurableClassData
from filelock import FileLock
from sqlalchemy import Connection, Engine, bindparam, create_engine
from sqlalchemy.event import listen

from citewell_core.settings import Settings

_LOCK_WAIT_SECONDS = 60
_CONFIG = {"base_dir": Field(str, is_required=False)}
_INSERT_EVENT = SqlEventLogStorageTable.insert()
_UPDATE_ASSET = AssetKeyTable.update().where(AssetKeyTable.c.asset_key == bindparam("key"))
_NOISE = (
    DagsterEventType.RESOURCE_INIT_STARTED,
    DagsterEventType.RESOURCE_INIT_SUCCESS,
    DagsterEventType.LOGS_CAPTURED,
)


def dagster_home(settings: Settings) -> Path:
    return settings.home / "dagster"


class RunStorage(SqliteRunStorage):
    def __init__(self, conn_string: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engine = _pooled_engine(conn_string)
        super().__init__(conn_string, inst_data)
        _remember(self, "has_run_stats_index_cols", "has_backfill_id_column")
        self._plans: dict[str, ExecutionPlanSnapshot | None] = {}

    @classmethod
    def config_type(cls) -> Any:
        return _CONFIG

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        with _folder(config_value) as folder:
            return cls.from_local(folder, inst_data)

    def connect(self) -> AbstractContextManager[Connection]:  # type: ignore[override]
        return self._engine.begin()

    def get_execution_plan_snapshot(self, execution_plan_snapshot_id: str) -> Any:
        """A snapshot never changes, and nearly every run has the same plan as the last."""
        key = execution_plan_snapshot_id
        plan = self._plans.get(key) or super().get_execution_plan_snapshot(key)
        self._plans = {key: plan}
        return plan

    def dispose(self) -> None:
        self._engine.dispose()


class EventLogStorage(ConsolidatedSqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engine = _pooled_engine(f"sqlite:///{Path(base_dir, 'event_log.db')}")
        self._watcher = SqlPollingEventWatcher(self)  # Pooling hides writes from a file watcher.
        self._just_added: set[tuple[str, str]] = set()
        super().__init__(base_dir, inst_data)
        self._init_db()  # type: ignore[no-untyped-call]  # Completes one that a crash cut short.
        _remember(self, "has_table", "has_asset_key_col")

    @classmethod
    def config_type(cls) -> Any:
        return _CONFIG

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]
    ) -> Self:
        with _folder(config_value) as folder:
            return cls(folder, inst_data)

    def _connect(self) -> AbstractContextManager[Connection]:  # type: ignore[override]
        return self._engine.begin()

    def _has_asset_key_index_cols_on_connection(self, conn: Connection) -> bool:
        return True

    def store_event(self, event: EventLogEntry) -> None:
        """As Dagster's, but in one transaction, with statements that are built once."""
        kind = event.dagster_event_type
        if kind in _NOISE:
            return
        row = self._event_to_row(event)
        with self._connect() as connection:
            event_id = connection.execute(_INSERT_EVENT, row).lastrowid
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

    def watch(
        self, run_id: str, cursor: str | None, callback: Callable[[EventLogEntry, str], None]
    ) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Callable[[EventLogEntry, str], None]) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()


@contextmanager
def _folder(config: Mapping[str, Any]) -> Iterator[str]:
    """The storage's folder, locked because the first process to come creates the tables."""
    folder = Path(config.get("base_dir") or dagster_home(Settings()))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / "storage.lock"):
        yield str(folder)


def _pooled_engine(url: str) -> Engine:
    engine = create_engine(url, connect_args={"timeout": _LOCK_WAIT_SECONDS}, max_overflow=-1)
    listen(engine, "connect", _prepare)
    return engine


def _prepare(connection: sqlite3.Connection, _pool_entry: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")  # A power cut may cost the newest history.
    connection.execute("PRAGMA secure_delete=FAST")  # Previews go with their source.


def _remember(storage: object, *schema_questions: str) -> None:
    for name in schema_questions:
        setattr(storage, name, cache(getattr(storage, name)))
