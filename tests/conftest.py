import gc
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from citewell_core.context import acting_as
from citewell_core.database import SQLITE_FILE
from citewell_core.installation import Installation
from citewell_core.people.actor import user_id_of
from citewell_core.settings import Settings

pytest_plugins = [
    f"support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/fixtures_*.py"))
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

# The settings of whoever runs the tests must not point them at real data or a paid provider.
for name in list(os.environ):
    if name.startswith(("CITEWELL_", "AWS_")) and not name.startswith("CITEWELL_TEST_"):
        del os.environ[name]
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

gc.set_threshold(50_000)  # By default, much of the run goes on walking the imported libraries.


def pytest_generate_tests(metafunc):
    """The service tests run on both databases. CITEWELL_TEST_DATABASE chooses one for all tests."""
    is_service_test = metafunc.definition.path.parent.name == "core"
    marks = metafunc.definition.iter_markers("parametrize")
    is_chosen = "CITEWELL_TEST_DATABASE" in os.environ or any(
        mark.args[0] == "database" for mark in marks
    )
    if is_service_test and "database" in metafunc.fixturenames and not is_chosen:
        metafunc.parametrize("database", ["sqlite", "postgresql"])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test's own data folder, which child processes find through the environment."""
    folder = tmp_path / "home"
    monkeypatch.setenv("CITEWELL_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    Installation.open(Settings(home=folder, database_url=None)).close()
    return folder / SQLITE_FILE


@pytest.fixture(scope="session")
def migrated_postgres(postgres, tmp_path_factory):
    with postgres.database() as url:
        Installation.open(
            Settings(home=tmp_path_factory.mktemp("migrated"), database_url=url)
        ).close()
        yield url


@pytest.fixture
def database():
    """The kind of database under `installation`. A test may parametrise it."""
    return os.environ.get("CITEWELL_TEST_DATABASE", "sqlite")


@pytest.fixture
def migrated(database, home, request, monkeypatch):
    """Copies a migrated database, which is much quicker than migrating one."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if database == "sqlite":
        if not (home / SQLITE_FILE).exists():
            shutil.copy(request.getfixturevalue("migrated_sqlite"), home)
        yield
    else:
        ingests = "runner" in request.fixturenames
        template = request.getfixturevalue("dagster_postgres" if ingests else "migrated_postgres")
        with request.getfixturevalue("postgres").database(like=template) as url:
            monkeypatch.setenv("CITEWELL_DATABASE_URL", url)
            yield


@pytest.fixture
def installation(migrated, default_model_once, one_parser):
    with closing(Installation.open()) as opened:
        yield opened


@pytest.fixture
def admin_id(installation):
    with installation.transaction() as db:
        return user_id_of(db, "admin")


@pytest.fixture
def as_admin(installation, admin_id):
    """`with as_admin() as ctx:` is one committed transaction."""
    return lambda: acting_as(installation, admin_id)
