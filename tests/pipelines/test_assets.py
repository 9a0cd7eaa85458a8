import errno
import hashlib
import os
from pathlib import Path

import pytest
import yaml
from dagster import AssetKey, DagsterEventType, DagsterRunStatus

from citewell_assets.resources import PARTITION_TAG
from citewell_core.ingestion import stages
from citewell_core.ingestion.failures import DISK_FULL
from citewell_core.ingestion.reserve import RESERVE_BYTES, keep_reserve
from citewell_knowledge.errors import CORRUPT_OR_LOCKED, PassingFault
from citewell_knowledge.index.embedded import EmbeddedIndex
from citewell_pipelines.definitions import defs
from citewell_pipelines.instance import default_config
from support import pdfs

PROSE = "The otter lives in rivers and along the coast, and it hunts fish with great skill."


def events(runner, run_id, kind):
    return [entry.dagster_event for entry in runner.instance.all_logs(run_id, of_type=kind)]


def materialized(runner, run_id):
    made = events(runner, run_id, DagsterEventType.ASSET_MATERIALIZATION)
    return {event.asset_key.path[0]: event.event_specific_data.materialization for event in made}


def test_an_ingestion_materializes_every_asset(
    upload, ingest_pending, runner, history, source, found, tmp_path
):
    pdf = pdfs.writer(pdfs.text(72, 200, "Badgers dig."), pdfs.text(72, 200, PROSE, 9))
    ref = upload("otters.pdf", pdfs.save(tmp_path, pdf).read_bytes())
    ingest_pending()

    [ingestion] = history(ref)
    run = runner.instance.get_run_by_id(ingestion.run_id)
    assert (run.status, run.tags[PARTITION_TAG]) == (DagsterRunStatus.SUCCESS, ref)
    made = materialized(runner, run.run_id)
    assert set(made) == {"parsed_document", "chunks", "description", "embeddings", "published"}
    assert {asset.partition for asset in made.values()} == {ref}
    assert made["parsed_document"].metadata["pages"].value == 2
    assert made["parsed_document"].metadata["source"].value == f"/knowledge/{ref}?project=default"
    assert "MiniLM" in made["embeddings"].metadata["model"].value
    assert {
        "dagster/code_version",
        "dagster/data_version",
        "dagster/input_data_version/chunks",
    } <= set(made["embeddings"].tags)
    [check] = events(runner, run.run_id, DagsterEventType.ASSET_CHECK_EVALUATION)
    assert check.event_specific_data.passed
    latest = runner.instance.get_latest_materialization_event(AssetKey("published"))
    assert latest.run_id == run.run_id
    assert (source(ref).language, source(ref).page_count) == ("en", 2)
    assert "otter" in source(ref).description
    assert found("where do otters live")[0].metadata.page == 2


def test_provenance_names_the_inputs_of_the_same_run(endpoint, upload, ingest_pending, runner):
    upload("otter.txt", PROSE), upload("badger.txt", "Badgers dig.")
    ingest_pending()

    chunks, embeddings = (
        runner.instance.fetch_materializations(AssetKey(name), limit=2).records
        for name in ("chunks", "embeddings")
    )
    assert len(chunks) == 2
    for used, made in zip(chunks, embeddings, strict=True):
        version = used.asset_materialization.tags["dagster/data_version"]
        tags = made.asset_materialization.tags
        assert tags["dagster/input_event_pointer/chunks"] == str(used.storage_id)
        expected = hashlib.sha256(version.encode()).hexdigest()
        assert tags["dagster/input_data_version/chunks"] == expected


def test_bad_files_fail_at_once_and_leave_the_rest_alone(
    endpoint, upload, ingest_pending, runner, history, source
):
    corrupt, empty = upload("broken.pdf", b"%PDF-1.7 nothing"), upload("empty.txt", b"")
    good = upload("good.txt", PROSE)
    ingest_pending()

    assert history(corrupt)[0].message == CORRUPT_OR_LOCKED
    assert "empty" in history(empty)[0].message
    assert [source(ref).state for ref in (corrupt, empty, good)] == ["failed", "failed", "ready"]
    assert not events(runner, history(corrupt)[0].run_id, DagsterEventType.STEP_UP_FOR_RETRY)


def test_the_check_blocks_an_empty_result(
    endpoint, upload, ingest_pending, runner, history, monkeypatch
):
    monkeypatch.setattr(stages, "chunk_document", lambda *_: [])
    ref = upload("margins.txt", PROSE)
    ingest_pending()

    [ingestion] = history(ref)
    assert (ingestion.stage, ingestion.message) == ("Failed", stages.NO_CHUNKS)
    assert set(materialized(runner, ingestion.run_id)) == {"parsed_document", "chunks"}


def test_a_passing_fault_is_retried(endpoint, upload, ingest_pending, runner, history):
    endpoint.statuses = [503] * 5  # As many as the client's own retries absorb, and one more.
    ref = upload("otter.txt", PROSE)
    ingest_pending()

    [ingestion] = history(ref)
    assert ingestion.stage == "Finished"
    assert len(events(runner, ingestion.run_id, DagsterEventType.STEP_UP_FOR_RETRY)) == 1


def test_a_lasting_fault_is_not_retried(endpoint, upload, ingest_pending, history):
    endpoint.statuses = [401]
    ref = upload("otter.txt", PROSE)
    ingest_pending()
    assert "refused the API key" in history(ref)[0].message


def test_an_upload_waits_while_the_index_is_away(
    endpoint, upload, ingest_pending, history, monkeypatch
):
    def away(*_):
        raise PassingFault("The index is away.")

    ref = upload("otter.txt", PROSE)
    with monkeypatch.context() as patch:
        patch.setattr(EmbeddedIndex, "add", away)
        patch.setattr("dagster.RetryPolicy.calculate_delay", lambda *_: 0)
        ingest_pending()
    assert (history(ref)[0].stage, history(ref)[0].message) == (
        "Initializing",
        "The index is away.",
    )


def test_a_full_disk_fails_the_replacement_only(
    endpoint, installation, upload, replace, ingest_pending, history, texts, monkeypatch, home
):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ref = upload("notes.md", PROSE)
    ingest_pending()
    keep_reserve(home)
    replace(ref, "Something else entirely.")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        ingest_pending()

    assert history(ref)[-1].message == DISK_FULL
    assert texts(ref) == [PROSE]
    assert 0 < (home / "reserve").stat().st_size < RESERVE_BYTES
    assert not list(home.rglob("draft-*"))


def test_dagster_is_given_no_name_or_text(
    endpoint, upload, ingest_pending, runner, history, monkeypatch
):
    def quote_the_document(*_):
        raise ValueError(PROSE)

    refs = [upload("otter.txt", PROSE)]
    ingest_pending()
    monkeypatch.setattr(stages, "chunk_document", quote_the_document)
    refs.append(upload("otter.md", PROSE))
    ingest_pending()

    logs = str([runner.instance.all_logs(history(ref)[0].run_id) for ref in refs])
    assert "ValueError" in logs
    assert "otter" not in logs


@pytest.mark.parametrize("selection", [None, ["embeddings", "published"], ["published"]])
def test_a_run_outside_the_workers_takes_the_lease_itself(
    endpoint, upload, ingest_pending, runner, source, texts, history, selection
):
    ref = upload("otter.txt", PROSE)
    ingest_pending()
    before = source(ref)

    job = defs.resolve_job_def("ingest")
    keys = selection and [AssetKey(name) for name in selection]
    result = job.execute_in_process(
        instance=runner.instance, partition_key=ref, asset_selection=keys
    )

    assert result.success
    assert source(ref).active_build_id != before.active_build_id
    assert (source(ref).revision, source(ref).description) == (1, before.description)
    assert texts(ref) == [PROSE]
    assert [ingestion.run_id for ingestion in history(ref)] == [result.run_id]


def test_dagster_dev_reads_the_same_storage(runner):
    checkout = yaml.safe_load((Path(__file__).parents[2] / "dagster.yaml").read_text())
    assert checkout["telemetry"] == default_config()["telemetry"]
    for key in ("run_storage", "event_log_storage"):
        used = type(getattr(runner.instance, key))
        assert checkout[key] == {"module": used.__module__, "class": used.__name__}
