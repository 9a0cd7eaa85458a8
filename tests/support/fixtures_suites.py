from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def run_queued(runner):
    """`run_queued()` takes the queued test runs through their Dagster job, in this process."""
    from citewell_pipelines.judging import run_next_suite

    def run():
        # In a thread, since a browser test has an event loop running in this one.
        with ThreadPoolExecutor(1) as thread:
            while thread.submit(run_next_suite, runner, "test").result():
                pass

    return run
