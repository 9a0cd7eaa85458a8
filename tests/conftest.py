import os
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from citewell_core.context import acting_as
from citewell_core.installation import Installation
from citewell_core.people.actor import user_id_of

pytest_plugins = [
    f"support.{path.stem}" for path in sorted(Path(__file__).parent.glob("support/fixtures_*.py"))
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

# The settings of whoever runs the tests must not point them at real data or a paid provider.
for name in list(os.environ):
    if name.startswith("CITEWELL_") and not name.startswith("CITEWELL_TEST_"):
        del os.environ[name]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test's own data folder, which child processes find through the environment."""
    folder = tmp_path / "home"
    monkeypatch.setenv("CITEWELL_HOME", str(folder))
    return folder


@pytest.fixture
def installation(home):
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
