import pytest


@pytest.fixture(scope="session")
def embedder():
    from citewell_knowledge.embedders import load_embedder
    from citewell_knowledge.embedders.base import EmbedderSpec

    return load_embedder(EmbedderSpec())


@pytest.fixture(params=["embedded", "elasticsearch"])
def open_index(request, tmp_path):
    """Opens one index of each back end, as often as a test wants to play another process."""
    from citewell_knowledge.embedders.base import EmbedderSpec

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
