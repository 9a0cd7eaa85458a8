import pytest


@pytest.fixture
def echoing_dagster(monkeypatch):
    """Stands where the Dagster UI does, and says what reached it."""
    from fastapi import FastAPI, Request, WebSocket

    from support.servers import loopback

    app = FastAPI()

    @app.post("/dagster/graphql")
    async def echo(request: Request):
        return {"headers": dict(request.headers), "body": await request.json()}

    @app.websocket("/dagster/graphql")
    async def echo_live(socket: WebSocket):
        await socket.accept("graphql-ws")
        async for text in socket.iter_text():
            await socket.send_text(text)

    with loopback(app) as url:
        monkeypatch.setenv("CITEWELL_DAGSTER_URL", url)
        yield
