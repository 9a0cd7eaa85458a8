"""Dagster's SQLite storages on pooled connections, which makes a run several times cheaper.

Dagster opens an engine and inspects the schema for almost every statement. This file overrides
private methods to stop that, which is why Dagster is pinned exactly.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from dagster import EventLogEntry, Field
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.runs import SqliteRunStorage
from dagster._serdes import ConfigurableClassData
from filelock import FileLock
from sqlalchemy import Connection, Engine, create_engine
from sqlalchemy.event import listen

from citewell_core.settings import Settings
from citewell_pipelines.shortcuts import QuickEventLog, QuickRuns

_LOCK_WAIT_SECONDS = 60
_CONFIG = {"base_dir": Field(str, is_required=False)}


def dagster_home(settings: Settings) -> Path:
    return settings.home / "dagster"


class RunStorage(QuickRuns, SqliteRunStorage):
    def __init__(self, conn_string: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engine = _pooled_engine(conn_string)
        super().__init__(conn_string, inst_data)

    @classmethod
    def config_type(cls) -> Any:
        return _CONFIG

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        with _folder(config_value) as folder:
            return cls.from_local(folder, inst_data)

    def connect(self) -> AbstractContextManager[Connection]:  # type: ignore[override]
        return self._engine.begin()

    def dispose(self) -> None:
        self._engine.dispose()


class EventLogStorage(QuickEventLog, ConsolidatedSqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engine = _pooled_engine(f"sqlite:///{Path(base_dir, 'event_log.db')}")
        self._watcher = SqlPollingEventWatcher(self)  # Pooling hides writes from a file watcher.
        super().__init__(base_dir, inst_data)
        self._init_db()  # type: ignore[no-untyped-call]  # Completes one that a crash cut short.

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
