"""What each migration makes of rows that were stored under the first schema."""

from contextlib import closing, contextmanager
from datetime import datetime

import pytest
from alembic import command
from sqlalchemy import MetaData, Table, create_engine, select

from citewell_core.database import SQLITE_FILE, now, postgres_url
from citewell_core.ingestion.queue import OUTDATED
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.integrations.records import Integration
from citewell_core.migrations import alembic_config
from citewell_core.operations.records import Identity
from citewell_core.people.records import User
from citewell_core.providers.records import Provider
from citewell_core.settings import Settings
from citewell_core.sources.records import Restriction, Source
from citewell_core.sync.records import Sync

BLANKS = {str: "a", bool: False, int: 1, float: 0, object: [], datetime: now()}
MASKS = {"sk-abc***xyz": "***xyz", "***": "***", None: None}


@pytest.fixture
def settings(database, home, request):
    home.mkdir()
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else None
    return Settings(database_url=url)


@pytest.fixture
def insert(settings, home):
    """Adds a row to the first schema. A required text that is not given is "a", ids included."""
    engine = create_engine(postgres_url(settings) or f"sqlite:///{home / SQLITE_FILE}")
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
    first = MetaData()

    def add_row(name, /, **values):
        with engine.begin() as connection:
            table = Table(name, first, autoload_with=connection)
            required = {c.name: BLANKS[c.type.python_type] for c in table.c if not c.nullable}
            connection.execute(table.insert().values(required | values))

    yield add_row
    engine.dispose()


@contextmanager
def upgraded(settings):
    with closing(Installation.open(settings)) as installation, installation.transaction() as db:
        yield db


def test_addresses_are_unverified_and_masks_are_shortened(insert, settings):
    insert("users", email="ann@example.org")
    insert("accounts")
    insert("projects")
    for number, mask in enumerate(MASKS):
        own = {"id": str(number), "name": str(number)}
        insert("providers", **own, type="custom", api="automatic", key_mask=mask)
        insert("integrations", **own, kind="mcp", secret_mask=mask)

    with upgraded(settings) as db:
        ann = db.get_one(User, "a")
        assert (ann.email, ann.email_verified_by) == ("ann@example.org", None)
        assert ann.sign_in_roles == {}
        assert db.scalar(select(Identity)) is None  # So it keeps an index that names no owner.
        for mask in (Provider.key_mask, Integration.secret_mask):
            assert db.scalars(select(mask).order_by("id")).all() == list(MASKS.values())


def test_a_previewed_source_keeps_its_revisions(insert, settings):
    insert("sources", name="Rents", type="file", state="ready", previewed=True)
    insert("revisions", filename="rents.xlsx", stage="Finished")

    with upgraded(settings) as db:
        assert db.get_one(Source, "a").name == "Rents"
        assert db.get_one(Revision, "a").filename == "rents.xlsx"


def test_restrictions_stand_and_outdated_files_show(insert, settings):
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

    with upgraded(settings) as db:
        problems = {source.ref: source.problem for source in db.scalars(select(Source))}
        assert problems == {
            "stale": f"{OUTDATED} Bad.",
            "refused": f"{OUTDATED} Too large.",
            **dict.fromkeys(["mended", "upload", "sound"]),
        }
        restriction = db.get_one(Restriction, "a")
        assert (restriction.unconfirmed, restriction.readers[0].principal) == (False, "role:hr")
        assert db.get_one(Sync, "a").missing_folders == []
