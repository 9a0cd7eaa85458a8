import pytest


@pytest.fixture
def runner(installation):
    from citewell_pipelines.runner import Runner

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
def sweep_now(runner):
    """`sweep_now()` does the housekeeping at once, without the grace for running searches."""
    from sqlalchemy import update

    from citewell_core.database import now
    from citewell_core.ingestion.records import Build
    from citewell_pipelines.housekeeping import Housekeeping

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
