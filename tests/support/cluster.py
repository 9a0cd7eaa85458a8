"""Citewell's processes on shared services, each with a data folder of its own, as on a machine."""

from contextlib import contextmanager, suppress
from uuid import uuid4

import psutil

from support.serving import start


def shared_settings(postgres_url, redis, s3, elasticsearch_url):
    return {
        "CITEWELL_DATABASE_URL": postgres_url,
        "CITEWELL_REDIS_URL": redis.url,
        "CITEWELL_ELASTICSEARCH_URL": elasticsearch_url,
        "CITEWELL_ELASTICSEARCH_INDEX": f"citewell-test-{uuid4().hex}",
        **s3.new_storage(),
    }


class Pool:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def family(self):
        return [self.process, *self.process.children(recursive=True)]

    def each(self, action):
        for process in self.family():
            with suppress(psutil.NoSuchProcess):
                action(process)


@contextmanager
def working(home, *options, **environment):
    """A real `citewell worker`, with one Celery worker."""
    log = home.with_suffix(".log")
    process = start(home, log, "worker", *options, **{"CITEWELL_WORKERS": "1", **environment})
    try:
        yield Pool(process, log)
    finally:
        if process.poll() is None:
            process.terminate()
        process.wait(60)
        print(log.read_text())  # Shown if the test fails.
