"""The database connection and the base of every record.

Both databases run at "read committed": on SQLite a transaction begins at its first write. So a
decision that must survive a race belongs in the WHERE clause of the write itself.
"""

import secrets
import sqlite3
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from sqlalchemy import (
    JSON,
    URL,
    DateTime,
    Dialect,
    Engine,
    Enum,
    MetaData,
    Text,
    TypeDecorator,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

from citewell_core.errors import Conflict
from citewell_core.settings import Settings

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

SQLITE_FILE = "citewell.db"
MOVED = "moved-to-postgresql"
"""The file that `citewell move` leaves in the data folder."""
_LOCK_WAIT_SECONDS = 60
_POOL_WAIT_SECONDS = 10
_IDLE_CONNECTIONS = 10
_TIME_LIMITS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "4000",
    "keepalives_idle": "3",
    "keepalives_interval": "1",
}


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    return secrets.token_hex(8)


class UtcDateTime(TypeDecorator[datetime]):
    """Stores UTC and returns aware values, which SQLite alone would not."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
CreatedAt = Annotated[datetime, mapped_column(default=now)]


class Record(DeclarativeBase):
    """Tables live in a `records.py` per feature, where the migrations look for them."""

    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: UtcDateTime,
        # Stored as plain text, so that a new member needs no migration.
        StrEnum: Enum(
            StrEnum, native_enum=False, length=40, values_callable=lambda kind: [*map(str, kind)]
        ),
        list[str]: JSON,
        list[list[int]]: JSON,
        dict[str, Any]: JSON,
        list[dict[str, Any]]: JSON,
    }


def upsert(db: Session, record: type[Record]) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that offers `on_conflict_do_update` and `on_conflict_do_nothing`."""
    if db.get_bind().dialect.name == "sqlite":
        return sqlite.insert(record)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(record)


def postgres_url(settings: Settings) -> URL | None:
    """With time limits, unless it sets its own, so that a lost server is noticed in seconds."""
    url = settings.database_url and make_url(settings.database_url.get_secret_value())
    if not url or url.get_backend_name() == "sqlite":
        return None
    return url.set(drivername="postgresql+psycopg", query={**_TIME_LIMITS, **url.query})


def awaits_move(settings: Settings) -> bool:
    """Whether PostgreSQL is configured, while the data folder's records are still in SQLite."""
    is_embedded = (settings.home / SQLITE_FILE).exists() and not (settings.home / MOVED).exists()
    return is_embedded and postgres_url(settings) is not None


def connect(settings: Settings) -> Engine:
    """Refuses the wrong database: the sweep would take the files it does not name for litter."""
    if awaits_move(settings):
        raise Conflict(
            f"The records of {settings.home} are not in PostgreSQL yet. Run `citewell move`, or "
            "set CITEWELL_HOME to a new folder."
        )
    if url := postgres_url(settings):
        return connect_postgres(url, settings.database_connections)
    if (settings.home / MOVED).exists():
        raise Conflict(
            f"The records of {settings.home} were moved to PostgreSQL. Set CITEWELL_DATABASE_URL."
        )
    return _connect_sqlite(settings)


def connect_postgres(url: URL, connections: int = _IDLE_CONNECTIONS) -> Engine:
    return create_engine(
        url,
        pool_pre_ping=True,
        pool_size=_IDLE_CONNECTIONS,
        max_overflow=connections - _IDLE_CONNECTIONS,
        pool_timeout=_POOL_WAIT_SECONDS,
        hide_parameters=True,
    )


def _connect_sqlite(settings: Settings) -> Engine:
    if settings.database_url:
        url = make_url(settings.database_url.get_secret_value())
    else:
        url = make_url("sqlite://").set(database=str(settings.home / SQLITE_FILE))
    engine = create_engine(
        url,
        connect_args={"timeout": _LOCK_WAIT_SECONDS, "isolation_level": "IMMEDIATE"},
        max_overflow=-1,
        hide_parameters=True,
    )
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _pool_entry: object) -> None:
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA secure_delete=ON")
    # SQLite's own lower() knows only ASCII, so filters would miss "É" when given "é".
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
