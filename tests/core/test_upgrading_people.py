from contextlib import closing

from alembic import command
from sqlalchemy import MetaData, create_engine, select

from citewell_core.database import SQLITE_FILE, now, postgres_url
from citewell_core.installation import Installation
from citewell_core.integrations.records import Integration
from citewell_core.migrations import alembic_config
from citewell_core.operations.records import Identity
from citewell_core.people.records import User
from citewell_core.providers.records import Provider
from citewell_core.settings import Settings

MASKS = {"sk-abc***xyz": "***xyz", "***": "***", None: None}


def test_first_schema_addresses_are_unverified_and_masks_are_shortened(database, home, request):
    home.mkdir()
    url = request.getfixturevalue("postgres_url") if database == "postgresql" else None
    settings = Settings(database_url=url)
    engine = create_engine(postgres_url(settings) or f"sqlite:///{home / SQLITE_FILE}")
    with engine.begin() as connection:
        command.upgrade(alembic_config(connection), "0001")
        first = MetaData()
        first.reflect(connection, only=["users", "projects", "providers", "integrations"])

        def insert(name, /, **values):
            table = first.tables[name]
            blanks = {"TEXT": "a", "BOOLEAN": False, "INTEGER": 1, "JSON": []}
            required = {c.name: blanks.get(str(c.type), now()) for c in table.c if not c.nullable}
            connection.execute(table.insert().values(required | values))

        insert("users", email="ann@example.org")
        insert("accounts")
        insert("projects")
        for number, mask in enumerate(MASKS):
            own = {"id": str(number), "name": str(number)}
            insert("providers", **own, type="custom", api="automatic", key_mask=mask)
            insert("integrations", **own, kind="mcp", secret_mask=mask)
    engine.dispose()

    with closing(Installation.open(settings)) as installation, installation.transaction() as db:
        ann = db.get_one(User, "a")
        assert (ann.email, ann.email_verified_by) == ("ann@example.org", None)
        assert ann.sign_in_roles == {}
        assert db.scalar(select(Identity)) is None  # So it keeps an index that names no owner.
        for mask in (Provider.key_mask, Integration.secret_mask):
            assert db.scalars(select(mask).order_by("id")).all() == list(MASKS.values())
