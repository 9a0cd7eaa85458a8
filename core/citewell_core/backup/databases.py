"""Copies databases. An archive always holds SQLite, so it can be restored into either kind."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import JSON, Connection, Engine, Table, column, func, inspect, select, table

from citewell_core import migrations
from citewell_core.ingestion.failures import is_disk_full

_ROWS_AT_ONCE = 500


def copy_sqlite(source: Path, target: Path) -> None:
    """One consistent moment of a database that others go on writing to."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with closing(_open_to_read(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)


def _open_to_read(path: Path) -> sqlite3.Connection:
    """On a full disk, SQLite is told to keep the index of its log in memory instead of a file."""
    connection = sqlite3.connect(path, timeout=60)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        connection.close()
        if not is_disk_full(error):
            raise
        return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro&readonly_shm=1", 60, uri=True)
    return connection


def copy_records(source: Engine, target: Engine) -> None:
    """Fills an empty database with one consistent moment of another, all or nothing."""
    with source.connect() as reading, target.begin() as writing:
        if reading.dialect.name == "postgresql":
            reading.execution_options(isolation_level="REPEATABLE READ")
        migrations.upgrade(writing)
        for records in migrations.all_tables().sorted_tables:
            copy_table(records, reading, writing)


def hold_same_records(one: Engine, other: Engine) -> bool:
    tables = migrations.all_tables().sorted_tables
    with one.connect() as left, other.connect() as right:
        has_tables = {each.name for each in tables} <= set(inspect(right).get_table_names())
        return has_tables and all(_digest(each, left) == _digest(each, right) for each in tables)


def _digest(records: Table, reading: Connection) -> int:
    """A sum, because the two kinds of database sort text differently."""
    rows = reading.execute(select(records).execution_options(yield_per=_ROWS_AT_ONCE))
    return sum(hash(repr(row._asdict())) for row in rows)


def copy_table(records: Table, reading: Connection, writing: Connection) -> None:
    def keeping_null(name: str) -> JSON:
        return JSON(none_as_null=bool(records.c[name].nullable))

    columns = (
        column(each.name, keeping_null(each.name) if isinstance(each.type, JSON) else each.type)
        for each in records.c
    )
    insert = table(records.name, *columns).insert()
    rows = reading.execute(select(records).execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
    if any(key.references(records) for key in records.foreign_keys):
        # In one statement, since a row may come before its parent.
        if tree := [dict(row) for row in rows]:
            writing.execute(insert.values(tree))
    else:
        for batch in rows.partitions():
            writing.execute(insert, [dict(row) for row in batch])
    serial = records.autoincrement_column
    if serial is not None and writing.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(records.name, serial.name)
        writing.execute(select(func.setval(sequence, func.max(serial))))
