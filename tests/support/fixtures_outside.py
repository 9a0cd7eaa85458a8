import pytest


@pytest.fixture
def outside(monkeypatch):
    """`crm, receiver = outside`: the only two addresses that integrations may reach.

    Every name resolves to 127.0.0.1, so not even a broken guard could reach another host.
    """
    from support.outside import Crm, Receiver
    from support.servers import loopback

    crm, receiver = Crm(), Receiver()
    with loopback(crm) as crm_url, loopback(receiver.app) as receiver_url:
        crm.url, receiver.url = f"{crm_url}/mcp", f"{receiver_url}/hook"
        monkeypatch.setenv("CITEWELL_FETCH_ALLOWED_HOSTS", f"{crm_url} {receiver_url}")
        monkeypatch.setenv("CITEWELL_WEBHOOK_RETRY_SECONDS", "0")
        monkeypatch.setattr("citewell_core.fetching.guard.resolve", lambda host: ["127.0.0.1"])
        yield crm, receiver
        receiver.open.set()
