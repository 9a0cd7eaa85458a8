import os
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

import pytest

from support.needs import need


@pytest.fixture(scope="session")
def opensearch_url(tmp_path_factory):
    from support.opensearch import shared_opensearch

    environment = os.environ.get("CITEWELL_TEST_OPENSEARCH_HOME")
    need(environment, "OpenSearch, in the conda environment CITEWELL_TEST_OPENSEARCH_HOME")
    need(find_spec("elasticsearch"), "the scale extra")
    folder = tmp_path_factory.getbasetemp()
    run_folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with shared_opensearch(Path(environment), run_folder) as url:
        yield url


@pytest.fixture
def elasticsearch_adapter(opensearch_url):
    """An Elasticsearch at `.url`. A request that its OpenAPI description forbids fails the test."""
    from support.elasticsearch_adapter import ElasticsearchAdapter
    from support.elasticsearch_schema import load_schema
    from support.servers import loopback

    description = os.environ.get("CITEWELL_TEST_ELASTICSEARCH_SCHEMA")
    adapter = ElasticsearchAdapter(opensearch_url, description and load_schema(Path(description)))
    with loopback(adapter) as adapter.url:
        yield adapter
    assert not adapter.problems, "\n".join(adapter.problems)


@pytest.fixture
def elasticsearch_options(request):
    """A new index name on the real cluster if one is configured, and otherwise on the adapter."""
    need(find_spec("elasticsearch"), "the scale extra")
    from citewell_knowledge.index.elasticsearch import connect
    from citewell_knowledge.index.types import ElasticsearchOptions

    name = f"citewell-test-{uuid4().hex}"
    if url := os.environ.get("CITEWELL_TEST_ELASTICSEARCH_URL"):
        api_key = os.environ.get("CITEWELL_TEST_ELASTICSEARCH_API_KEY")
        ca_file = os.environ.get("CITEWELL_TEST_ELASTICSEARCH_CA_FILE")
        options = ElasticsearchOptions(url, name, api_key, ca_file=ca_file and Path(ca_file))
    else:
        options = ElasticsearchOptions(request.getfixturevalue("elasticsearch_adapter").url, name)
    yield options
    with connect(options) as client:
        client.indices.delete(index=name, ignore_unavailable=True)
