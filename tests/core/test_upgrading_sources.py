from contextlib import closing
from datetime import datetime

from alembic import command
from sqlalchemy import MetaData, create_engine

from citewell_core.database import SQLITE_FILE, now, postgres_url
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.migrations import alembic_config
from citewell_core.settings import Settings
from citewell_core.sources.records import Source


def test_a_previewed_source_of_the_first_schema_keeps_its_revisions(database, home, request):
    home.mkdir()
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else None
    settings = Settings(database_url=url)
    engine = create_engine(postgres_url(settings) or f"sqlite:///{home / SQLITE_FILE}")
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        first = MetaData()
        first.reflect(connection, only=["sources", "revisions"])
        blanks = {str: "a", bool: False, int: 1, float: 0, object: [], datetime: now()}
        for name, values in [
            ("sources", {"name": "Rents", "type": "file", "state": "ready", "previewed": True}),
            ("revisions", {"filename": "rents.xlsx", "stage": "Finished"}),
        ]:
            table = first.tables[name]
            required = {c.name: blanks[c.type.python_type] for c in table.c if not c.nullable}
            connection.execute(table.insert().values(required | values))
    engine.dispose()

    with closing(Installation.open(settings)) as installation, installation.transaction() as db:
        assert db.get_one(Source, "a").name == "Rents"
        assert db.get_one(Revision, "a").filename == "rents.xlsx"
