import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.needs import need


def _server(kind):
    from support import backing

    environment = os.environ.get("CITEWELL_TEST_SERVERS_HOME")
    need(environment, "the servers that .ci/services installs")
    need(find_spec("psycopg"), "the scale extra")
    with getattr(backing, kind)(Path(environment, "bin")) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    """Each xdist worker has its own servers, so `with postgres.away():` disturbs no other test."""
    yield from _server("Postgres")


@pytest.fixture(scope="session")
def redis():
    yield from _server("Redis")


@pytest.fixture(scope="session")
def s3():
    yield from _server("S3")


@pytest.fixture
def postgres_url(postgres):
    """The address of an empty database."""
    with postgres.database() as url:
        yield url


@pytest.fixture
def configure(monkeypatch):
    """`configure(variables)` sets them for this process and its children."""

    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    yield set_all
    if s3 := sys.modules.get("citewell_core.s3"):  # Its clients remember the variables.
        s3._FileSystem.clear_instance_cache()
