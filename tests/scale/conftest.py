import pytest

from support.cluster import shared_settings


@pytest.fixture
def database():
    return "postgresql"


@pytest.fixture
def shared(postgres_url, redis, s3, elasticsearch_adapter):
    """The settings of an installation on empty services."""
    return shared_settings(postgres_url, redis, s3, elasticsearch_adapter.url)


@pytest.fixture
def on_services(shared, configure):
    """Name it before `installation`, which brings its own, migrated database."""
    configure(shared)


@pytest.fixture
def models(configure):
    """An embeddings endpoint that counts its texts, and spares each process loading a model."""
    from support.model_server import model_server

    with model_server() as server:
        configure(server.as_embedder)
        yield server
