import json
import socket
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from citewell_core.operations.dagster_secret import SECRET_HEADER
from support.model_server import model_server
from support.servers import http_client
from support.serving import citewell, serving
from support.waiting import wait_for

PROJECT = "/project/default"
MATERIALIZE = """
mutation ($params: ExecutionParams!) {
  launchRun(executionParams: $params) { __typename ... on LaunchRunSuccess { run { id } } }
}"""
RUN = "query ($id: ID!) { runOrError(runId: $id) { ... on Run { status } } }"


def post_file(client, text):
    lines = client.post(f"{PROJECT}/knowledgeSpecifications/file", files={"file": ("a.txt", text)})
    return json.loads(lines.text.splitlines()[-1])


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def dagster_of(server, client):
    def ask(query, **variables):
        body = {"query": query, "variables": variables}
        return client.post(f"{server.url}/dagster/graphql", json=body).json().get("data")

    wait_for(lambda: ask("{ version }"), 180)
    return ask


def assert_no_other_port_lets_anyone_in(server):
    [port] = {
        connection.laddr.port
        for process in server.process.children(recursive=True)
        for connection in listening(process)
    } - {urlsplit(server.url).port}
    address = f"127.0.0.1:{port}/dagster"
    for headers in ({}, {SECRET_HEADER: "0" * 64}):
        with http_client(headers=headers) as stranger:
            asked = stranger.post(f"http://{address}/graphql", json={"query": "{ version }"})
            assert asked.status_code == stranger.get(f"http://{address}/").status_code == 401
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://{address}/graphql", additional_headers=headers, proxy=None)


def listening(process):
    with suppress(psutil.NoSuchProcess):
        return [each for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    return []


def test_everything_starts_works_together_and_stops(home, tmp_path):
    with serving(home) as server, server.client() as client:
        ref = post_file(client, "Otters swim in the river.")["ref"]
        assert f"Citewell is running at {server.url}" in server.log.read_text()
        assert "/setup#token=" in server.log.read_text()

        graphql = dagster_of(server, client)
        assert_no_other_port_lets_anyone_in(server)
        selector = {
            "repositoryLocationName": "citewell",
            "repositoryName": "__repository__",
            "jobName": "__ASSET_JOB",
            "assetSelection": [{"path": [name]} for name in ("chunks", "embeddings", "published")],
        }
        tags = [{"key": "dagster/partition", "value": ref}]
        launched = graphql(
            MATERIALIZE, params={"selector": selector, "executionMetadata": {"tags": tags}}
        )
        run_id = launched["launchRun"]["run"]["id"]
        wait_for(lambda: graphql(RUN, id=run_id)["runOrError"]["status"] == "SUCCESS", 180)
        assert client.get(f"{PROJECT}/ingestions").json()["items"][0]["runId"] == run_id

        (tmp_path / "b.txt").write_text("Badgers dig in the wood.")
        assert citewell(home, "ingest", tmp_path / "b.txt").returncode == 0
        assert len(client.post(f"{PROJECT}/search", json={"query": "badgers"}).json()["hits"]) == 2

        client.delete(f"{PROJECT}/knowledgeSpecification/{ref}?permanently=true")
        wait_for(lambda: not (home / "files" / ref).exists())

        assert {part.environ()["MALLOC_ARENA_MAX"] for part in server.process.children()} == {"2"}
        children = server.process.children(recursive=True)
        server.process.terminate()
        assert server.process.wait(60) == 0
        wait_for(lambda: not any(map(is_alive, children)))
    assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_work_resumes_after_the_server_ends_midway(home, upload, stop):
    upload("a.txt", "Otters swim in the river.")
    with model_server() as models:
        models.gate.clear()
        with serving(home, only=("api", "workers"), **models.as_embedder) as server:
            assert models.entered.wait(180)
            children = server.process.children(recursive=True)
            getattr(server.process, stop)()
            wait_for(lambda: not any(map(is_alive, children)))
        models.gate.set()
        with (
            serving(home, only=("api", "workers"), **models.as_embedder) as server,
            server.client() as client,
        ):
            wait_for(lambda: client.get(f"{PROJECT}/ingestions?state=finished").json()["total"])


def test_a_busy_port_is_refused_in_words(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = citewell(home, "serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1
    assert "Address already in use. Choose another with --port." in result.stderr
