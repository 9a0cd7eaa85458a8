from functools import cache

import pytest

from citewell_knowledge.embedders import load_embedder
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.reranker import load_reranker

cached_reranker = cache(load_reranker)


@cache
def _default_embedder():
    return load_embedder(EmbedderSpec())


@pytest.fixture(scope="session")
def embedder():
    return _default_embedder()


@pytest.fixture
def default_model_once(monkeypatch):
    """The installations of this process share one copy of the real default model."""

    def load(spec, api_key):
        return _default_embedder() if spec == EmbedderSpec() else load_embedder(spec, api_key)

    monkeypatch.setattr("citewell_core.ingestion.indexing.load_embedder", load)
    monkeypatch.setattr("citewell_core.sources.reranking.load_reranker", cached_reranker)


@pytest.fixture(params=["embedded", "elasticsearch"])
def open_index(request, tmp_path):
    """Opens one index of each back end, as often as a test wants to play another process."""
    default = EmbedderSpec()
    if request.param == "embedded":
        from citewell_knowledge.index.embedded import EmbeddedIndex

        return lambda spec=default: EmbeddedIndex(tmp_path / "index", spec)

    cluster = request.getfixturevalue("elasticsearch_options")
    from citewell_knowledge.index.elasticsearch import ElasticsearchIndex

    def open_one(spec=default):
        index = ElasticsearchIndex(cluster, spec)
        request.addfinalizer(index.close)
        return index

    return open_one
