import pytest

from support.outside import SIGNING_SECRET, TOKEN

ALL = "/project/default/integrations"


class Saved:
    """An integration, as its owner handles it over HTTP."""

    def __init__(self, client, **body):
        self._client = client
        self.id = client.post(ALL, json=body).raise_for_status().json()["id"]
        self.path = f"{ALL}/{self.id}"

    @property
    def view(self):
        return self._client.get(self.path).json()

    @property
    def tools(self):
        return [tool["name"] for tool in self.view["tools"]]

    def edit(self, **changes):
        return self._client.put(self.path, json={"baseVersion": self.view["version"], **changes})

    def check(self):
        """Returns the error, if any."""
        return (
            self._client.post(f"{self.path}/check").raise_for_status().json()["lastCall"]["error"]
        )

    def calls(self):
        items = self._client.get(f"{self.path}/calls").json()["items"]
        return [(call["action"], call["error"]) for call in reversed(items)]


@pytest.fixture
def crm(outside):
    return outside[0]


@pytest.fixture
def receiver(outside):
    return outside[1]


@pytest.fixture
def server(crm, client):
    saved = Saved(client, kind="mcp", name="CRM", url=crm.url, secret=TOKEN)
    assert saved.check() is None
    return saved


@pytest.fixture
def webhook(receiver, client):
    return Saved(client, kind="webhook", name="Desk", url=receiver.url, secret=SIGNING_SECRET)
