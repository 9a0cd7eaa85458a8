"""Brings a database to the current schema with Alembic."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, MetaData, inspect, text

from citewell_core.database import Record
from citewell_core.errors import Unavailable

if TYPE_CHECKING:
    from alembic.config import Config

_FOLDER = Path(__file__).parent


def all_tables() -> MetaData:
    for records in sorted(_FOLDER.parent.glob("*/records.py")):
        import_module(f"citewell_core.{records.parent.name}.records")
    return Record.metadata


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    return config


def is_current(engine: Engine) -> bool:
    """Answers without importing Alembic, which would slow every command down."""
    known = sorted(path.name.partition("_")[0] for path in _FOLDER.glob("versions/[0-9]*.py"))
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return False
        stored: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if stored and stored not in known:
        raise Unavailable("This data was written by a later Citewell. Upgrade Citewell to open it.")
    return stored == known[-1]


def upgrade(connection: Connection) -> None:
    """Migrates inside the connection's transaction, so that a crash leaves the old schema."""
    from alembic import command

    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver begins none for DDL.
    else:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('citewell migration'))")
    command.upgrade(alembic_config(connection), "head")
