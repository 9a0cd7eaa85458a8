from contextlib import closing
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from citewell_cli.main import create_app
from citewell_core.context import acting_as
from citewell_core.database import new_id
from citewell_core.errors import Conflict, Invalid
from citewell_core.ingestion.index_choice import connect_index
from citewell_core.ingestion.sweep import prune
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_core.sources.search import SearchRequest, search_sources
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.errors import KnowledgeError, PassingFault
from citewell_knowledge.index.types import ElasticsearchOptions
from support.builds import make_build


@pytest.fixture
def database():
    return "sqlite"


def citewell(command):
    return CliRunner().invoke(create_app(), [command], catch_exceptions=False).output


def test_an_embedded_installation_moves_without_embedding_again(
    models,
    installation,
    upload,
    ingest_pending,
    found,
    admin_id,
    shared,
    configure,
    elasticsearch_adapter,
    tmp_path,
):
    from citewell_pipelines.runner import Runner

    refs = [
        upload(f"{word}.md", f"# Notes\n\nAll about the {word}.") for word in ("otter", "stoat")
    ]
    ingest_pending()
    upload("late.txt", "The marten came late.")
    before = [(hit.text, hit.metadata) for hit in found("otter")]
    configure(shared)
    with pytest.raises(Conflict, match="Stop it first"):
        citewell("move")
    installation.close()
    with pytest.raises(Conflict, match="Run `citewell move`"):
        Installation.open()

    embedded = len(models.embedded)
    elasticsearch_adapter.away = True
    with pytest.raises(PassingFault):
        citewell("move")
    elasticsearch_adapter.away = False
    failing = patch("citewell_pipelines.postgres.copy_table", side_effect=OSError("history"))
    with failing, pytest.raises(OSError, match="history"):  # After the records were copied.
        citewell("move")
    assert "Moved 3 source(s): files, index, records." in citewell("move")
    assert len(models.embedded) == embedded
    with pytest.raises(Conflict, match="Set CITEWELL_DATABASE_URL"):
        Installation.open(Settings(database_url=None))

    configure({"CITEWELL_HOME": str(tmp_path / "another-machine")})
    with closing(Installation.open()) as moved:

        def search(query):
            with acting_as(moved, admin_id) as ctx:
                return search_sources(ctx, "default", SearchRequest(query=query)).hits

        assert [(hit.text, hit.metadata) for hit in search("otter")] == before
        runner = moved.shared(Runner)
        assert sorted(runner.instance.get_dynamic_partitions("sources")) == sorted(refs)
        assert runner.run_next("test")
        assert "marten" in search("marten")[0].text
        assert [run.is_success for run in runner.instance.get_runs()] == [True] * 3
    report = citewell("doctor")
    assert "FAIL" not in report
    assert "all 3 source(s)" in report


def test_a_move_needs_somewhere_empty_to_go(migrated, migrated_postgres, configure):
    with pytest.raises(Invalid, match="nowhere to move to"):
        citewell("move")
    configure({"CITEWELL_DATABASE_URL": migrated_postgres})
    with pytest.raises(Conflict, match="is not empty"):
        citewell("move")


def test_a_second_model_gets_an_index_of_its_own(elasticsearch_adapter, configure, installation):
    from citewell_knowledge.index.elasticsearch import ElasticsearchIndex

    options = ElasticsearchOptions(elasticsearch_adapter.url, f"citewell-test-{new_id()}")
    configure(
        {"CITEWELL_ELASTICSEARCH_URL": options.url, "CITEWELL_ELASTICSEARCH_INDEX": options.index}
    )

    def index_of(model):
        return connect_index(installation, model, EmbedderSpec(model=model))

    for model in ("first", "second"):
        index_of(model).add(make_build(model, ["otter"]))
    assert [index_of(model).build_ids() for model in ("first", "second")] == [{"first"}, {"second"}]
    with_name = ElasticsearchIndex(options, EmbedderSpec(model="first"))
    assert with_name.build_ids() == {"first"}


def test_an_index_serves_one_installation(elasticsearch_adapter, configure, installation, tmp_path):
    url, name = elasticsearch_adapter.url, f"citewell-test-{new_id()}"
    configure({"CITEWELL_ELASTICSEARCH_URL": url, "CITEWELL_ELASTICSEARCH_INDEX": name})
    ours = connect_index(installation, "1", EmbedderSpec())
    ours.add(make_build("a", ["otter"]))
    with (
        closing(Installation.open(Settings(home=tmp_path / "staging"))) as other,
        pytest.raises(KnowledgeError, match="another installation"),
    ):
        prune(other)
    assert ours.build_ids() == {"a"}
