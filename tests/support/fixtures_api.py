from contextlib import ExitStack

import pytest

from citewell_core.context import acting_as


@pytest.fixture
def api_url(installation):
    """The real API on a loopback socket, with no workers."""
    from citewell_api.server import configure_server
    from support.servers import running

    with running(configure_server(installation, "127.0.0.1", 0)) as url:
        yield url


@pytest.fixture
def token_of(installation):
    from citewell_core.people.tokens import issue_token

    def issue(user_id):
        with acting_as(installation, user_id) as ctx:
            return issue_token(ctx, "Test")

    return issue


@pytest.fixture
def client_of(api_url, token_of):
    """`client_of(user_id)` calls paths under /api/v1 as that user; `None` is nobody."""
    from support.servers import http_client

    with ExitStack() as clients:

        def connect(user_id):
            headers = {"Authorization": f"Bearer {token_of(user_id)}"} if user_id else {}
            client = http_client(base_url=f"{api_url}/api/v1", headers=headers, timeout=120)
            return clients.enter_context(client)

        yield connect


@pytest.fixture
def client(client_of, admin_id):
    return client_of(admin_id)
