import json

from support.website import article

PAGES = "/project/default/knowledgeSpecifications/url"


def steps(response):
    assert response.status_code == 200, response.text
    return [json.loads(line) for line in response.text.splitlines()]


def test_adding_and_replacing_stream_their_progress(site, client, background_worker):
    body = {"url": site.serve("/", article("Ferry", "It leaves at nine.")), "isGlobal": False}
    added = steps(client.post(PAGES, json=body))
    assert (added[0]["stage"], added[-1]["stage"]) == ("Initializing", "Finished")
    ref = added[-1]["ref"]
    source = client.get(f"/project/default/knowledgeSpecification/{ref}").json()
    assert (source["type"], source["name"], source["isGlobal"]) == ("url", "Ferry", False)

    site.serve("/", status=404)
    failed = steps(client.put(f"{PAGES}/{ref}", json=body))[-1]
    assert (failed["stage"], failed["message"]) == ("Failed", "The server answered 404 Not Found.")
    assert client.get(f"{PAGES}/{ref}").json()["problemKind"] == "gone"
    assert client.get("/project/default/ingestions").json()["items"][0]["url"] == body["url"]
    assert steps(client.post(PAGES, json={**body, "live": True}))[-1]["stage"] == "Finished"


def test_other_addresses_are_refused_outright(site, client):
    for url in (site.url(host="localhost"), site.url(scheme="ftp"), " "):
        assert client.post(PAGES, json={"url": url}).status_code == 422
    assert site.connections == 0
