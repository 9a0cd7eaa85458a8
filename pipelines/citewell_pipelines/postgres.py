"""Dagster's storages in Citewell's PostgreSQL database, under a schema of their own.

They read the address from the settings, so that the password is in no configuration that Dagster
shows or sends to a worker.
"""

from contextlib import AbstractContextManager
from typing import Any, Self

from dagster._core.storage.event_log.schema import SqlEventLogStorageMetadata
from dagster._core.storage.runs.schema import RunStorageSqlMetadata
from dagster._serdes import ConfigurableClassData
from dagster_postgres import PostgresEventLogStorage, PostgresRunStorage, PostgresScheduleStorage
from sqlalchemy import Connection, Engine, create_engine, delete, inspect
from sqlalchemy.schema import CreateSchema

from citewell_core.backup.databases import copy_table
from citewell_core.database import postgres_url
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_pipelines.shortcuts import QuickEventLog, QuickRuns
from citewell_pipelines.storage import dagster_home

SCHEMA = "dagster"  # Its Alembic table has the same name as ours.
# As with SQLite, a power cut may cost the newest history.
_OPTIONS = f"-c search_path={SCHEMA} -c synchronous_commit=off -c timezone=UTC"
_HISTORY = {"runs.db": RunStorageSqlMetadata, "event_log.db": SqlEventLogStorageMetadata}


def create_schema(installation: Installation) -> None:
    with installation.engine.begin() as connection:
        if not inspect(connection).has_schema(SCHEMA):  # Creating one needs a further right.
            connection.execute(CreateSchema(SCHEMA))


def copy_history(settings: Settings) -> None:
    """Replaces the runs and events in PostgreSQL by those that the data folder holds."""
    target = create_engine(_url(settings))
    with target.begin() as writing:
        for name, metadata in _HISTORY.items():
            # Both kinds of storage write "secondary_indexes" themselves.
            tables = [each for each in metadata.sorted_tables if each.name != "secondary_indexes"]
            for file in dagster_home(settings).rglob(name):
                source = create_engine(f"sqlite:///{file}")
                with source.connect() as reading:
                    for table in reversed(tables):
                        writing.execute(delete(table))
                    for table in tables:
                        copy_table(table, reading, writing)
                source.dispose()
    target.dispose()


class _FromSettings:
    """Dagster's own classes open a connection for every statement, and wait long for a lost one."""

    _engine: Engine

    @classmethod
    def config_type(cls) -> Any:
        return {}

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        return cls(inst_data)

    def __init__(self, inst_data: ConfigurableClassData | None) -> None:
        url = _url(Settings())
        super().__init__(url, inst_data=inst_data)  # type: ignore[call-arg]
        self._engine = create_engine(
            url, isolation_level="AUTOCOMMIT", pool_size=2, pool_pre_ping=True, hide_parameters=True
        )

    def connect(self) -> AbstractContextManager[Connection]:
        return self._engine.connect()

    _connect = connect

    def dispose(self) -> None:
        super().dispose()  # type: ignore[misc]
        self._engine.dispose()


class RunStorage(QuickRuns, _FromSettings, PostgresRunStorage):
    pass


class EventLogStorage(QuickEventLog, _FromSettings, PostgresEventLogStorage):
    pass


class ScheduleStorage(_FromSettings, PostgresScheduleStorage):  # type: ignore[misc]
    pass


def _url(settings: Settings) -> str:
    url = postgres_url(settings)
    assert url
    options = f"{url.query.get('options', '')} {_OPTIONS}".strip()
    # Dagster's statements are written for this older driver.
    url = url.set(drivername="postgresql+psycopg2").update_query_dict({"options": options})
    return url.render_as_string(hide_password=False)
