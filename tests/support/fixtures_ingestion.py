import shutil
from contextlib import closing
from types import SimpleNamespace

import pytest

from citewell_core.installation import Installation
from citewell_core.settings import Settings


def pytest_configure(config):
    # Async and browser tests run Dagster beside an event loop, which the workers never do. Dagster
    # expects that, and drops the clean-up of its own, unused loop.
    warning = "ignore:coroutine 'BaseEventLoop.shutdown_asyncgens' was never awaited"
    config.addinivalue_line("filterwarnings", warning)


@pytest.fixture(scope="session")
def warm_parser():
    from citewell_knowledge.parsers.isolation import IsolatedParser

    with IsolatedParser() as parser:
        yield parser


@pytest.fixture
def one_parser(warm_parser, monkeypatch):
    """The installations of this process share the parser's children, and leave them running."""
    borrowed = SimpleNamespace(parse=warm_parser.parse)
    monkeypatch.setattr("citewell_core.parsing.IsolatedParser", lambda: borrowed)


def _create_dagsters_tables(settings):
    from citewell_pipelines.instance import open_instance

    with closing(Installation.open(settings)) as installation:
        open_instance(installation).dispose()


@pytest.fixture(scope="session")
def dagster_sqlite(migrated_sqlite):
    """Dagster's empty databases, which take longer to create than most tests take to run."""
    _create_dagsters_tables(Settings(home=migrated_sqlite.parent, database_url=None))
    return migrated_sqlite.parent / "dagster"


@pytest.fixture(scope="session")
def dagster_postgres(postgres, migrated_postgres, tmp_path_factory):
    """A migrated database that has Dagster's tables too."""
    with postgres.database(like=migrated_postgres) as url:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CITEWELL_DATABASE_URL", url)  # Dagster's storages read it from there.
            _create_dagsters_tables(Settings(home=tmp_path_factory.mktemp("dagster")))
        yield url


@pytest.fixture
def runner(installation, request):
    from citewell_pipelines.runner import Runner

    folder = installation.settings.home / "dagster"
    if installation.engine.dialect.name == "sqlite" and not folder.exists():
        shutil.copytree(request.getfixturevalue("dagster_sqlite"), folder)
    return installation.shared(Runner)


@pytest.fixture
def ingest_pending(runner):
    """`ingest_pending()` runs the queue to empty through the real assets, in this process."""

    def run():
        while runner.run_next("test"):
            pass

    return run


@pytest.fixture
def background_worker(runner):
    """Works the queue in a thread, so that a test can wait on an upload's progress stream."""
    import threading

    done = threading.Event()

    def work():
        while not done.is_set():
            if not runner.run_next("test"):
                done.wait(0.02)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    yield
    done.set()
    thread.join(120)


@pytest.fixture
def sweep_now(runner, monkeypatch):
    """`sweep_now()` does the housekeeping at once, without the grace for running searches."""
    from sqlalchemy import update

    from citewell_core.database import now
    from citewell_core.ingestion.records import Build
    from citewell_pipelines.housekeeping import Housekeeping

    monkeypatch.setattr("citewell_core.operations.erasing.DELAY_SECONDS", -1)

    def run():
        with runner.installation.transaction() as db:
            db.execute(update(Build).where(Build.sweep_at.is_not(None)).values(sweep_at=now()))
        Housekeeping(runner).run()

    return run


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One real `citewell serve` for the session. Tests that use it must not need it empty."""
    from support.serving import serving

    with serving(tmp_path_factory.mktemp("served") / "home") as server:
        yield server
