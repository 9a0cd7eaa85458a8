import logging
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from dagster import RunsFilter
from dagster._daemon import backfill as daemon

from citewell_core.errors import Conflict
from citewell_core.ingestion import indexing
from citewell_core.ingestion.attempt import attempting
from citewell_core.ingestion.stages import Stages
from citewell_core.installation import Installation
from citewell_core.sources import search
from citewell_pipelines.instance import open_instance, open_workspace
from citewell_pipelines.reindexing import make_daemon_take_turns, reindex
from citewell_pipelines.runner import Runner


@pytest.fixture
def change_model(models, configure):
    """The installation as a command with the new settings sees it."""

    def reopen():
        configure(models.as_embedder)
        return closing(Installation.open())

    return reopen


def serving_model(installation):
    with installation.transaction() as db:
        return indexing.serving(installation, db).embedder.spec.model


def test_the_old_index_serves_until_the_new_one_is_whole(
    installation, upload, replace, ingest_pending, change_model, runner, texts, sweep_now, models
):
    first, second = upload("a.md", "Otters swim."), upload("b.md", "Badgers dig.")
    ingest_pending()
    old_model, late = serving_model(installation), []

    def work(_done, _total):
        assert serving_model(installation) == old_model
        assert texts(second) == ["Badgers dig."]
        ingest_pending()
        if models.embedded and not late:
            replace(first, "Otters dive.")
            late.append(upload("c.md", "Foxes run."))
            ingest_pending()

    with change_model() as changed:
        assert serving_model(changed) == old_model
        assert reindex(changed, work) == 2
    sweep_now()

    assert serving_model(installation) == "words"
    assert [texts(ref) for ref in (first, second, *late)] == [
        ["Otters dive."],
        ["Badgers dig."],
        ["Foxes run."],
    ]
    assert [backfill.status.value for backfill in runner.instance.get_backfills()] == [
        "COMPLETED_SUCCESS"
    ] * 2


def test_a_model_that_fails_never_takes_over(
    installation, upload, ingest_pending, change_model, texts, models
):
    ref = upload("a.md", "Otters swim.")
    ingest_pending()
    models.statuses = [401] * 10
    with change_model() as changed, pytest.raises(Conflict, match="could not be indexed"):
        reindex(changed, lambda *_: ingest_pending())
    assert serving_model(installation) != "words"
    assert texts(ref) == ["Otters swim."]


def test_a_lost_index_is_rebuilt_without_the_model(
    endpoint, home, installation, upload, ingest_pending
):
    upload("a.md", "Otters swim.")
    ingest_pending()
    shutil.rmtree(home / "indexes")
    with closing(Installation.open()) as restarted:
        reindex(restarted, lambda *_: restarted.shared(Runner).run_next("test"))
        with restarted.transaction() as db:
            assert len(indexing.serving(restarted, db).index.build_ids()) == 1
    assert len(endpoint.embedded) == 1


def test_the_command_and_a_daemon_elsewhere_submit_each_run_once(
    endpoint, installation, upload, ingest_pending, runner, monkeypatch
):
    for name in "abc":
        upload(f"{name}.md", "Otters swim.")
    ingest_pending()
    monkeypatch.setattr(daemon, "execute_job_backfill_iteration", None)  # To be restored.
    make_daemon_take_turns(installation)
    done = threading.Event()

    def be_the_daemon(workspace):
        while not done.wait(0.01):
            assert not any(daemon.execute_backfill_iteration(workspace, logging.getLogger()))

    with (
        open_instance(installation) as instance,
        open_workspace(instance) as workspace,
        ThreadPoolExecutor() as threads,
    ):
        running = threads.submit(be_the_daemon, workspace)
        try:
            reindex(installation, lambda *_: ingest_pending())
        finally:
            done.set()
        running.result()
    assert runner.instance.get_runs_count(RunsFilter(job_name="reindex")) == 3


def test_an_empty_installation_takes_the_configured_model(installation, change_model):
    indexing.adopt_configured_model(installation)
    with change_model() as changed:
        indexing.adopt_configured_model(changed)
        assert serving_model(changed) == "words"


def test_a_search_keeps_its_hits_when_their_revision_is_rebuilt_meanwhile(
    endpoint, installation, upload, ingest_pending, texts, monkeypatch
):
    ref = upload("a.md", "Otters swim.")
    ingest_pending()
    rank = search.search

    def rank_and_rebuild(*arguments):
        hits = rank(*arguments)
        with attempting(installation, ref, "rebuild") as attempt:
            Stages(attempt).publish()
        return hits

    monkeypatch.setattr(search, "search", rank_and_rebuild)
    assert texts(ref) == ["Otters swim."]
