from contextlib import closing

from alembic import command
from sqlalchemy import MetaData, create_engine, select

from citewell_core.database import SQLITE_FILE, now, postgres_url
from citewell_core.ingestion.queue import OUTDATED
from citewell_core.installation import Installation
from citewell_core.migrations import alembic_config
from citewell_core.settings import Settings
from citewell_core.sources.records import Restriction, Source
from citewell_core.sync.records import Sync


def test_first_schema_restrictions_stand_and_outdated_files_show(database, home, request):
    home.mkdir()
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else None
    settings = Settings(database_url=url)
    engine = create_engine(postgres_url(settings) or f"sqlite:///{home / SQLITE_FILE}")
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        first = MetaData()
        first.reflect(connection, only=["revisions", "restriction_readers", "synced_files"])

        def insert(name, /, **values):
            table = first.tables[name]
            blanks = {str: "a", bool: False, int: 1, float: 0}
            required = {
                c.name: [] if str(c.type) == "JSON" else blanks.get(c.type.python_type, now())
                for c in table.c
                if not c.nullable
            }
            connection.execute(table.insert().values(required | values))

        for name in ("accounts", "projects", "syncs"):
            insert(name)
        for ref, origin, served in [("stale", "/a", 1), ("mended", "/b", 3), ("upload", None, 1)]:
            insert("sources", ref=ref, origin=origin, revision=served, type="file", state="ready")
            insert("revisions", id=ref, source_ref=ref, number=2, stage="Failed", message="Bad.")
        # A file that the sync refused outright made no revision.
        for ref, problem in [("refused", "Too large."), ("sound", None)]:
            insert("sources", ref=ref, origin=f"/{ref}", type="file", state="ready")
            insert("synced_files", origin=f"/{ref}", problem=problem)
        insert("restrictions", source_ref="stale")
        insert("restriction_readers", principal="role:hr")
    engine.dispose()

    with closing(Installation.open(settings)) as installation, installation.transaction() as db:
        problems = {source.ref: source.problem for source in db.scalars(select(Source))}
        assert problems == {
            "stale": f"{OUTDATED} Bad.",
            "refused": f"{OUTDATED} Too large.",
            **dict.fromkeys(["mended", "upload", "sound"]),
        }
        restriction = db.get_one(Restriction, "a")
        assert (restriction.unconfirmed, restriction.readers[0].principal) == (False, "role:hr")
        assert db.get_one(Sync, "a").missing_folders == []
