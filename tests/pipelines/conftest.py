from io import BytesIO

import pytest

from citewell_core.ingestion.history import IngestionQuery, list_ingestions
from citewell_core.sources.records import Source
from citewell_core.sources.schemas import ContentDetails
from citewell_core.sources.uploads import replace_file
from support.model_server import model_server


@pytest.fixture
def models():
    with model_server() as server:
        yield server


@pytest.fixture
def endpoint(models, configure):
    """Embeds through the stand-in. List it before any fixture that opens the installation."""
    configure(models.as_embedder)
    return models


@pytest.fixture
def chat_model(models, configure):
    configure(models.as_chat_model)
    return models


@pytest.fixture
def replace(as_admin):
    def put(ref, text, filename="notes.md"):
        with as_admin() as ctx:
            return replace_file(
                ctx, "default", ref, BytesIO(text.encode()), filename, ContentDetails()
            ).id

    return put


@pytest.fixture
def history(as_admin):
    """A source's ingestions, oldest first."""

    def read(ref):
        with as_admin() as ctx:
            return list_ingestions(ctx, "default", IngestionQuery(ref=ref)).items[::-1]

    return read


@pytest.fixture
def source(installation):
    def read(ref):
        with installation.transaction() as db:
            return db.get(Source, ref)

    return read


@pytest.fixture
def texts(found):
    """The text of every hit in one source."""
    return lambda ref: sorted(hit.text for hit in found("anything", refs=[ref], top_k=100))
