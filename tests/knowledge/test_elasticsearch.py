"""What is particular to Elasticsearch; test_index.py and test_search.py run on it too."""

import os
import socket
from base64 import b64encode
from contextlib import closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest
import uvicorn
from starlette.responses import JSONResponse

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.errors import KnowledgeError, PassingFault
from citewell_knowledge.index.base import model_label
from citewell_knowledge.index.types import ElasticsearchOptions
from support.builds import make_build, scope_of
from support.certificates import self_signed
from support.elasticsearch_schema import load_schema
from support.needs import need
from support.servers import free_port, running

BUILD = make_build("a", [Chunk("Birds\nA heron", ("Birds",), 2), "An otter"], name="river.pdf")


@pytest.fixture
def backend():
    need(find_spec("elasticsearch"), "the scale extra")
    from citewell_knowledge.index import elasticsearch

    return elasticsearch


@pytest.fixture
def options(elasticsearch_adapter):
    return ElasticsearchOptions(elasticsearch_adapter.url, f"citewell-{uuid4().hex}")


@pytest.fixture
def index(backend, options):
    return backend.ElasticsearchIndex(options, EmbedderSpec())


def test_spring_ai_can_read_and_filter_the_documents(index, options):
    index.add(BUILD)
    index.add(make_build("a-b", ["A source whose ref only starts alike"]))
    refs = 'metadata.knowledgeRef:"source-a" AND metadata.projectRef:"default"'
    knn = {"field": "embedding", "query_vector": BUILD.vectors[0].tolist(), "k": 4}
    request = {"knn": [{**knn, "num_candidates": 6, "filter": {"query_string": {"query": refs}}}]}
    hits = httpx2.post(f"{options.url}/{options.index}/_search", json=request).json()["hits"][
        "hits"
    ]

    assert [hit["_source"]["content"] for hit in hits] == ["Birds\nA heron", "An otter"]
    for hit in hits:
        assert hit["_source"].keys() == {"id", "content", "metadata", "embedding"}
        assert hit["_source"]["id"] == hit["_id"]
        assert None not in hit["_source"]["metadata"].values()
    expected = {"filename": "river.pdf", "section": "Birds", "page": 2}
    assert hits[0]["_source"]["metadata"].items() >= expected.items()


def test_items_refused_for_load_are_sent_again(index, elasticsearch_adapter):
    elasticsearch_adapter.item_statuses = [429, 429]
    index.add(BUILD)
    assert len(index.nearest(BUILD.vectors[0], scope_of(BUILD), 5, [])) == 2


@pytest.mark.parametrize(("status", "kind"), [(400, KnowledgeError), (503, PassingFault)])
def test_a_failed_item_fails_the_build(index, elasticsearch_adapter, status, kind):
    elasticsearch_adapter.item_statuses = [status]
    with pytest.raises(KnowledgeError, match=str(status)) as failure:
        index.add(BUILD)
    assert failure.type is kind
    index.remove(["a"])
    assert index.build_ids() == set()


def test_an_outage_passes(index, elasticsearch_adapter):
    index.add(BUILD)
    elasticsearch_adapter.away = True
    for call in (
        index.check,
        index.build_ids,
        lambda: index.add(BUILD),
        lambda: index.remove(["a"]),
        lambda: index.nearest(BUILD.vectors[0], scope_of(BUILD), 5, []),
    ):
        with pytest.raises(PassingFault):
            call()
    elasticsearch_adapter.away = False
    assert index.build_ids() == {"a"}


def test_a_stopped_or_silent_cluster_is_a_passing_fault(backend, monkeypatch):
    monkeypatch.setattr(backend, "READ_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for port in (free_port(), silent.getsockname()[1]):
            options = ElasticsearchOptions(f"http://127.0.0.1:{port}")
            with pytest.raises(PassingFault):
                backend.ElasticsearchIndex(options, EmbedderSpec()).add(BUILD)


@pytest.mark.parametrize(
    ("credentials", "header"),
    [
        ({"api_key": "a2V5"}, "ApiKey a2V5"),
        ({"username": "ann", "password": "p@ss"}, f"Basic {b64encode(b'ann:p@ss').decode()}"),
    ],
)
def test_credentials_are_sent(backend, index, options, elasticsearch_adapter, credentials, header):
    elasticsearch_adapter.authorization = header
    with pytest.raises(KnowledgeError, match="refused the API key or password"):
        index.check()
    signed_in = backend.ElasticsearchIndex(replace(options, **credentials), EmbedderSpec())
    signed_in.add(BUILD)
    assert signed_in.build_ids() == {"a"}


def test_a_private_authority_is_trusted_only_through_the_ca_file(backend, tmp_path):
    certificate, key = self_signed(tmp_path)
    no_index_yet = JSONResponse({}, headers={"X-Elastic-Product": "Elasticsearch"})
    config = uvicorn.Config(
        no_index_yet, ssl_certfile=certificate, ssl_keyfile=key, lifespan="off", log_config=None
    )
    with running(uvicorn.Server(config)) as url:
        options = ElasticsearchOptions(url.replace("http:", "https:"))
        with pytest.raises(KnowledgeError, match="Check the CA file"):
            backend.ElasticsearchIndex(options, EmbedderSpec()).check()
        trusting = backend.ElasticsearchIndex(replace(options, ca_file=certificate), EmbedderSpec())
        with closing(trusting):
            assert trusting.build_ids() == set()


def test_someone_elses_index_is_never_changed(index, options):
    httpx2.put(f"{options.url}/{options.index}").raise_for_status()
    with pytest.raises(KnowledgeError, match="not created by Citewell"):
        index.add(BUILD)
    with pytest.raises(KnowledgeError, match="not created by Citewell"):
        index.remove(["a"])


def test_an_index_that_names_no_owner_is_for_an_installation_without_an_id(backend, options):
    def opened_by(owner):
        return backend.ElasticsearchIndex(replace(options, owner=owner), EmbedderSpec())

    mappings = {"_meta": {"citewell": {"model": model_label(EmbedderSpec())}}}
    httpx2.put(f"{options.url}/{options.index}", json={"mappings": mappings}).raise_for_status()
    assert opened_by("").check()
    with pytest.raises(KnowledgeError, match="another installation"):
        opened_by("newcomer").check()


def test_build_ids_are_read_page_by_page(backend, index, monkeypatch):
    monkeypatch.setattr(backend, "BUILDS_PER_PAGE", 2)
    for build_id in "abcd":
        index.add(make_build(build_id, ["otter"]))
    assert index.build_ids() == set("abcd")


def test_the_openapi_check_refuses_wrong_requests():
    path = os.environ.get("CITEWELL_TEST_ELASTICSEARCH_SCHEMA")
    if not path:
        pytest.skip("needs Elasticsearch's OpenAPI description")
    schema = load_schema(Path(path))
    knn = {"field": "embedding", "query_vector": [1.0], "k": 1}
    assert not schema.problems("POST", "/x/_search", {}, {"knn": [knn]})
    assert schema.problems("POST", "/x/_search", {}, {"knn": [{**knn, "candidates": 5}]})
    assert schema.problems("POST", "/x/_search", {}, {"query": {"bool": {"filters": []}}})
    assert schema.problems("POST", "/x/_search", {"partial": "no"}, {})
    vector = {"type": "dense_vector", "dims": 3, "index_options": {"type": "int7"}}
    assert schema.problems("PUT", "/x", {}, {"mappings": {"properties": {"v": vector}}})
