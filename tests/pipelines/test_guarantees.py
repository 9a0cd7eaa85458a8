import threading
from contextlib import contextmanager
from datetime import timedelta
from io import BytesIO

import pytest
from dagster import DagsterRunStatus
from sqlalchemy import delete, update

from citewell_core import files
from citewell_core.database import now
from citewell_core.errors import Conflict
from citewell_core.ingestion import builds, indexing, leases
from citewell_core.ingestion import history as ingestions
from citewell_core.ingestion.failures import CANCELLED
from citewell_core.ingestion.records import Lease, Revision
from citewell_core.ingestion.sweep import mislabelled_sources
from citewell_core.projects.records import Project
from citewell_core.sources.editing import delete_source, update_source
from citewell_core.sources.records import Source
from citewell_core.sources.schemas import NewSource, SourceChanges
from citewell_core.sources.uploads import add_file
from citewell_pipelines.housekeeping import prune_runs
from citewell_pipelines.lanes import SMALL
from support.expiry import expire

pytestmark = pytest.mark.usefixtures("endpoint")


@pytest.fixture
def midway(endpoint, runner):
    """`with midway():` holds one run at its embedding step, and lets it end afterwards."""

    @contextmanager
    def hold():
        endpoint.entered.clear()
        endpoint.gate.clear()
        worker = threading.Thread(target=runner.run_next, args=["held"])
        worker.start()
        assert endpoint.entered.wait(120)
        try:
            yield
        finally:
            endpoint.gate.set()
            worker.join(120)

    return hold


@pytest.fixture
def indexed(installation):
    def build_ids():
        with installation.transaction() as db:
            return indexing.serving(installation, db).index.build_ids()

    return build_ids


def test_a_failed_replacement_keeps_the_old_revision(
    upload, replace, ingest_pending, texts, source
):
    ref = upload("notes.md", "First.")
    replace(ref, "not a PDF", "notes.pdf")
    ingest_pending()
    assert texts(ref) == ["First."]
    assert (source(ref).state, source(ref).filename) == ("ready", "notes.md")


def test_the_later_of_two_replacements_wins(
    installation, upload, replace, ingest_pending, midway, texts, history
):
    ref = upload("notes.md", "First.")
    ingest_pending()
    replace(ref, "Second.")
    with midway():
        replace(ref, "Third.")
        assert leases.claim(installation, "another") is None
    ingest_pending()
    assert texts(ref) == ["Third."]
    assert [(each.stage, each.current) for each in history(ref)][1:] == [
        ("Finished", False),
        ("Finished", True),
    ]


def test_only_changed_chunks_are_embedded_again(endpoint, upload, replace, ingest_pending, call):
    sections = [f"# Part {number}\n\nText number {number}." for number in range(20)]
    ref = upload("notes.md", "\n\n".join(sections))
    ingest_pending()
    endpoint.embedded.clear()

    sections[7] += " Now longer."
    replace(ref, "\n\n".join(sections))
    ingest_pending()
    assert [text.endswith("Now longer.") for text in endpoint.embedded] == [True]

    call(update_source, ref, SourceChanges(name="Renamed", description="Mine", is_global=False))
    ingest_pending()
    assert len(endpoint.embedded) == 1

    replace(ref, "\n\n".join(sections))  # Vectors hold the name, and take the new one now.
    ingest_pending()
    assert len(endpoint.embedded) == 21


def test_revisions_are_kept_up_to_a_number_and_can_be_restored(
    monkeypatch,
    installation,
    upload,
    replace,
    ingest_pending,
    sweep_now,
    history,
    texts,
    call,
    indexed,
    source,
):
    monkeypatch.setenv("CITEWELL_KEPT_REVISIONS", "2")
    ref = upload("notes.md", "Version 1.")
    for number in range(2, 6):
        replace(ref, f"Version {number}.")
    ingest_pending()
    assert len(indexed()) == 5  # Searches that began before a switch can still finish.
    sweep_now()

    assert [each.revision for each in history(ref)] == [3, 4, 5]
    assert indexed() == {source(ref).active_build_id}
    assert len(files.entries(files.source_folder(installation, ref) / "stages")) == 3 * 3
    with pytest.raises(Conflict):
        call(ingestions.restore_ingestion, history(ref)[-1].id)
    oldest = history(ref)[0].id
    restored = call(ingestions.restore_ingestion, oldest)
    assert call(ingestions.restore_ingestion, oldest).id == restored.id
    ingest_pending()
    assert (texts(ref), source(ref).revision) == (["Version 3."], 6)


def test_a_source_deleted_midway_leaves_nothing(
    installation,
    upload,
    replace,
    ingest_pending,
    midway,
    call,
    sweep_now,
    indexed,
    runner,
    source,
    found,
):
    other = upload("other.md", "Stays.")
    ref = upload("notes.md", "Quokka first.")
    ingest_pending()
    replace(ref, "Quokka second.")
    with midway():
        call(delete_source, ref, True)
    assert [hit.text for hit in found("Quokka")] == ["Stays."]
    sweep_now()

    assert source(ref) is None
    assert indexed() == {source(other).active_build_id}
    assert not files.source_folder(installation, ref).exists()
    assert runner.instance.get_dynamic_partitions("sources") == [other]
    assert len(runner.instance.get_runs()) == 1
    with runner.instance.event_log_storage.index_connection() as connection:
        assert "Quokka" not in "".join(connection.connection.driver_connection.iterdump())


def test_the_sources_of_a_deleted_project_are_swept(
    installation, make_project, upload, ingest_pending, sweep_now, source
):
    ref = upload("notes.md", "Text.", project_id=make_project("other"))
    with installation.transaction() as db:
        db.execute(delete(Project).filter_by(id="other"))
    ingest_pending()
    sweep_now()
    assert source(ref) is None


def test_cancel_and_retry(upload, ingest_pending, midway, call, history, source, texts):
    ref = upload("notes.md", "Text.")
    with midway():
        call(ingestions.cancel_ingestion, history(ref)[0].id)
    assert (history(ref)[0].message, source(ref).state) == (CANCELLED, "failed")
    with pytest.raises(Conflict):
        call(ingestions.cancel_ingestion, history(ref)[0].id)

    call(ingestions.retry_ingestion, history(ref)[0].id)
    ingest_pending()
    assert texts(ref) == ["Text."]
    with pytest.raises(Conflict):
        call(ingestions.retry_ingestion, history(ref)[0].id)


def expire_leases(installation):
    expire(installation, Lease)


def test_a_worker_that_lost_its_lease_cannot_publish(
    installation, upload, ingest_pending, midway, runner, history, texts
):
    ref = upload("notes.md", "Text.")
    with midway():
        run_id = history(ref)[0].run_id
        expire_leases(installation)
        runner.recover()
        assert runner.instance.get_run_by_id(run_id).status is DagsterRunStatus.FAILURE
    assert history(ref)[0].stage == "Initializing"
    ingest_pending()
    assert texts(ref) == ["Text."]


def test_a_file_that_keeps_killing_its_worker_fails(installation, upload, runner, history):
    ref = upload("notes.md", "Text.")
    claims = 0
    while leases.claim(installation, "doomed"):
        claims += 1
        expire_leases(installation)
        runner.recover()
    assert claims == leases.MAX_CRASHES
    assert "given up after 3 tries" in history(ref)[0].message


def test_uploads_go_first_and_imports_largest_first(installation, as_admin, upload):
    def bulk(size):
        with as_admin() as ctx:
            return add_file(
                ctx, "default", BytesIO(b"x" * size), "a.txt", NewSource(), bulk=True
            ).source_ref

    small, large = bulk(10), bulk(1000)
    huge, first, last = upload("a.txt", "x" * 2_000_000), upload("a.txt", "x"), upload("a.txt", "x")

    assert leases.claim(installation, "warm", SMALL).subject == last
    claimed = [leases.claim(installation, "general").subject for _ in range(2)]
    assert leases.claim(installation, "warm", SMALL) is None
    claimed += [leases.claim(installation, "general").subject for _ in range(2)]
    assert claimed == [huge, first, large, small]


def test_a_replacement_does_not_wait_for_the_import_of_its_source(installation, as_admin, replace):
    with as_admin() as ctx:
        waiting = add_file(ctx, "default", BytesIO(b"x"), "a.md", NewSource(), bulk=True)
    replace(waiting.source_ref, "Now.")
    assert leases.claim(installation, "warm", SMALL).revision_id == waiting.id


def test_labels_converge_after_a_crash_between_edit_and_index(
    installation, upload, ingest_pending, sweep_now, found
):
    upload("other.md", "Some words.")
    ref = upload("notes.md", "Some words.")
    ingest_pending()
    with installation.transaction() as db:
        db.execute(update(Source).filter_by(ref=ref).values(name="Quokka"))
    sweep_now()

    with installation.transaction() as db:
        assert not db.scalars(mislabelled_sources()).all()
    first, second = found("Quokka")
    assert first.metadata.knowledge_ref == ref
    assert first.score > second.score


def test_old_failures_runs_and_stray_files_are_pruned(
    monkeypatch,
    installation,
    upload,
    replace,
    ingest_pending,
    sweep_now,
    runner,
    source,
    history,
    texts,
):
    monkeypatch.setenv("CITEWELL_RUN_HISTORY_DAYS", "1e-9")
    monkeypatch.setattr("citewell_core.ingestion.sweep._UNSAVED_SECONDS", -1)
    failed, ref = upload("empty.txt", b""), upload("notes.md", "Text.")
    replace(ref, "not a PDF", "notes.pdf")
    ingest_pending()
    files.store_original(installation, "0123456789abcdef", BytesIO(b"never committed"))
    foreign = files.storage_root(installation) / "someone-else" / "file"
    files.write(foreign, b"not ours")
    files.store_original(installation, "f" * 16, BytesIO(b"of an installation in the same bucket"))
    files.write(builds.stages_folder(installation, "f" * 16) / "a.chunks", b"")
    long_ago = now() - timedelta(days=31)
    with installation.transaction() as db:
        db.execute(update(Revision).values(finished_at=long_ago))
        db.execute(update(Source).values(created_at=long_ago))
    sweep_now()
    sweep_now()
    prune_runs(installation, runner.instance)

    assert source(failed) is None
    assert {entry.name for entry in files.entries(files.storage_root(installation))} == {
        ref,
        "someone-else",
        "f" * 16,
    }
    assert len(files.entries(files.originals_folder(installation, ref))) == 1
    assert runner.instance.get_run_ids() == [history(ref)[0].run_id]
    assert texts(ref) == ["Text."]
