import pytest


@pytest.fixture
def site(monkeypatch):
    """A web site that Citewell may fetch as 127.0.0.1, and under no other name.

    Every name resolves to 127.0.0.1, so not even a broken guard could reach another host.
    """
    from support.website import website

    with website() as running:
        monkeypatch.setenv("CITEWELL_FETCH_ALLOWED_HOSTS", f"127.0.0.1:{running.server_port}")
        monkeypatch.setattr("citewell_core.fetching.guard.resolve", lambda host: ["127.0.0.1"])
        yield running
