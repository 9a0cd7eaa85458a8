import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from citewell_core.errors import Unavailable
from citewell_core.installation import Installation
from citewell_core.migrations import all_tables


def test_the_migrations_build_the_schema_that_the_records_describe(installation):
    with installation.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []


def test_data_of_a_later_version_is_refused(installation):
    with installation.transaction() as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unavailable, match="later Citewell"):
        Installation.open()


def test_the_data_folder_is_for_its_owner_alone(installation, home):
    assert {path.stat().st_mode & 0o077 for path in [home, *home.iterdir()]} == {0}
