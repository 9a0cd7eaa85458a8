import json
from io import BytesIO
from pathlib import Path

import pytest

from citewell_core.sources.schemas import ContentDetails
from citewell_core.sources.uploads import replace_file
from citewell_knowledge.errors import CORRUPT_OR_LOCKED

SOURCES = "/project/default/knowledgeSpecifications"
SOURCE = "/project/default/knowledgeSpecification"
KNOWLEDGE = "/project/default/knowledge"
PDF = Path(__file__).parents[1] / "knowledge/cases/files/r18_table_two_pages.pdf"


@pytest.fixture
def send(client, ingest_pending):
    """Uploads a file, lets it be ingested, and returns the progress lines."""

    def run(filename, content, ref=None, **fields):
        method, path = ("PUT", f"{SOURCES}/file/{ref}") if ref else ("POST", f"{SOURCES}/file")
        with client.stream(
            method, path, files={"file": (filename, content)}, data=fields
        ) as response:
            assert response.status_code == 200, response.read()
            ingest_pending()
            return [json.loads(line) for line in response.iter_lines()]

    return run


def test_a_pdf_is_uploaded_found_read_shown_and_deleted(client, send):
    steps = send("Preis €.pdf", PDF.read_bytes(), description="Mine.", isGlobal="false", name="")
    assert (steps[0]["stage"], steps[-1]["stage"]) == ("Initializing", "Finished")
    ref = steps[0]["ref"]
    [source] = client.get(SOURCES).json()
    expected = {"ref": ref, "name": "Preis €.pdf", "description": "Mine.", "isGlobal": False}
    assert source | expected | {"type": "file", "topK": 5, "similarity": 0} == source

    chunks = client.get(f"{KNOWLEDGE}/{ref}").json()["chunks"]
    assert {chunk["metadata"]["page"] for chunk in chunks} == {1, 2}
    assert client.get(f"{KNOWLEDGE}/{ref}?offset=1&limit=1").json()["chunks"] == chunks[1:2]
    request = {"query": chunks[-1]["text"], "topK": 100}
    hits = client.post("/project/default/search", json=request).json()["hits"]
    assert chunks[-1]["metadata"] in [hit["metadata"] for hit in hits]
    assert {"knowledgeRef", "projectRef", "filename", "section", "boxes"} <= hits[0][
        "metadata"
    ].keys()
    assert "url" not in hits[0]["metadata"]

    assert client.get(f"{KNOWLEDGE}/{ref}/pages/2").headers["content-type"] == "image/webp"
    assert client.get(f"{KNOWLEDGE}/{ref}/pages/3").status_code == 404
    original = client.get(f"{KNOWLEDGE}/{ref}/original")
    assert original.content == PDF.read_bytes()
    assert original.headers["content-disposition"].endswith("Preis%20%E2%82%AC.pdf")

    assert client.delete(f"{SOURCE}/{ref}").status_code == 204
    assert client.get(f"{KNOWLEDGE}/{ref}").status_code == 404
    assert client.get(SOURCES).json() == []


def test_a_replacement_switches_content_and_the_old_revision_still_opens(client, send):
    ref = send("hours.txt", b"We open at nine.")[0]["ref"]
    # A form sends back what it was given, which must not freeze the generated description.
    assert client.put(f"{SOURCE}/{ref}", json=client.get(f"{SOURCE}/{ref}").json()).is_success
    assert send("hours.txt", b"We open at ten.", ref)[-1]["stage"] == "Finished"
    assert send("hours.pdf", b"Not a PDF.", ref)[-1]["stage"] == "Failed"
    current = client.get(f"{KNOWLEDGE}/{ref}").json()
    assert [chunk["text"] for chunk in current["chunks"]] == ["We open at ten."]
    assert "ten" in current["description"]
    assert client.get(f"{KNOWLEDGE}/{ref}/original?revision=1").text == "We open at nine."
    assert client.get(f"{KNOWLEDGE}/{ref}?revision=3").status_code == 404


def test_a_bad_file_fails_with_its_reason_and_leaves_nothing(client, send):
    assert send("broken.pdf", b"%PDF-1.7 and no more")[-1]["message"] == CORRUPT_OR_LOCKED
    assert "empty" in send("empty.txt", b"")[-1]["message"]
    refused = client.post(f"{SOURCES}/file", files={"file": ("tool.exe", b"MZ")})
    assert refused.status_code == 422
    assert ".exe are not supported" in refused.json()["detail"]
    assert client.get(SOURCES).json() == []


def test_the_list_filters_pages_and_takes_bulk_actions(client, upload):
    refs = [upload(name, "Text.") for name in ("Été.txt", "100%.txt", "100 days.txt")]

    def names(**query):
        return [source["name"] for source in client.get(SOURCES, params=query).json()]

    assert (names(q="éTÉ"), names(q="100%")) == (["Été.txt"], ["100%.txt"])
    assert names(offset=1, limit=1) == ["100%.txt"]
    assert client.get(SOURCES, params={"limit": 1}).headers["x-total-count"] == "3"
    client.post(f"{SOURCES}/bulk/update", json={"refs": refs[:1], "changes": {"tags": ["Old"]}})
    assert names(tag="old") == ["Été.txt"]
    assert client.post(f"{SOURCES}/bulk/delete", json={"refs": [*refs, "x"]}).status_code == 404
    assert client.post(f"{SOURCES}/bulk/delete", json={"refs": refs[1:]}).status_code == 204
    assert names() == ["Été.txt"]


def test_deleting_goes_to_the_trash_unless_it_is_permanent(client, upload, ingest_pending, found):
    refs = [upload(f"{n}.txt", "Otters swim.") for n in range(4)]
    ingest_pending()

    def trashed():
        return {each["ref"] for each in client.get("/project/default/trash").json()["items"]}

    client.delete(f"{SOURCE}/{refs[0]}")
    client.post(f"{SOURCES}/bulk/delete", json={"refs": refs[1:2]})
    client.delete(f"{SOURCE}/{refs[2]}?permanently=true")
    client.post(f"{SOURCES}/bulk/delete?permanently=true", json={"refs": refs[3:]})
    assert (trashed(), found("otters")) == (set(refs[:2]), [])
    assert client.get("/project/default/ingestions").json()["total"] == 0

    assert client.delete(f"{SOURCE}/{refs[0]}").status_code == 404
    assert client.delete(f"{SOURCE}/{refs[0]}?permanently=true").status_code == 204
    assert trashed() == {refs[1]}
    client.post("/project/default/trash/restore", json={"refs": [refs[1]]})
    assert [hit.metadata.knowledge_ref for hit in found("otters")] == [refs[1]]


def test_a_filter_can_leave_generated_descriptions_out(client, upload, ingest_pending):
    upload("draft.txt", "Text.")
    upload("described.txt", "Text.", description="A draft.")
    upload("contract.txt", "This contract replaces the draft.")
    ingest_pending()

    def names(**query):
        return {each["name"] for each in client.get(SOURCES, params=query).json()}

    assert names(q="draft", matchGenerated=False) == {"draft.txt", "described.txt"}
    assert "contract.txt" in names(q="draft")


def test_the_same_file_sent_again_does_not_push_out_earlier_contents(
    monkeypatch, client, upload, call, ingest_pending, sweep_now
):
    monkeypatch.setenv("CITEWELL_KEPT_REVISIONS", "1")
    ref = upload("a.txt", "Oldest.")
    for text in (b"Earlier.", b"Same.", b"Same.", b"Same."):
        call(replace_file, ref, BytesIO(text), "a.txt", ContentDetails())
    ingest_pending()
    sweep_now()
    kept = client.get("/project/default/ingestions").json()["items"]
    assert sorted(each["revision"] for each in kept) == [2, 4, 5]


def test_tags_are_added_and_removed_in_bulk(client, upload):
    refs = [upload("a.txt", "Text.", tags=["hr", "old"]), upload("b.txt", "Text.", tags=["it"])]

    def tags_after(status=204, **change):
        answer = client.post(f"{SOURCES}/bulk/update", json={"refs": refs, **change})
        assert answer.status_code == status
        return [client.get(f"{SOURCE}/{ref}").json()["tags"] for ref in refs]

    expected = [["hr", "new"], ["it", "new"]]
    assert tags_after(addTags=["New"], removeTags=["old"]) == tags_after(addTags=[]) == expected
    assert tags_after(422, addTags=[str(n) for n in range(49)]) == expected


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"query": "  "}, "query"),
        ({"query": "a", "topK": 101}, "topK"),
        ({"query": "a", "updatedFrom": "soon"}, "updatedFrom"),
        ({"query": "a", "updatedBefore": "2026"}, "updatedBefore"),
        ({"query": "a", "tag": "old"}, "Unknown field: 'tag'"),
    ],
)
def test_a_bad_search_names_its_cause(client, body, cause):
    response = client.post("/project/default/search", json=body)
    assert response.status_code == 422
    assert response.json()["detail"].startswith(cause)


def test_a_body_that_is_not_json_is_explained(client):
    def refusal(kind, body):
        headers = {"Content-Type": f"application/{kind}"}
        return client.post("/project/default/search", content=body, headers=headers).json()[
            "detail"
        ]

    assert "Content-Type: application/json" in refusal("x-www-form-urlencoded", '{"query": "a"}')
    assert refusal("json", '{"query": a}') == "The body is not valid JSON, at character 10."


def test_health_needs_no_token_and_search_does(client_of):
    nobody = client_of(None)
    assert nobody.get("/health").status_code == 200
    assert nobody.post("/project/default/search", json={"query": "a"}).status_code == 401
