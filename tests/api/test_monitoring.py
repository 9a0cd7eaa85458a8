import json

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from support.serving import serving

METRICS_TOKEN = "a-token-for-prometheus"


def samples(answer):
    families = text_string_to_metric_families(answer.raise_for_status().text)
    found = (sample for family in families for sample in family.samples)
    return {(sample.name, *sorted(sample.labels.values())): sample.value for sample in found}


def test_metrics_count_requests_and_the_queue(client, client_of, make_user, upload, ingest_pending):
    upload("done.txt", "Some notes.")
    ingest_pending()
    upload("waiting.txt", "More notes.")
    assert client_of(None).get("/metrics").status_code == 401
    assert client_of(make_user("ann")).get("/metrics").status_code == 403

    found = samples(client.get("/metrics"))
    assert found["citewell_http_requests_total", "401", "get_metrics"] == 1
    assert found["citewell_http_response_seconds_count", "get_metrics"] == 2
    assert found["citewell_part_up", "search"] == 1
    for name in ("sources", "chunks", "ingestions_waiting", "ingestions_finished_last_hour"):
        assert found[f"citewell_{name}",] == 1


def test_the_metrics_token_opens_nothing_else(configure, request):
    configure({"CITEWELL_METRICS_TOKEN": METRICS_TOKEN})
    client = request.getfixturevalue("client_of")(None)
    client.headers["Authorization"] = f"Bearer {METRICS_TOKEN}"
    assert samples(client.get("/metrics"))["citewell_sources",] == 0
    assert client.get("/me").status_code == 401


def test_each_request_is_logged_as_json_under_its_id(home, migrated):
    logging = {"CITEWELL_LOG_FORMAT": "JSON", "CITEWELL_LOG_LEVEL": "INFO"}
    with serving(home, only=["api"], **logging) as server, server.client() as client:
        given = client.get("/me", headers={"X-Request-ID": "from-the-proxy"})
        made = httpx2.get(
            f"{server.url}/api/v1/me?token=one-time", headers={"X-Request-ID": "not an id"}
        )
    log = server.log.read_text()
    lines = [line for line in log.splitlines() if line.startswith("{")]  # Not the greeting.
    entries = {entry.get("request_id"): entry for entry in map(json.loads, lines)}
    assert given.headers["X-Request-ID"] == "from-the-proxy"
    assert entries["from-the-proxy"].items() >= {"operation": "get_me", "status": 200}.items()
    assert entries[made.headers["X-Request-ID"]]["status"] == 401
    assert "one-time" not in log
    assert "not an id" not in entries
