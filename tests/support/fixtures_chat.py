import pytest


@pytest.fixture
def provider(configure):
    """The scripted model provider, set in the environment. A malformed request fails the test."""
    from support.provider import ScriptedProvider
    from support.servers import loopback

    scripted = ScriptedProvider()
    with loopback(scripted.app) as url:
        scripted.url = f"{url}/v1"
        configure(scripted.environment)
        yield scripted
    assert not scripted.violations


@pytest.fixture
async def chat_of(api_url, token_of):
    """`await chat_of(user_id)` connects a `support.chat.Chat`. Keywords go into `auth`."""
    from support.chat import Chat

    chats = []

    async def connect(user_id, url=api_url, transport="websocket", headers=None, **auth):
        chats.append(Chat())
        return await chats[-1].connect(
            url, {"token": token_of(user_id), **auth}, transport, headers
        )

    yield connect
    for chat in chats:
        await chat.close()


@pytest.fixture
async def chat(provider, chat_of, admin_id):
    """The administrator's connection. Settings are read on first use, so set them before `say`."""
    return await chat_of(admin_id)


@pytest.fixture
def declare(monkeypatch):
    """`declare(tool, section, …)` adds them for one test, as a plug-in's module would."""
    from types import SimpleNamespace

    from citewell_assistant import registry as module

    def add(*declarations):
        plug_in = SimpleNamespace(**{f"d{at}": each for at, each in enumerate(declarations)})
        point = SimpleNamespace(load=lambda: plug_in)
        monkeypatch.setattr(module, "entry_points", lambda group: [point])
        module.registry.cache_clear()

    yield add
    module.registry.cache_clear()
