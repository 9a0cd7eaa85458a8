import pytest

SUITES = "/project/default/test-suites"


@pytest.fixture
def make_suite(client):
    """Returns the path of a new suite with these questions."""

    def make(*cases, name="Basics", agent=None):
        made = client.post(SUITES, json={"name": name, "agentId": agent})
        path = f"{SUITES}/{made.raise_for_status().json()['id']}"
        if cases:
            client.post(f"{path}/questions", json={"cases": cases}).raise_for_status()
        return path

    return make


@pytest.fixture
def editor(client_of, make_user):
    return client_of(make_user("erin", "editor"))
