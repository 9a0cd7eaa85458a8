import gzip
import io
import stat
import tarfile
import threading
from contextlib import closing

import pytest

from citewell_core.backup import writing
from citewell_core.backup.archive import MANIFEST, read_manifest
from citewell_core.backup.restoring import restore_backup
from citewell_core.backup.writing import write_backup
from citewell_core.context import acting_as
from citewell_core.encryption import current_key, decrypt, encrypt
from citewell_core.errors import Conflict, Invalid
from citewell_core.ingestion import leases
from citewell_core.installation import Installation
from citewell_core.settings import Settings
from citewell_core.sources.editing import delete_source
from citewell_core.sources.schemas import ContentDetails
from citewell_core.sources.search import SearchRequest, search_sources
from citewell_core.sources.uploads import replace_file
from citewell_pipelines.runner import Runner

pytestmark = [pytest.mark.parametrize("database", ["sqlite"]), pytest.mark.usefixtures("database")]

QUERY = "when does the ferry leave"


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "citewell.tar.gz"


@pytest.fixture
def refs(upload, ingest_pending):
    refs = [upload(f"{hour}.txt", f"The ferry leaves at {hour}.") for hour in ("nine", "ten")]
    ingest_pending()
    return refs


@pytest.fixture
def new(tmp_path):
    return Settings(home=tmp_path / "new")


@pytest.fixture
def hits_in(admin_id):
    def search(settings):
        with closing(Installation.open(settings)) as opened, acting_as(opened, admin_id) as ctx:
            return search_sources(ctx, "default", SearchRequest(query=QUERY)).hits

    return search


def test_a_restored_folder_answers_alike_and_is_private(
    installation, refs, call, ingest_pending, found, archive, new, hits_in
):
    call(replace_file, refs[0], io.BytesIO(b"The ferry leaves late."), "a.txt", ContentDetails())
    ingest_pending()
    assert write_backup(installation, archive, None).incomplete == []
    assert restore_backup(new, archive, None) == []
    for path in (archive, new.home, *new.home.rglob("*")):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    assert hits_in(new) == found(QUERY) != []


def test_a_deletion_and_a_sweep_during_the_backup_take_nothing_from_it(
    installation, refs, call, sweep_now, found, archive, new, hits_in, monkeypatch
):
    before, stage, sweeping = found(QUERY), writing._stage, threading.Thread(target=sweep_now)

    def stage_then_delete(*arguments):
        sources = stage(*arguments)
        call(delete_source, refs[0], True)
        sweeping.start()
        sweeping.join(1)
        return sources

    monkeypatch.setattr(writing, "_stage", stage_then_delete)
    assert write_backup(installation, archive, None).incomplete == []
    sweeping.join(120)
    restore_backup(new, archive, None)
    assert hits_in(new) == before != found(QUERY)


def test_an_ingestion_under_way_goes_on_after_a_restore(
    installation, upload, archive, new, hits_in, monkeypatch
):
    upload("nine.txt", "The ferry leaves at nine.")
    assert leases.claim(installation, "a worker")
    write_backup(installation, archive, None)
    restore_backup(new, archive, None)
    monkeypatch.setenv("CITEWELL_HOME", str(new.home))
    with closing(Installation.open()) as restored:
        runner = restored.shared(Runner)
        runner.recover()
        assert runner.run_next("test")
    assert len(hits_in(new)) == 1


def test_the_key_travels_only_under_a_passphrase(installation, archive, new):
    secret, key = encrypt(installation, "sk-123"), current_key(installation).encode()
    for passphrase in (None, "correct horse"):
        write_backup(installation, archive, passphrase)
        assert key not in gzip.decompress(archive.read_bytes())
    sealed = read_manifest(archive).key
    with pytest.raises(Invalid, match="passphrase is wrong"):
        sealed.unseal("wrong horse")
    restore_backup(new, archive, sealed.unseal("correct horse"))
    with closing(Installation.open(new)) as restored:
        assert decrypt(restored, secret) == "sk-123"


def test_neither_command_overwrites_anything_else(installation, archive, new):
    with pytest.raises(Invalid, match="unmounted does not exist"):
        write_backup(installation, archive.parent / "unmounted" / archive.name, None)
    archive.write_text("my thesis")
    with pytest.raises(Conflict, match="no backup"):
        write_backup(installation, archive, None)
    new.home.mkdir()
    archive.rename(new.home / ".hidden")
    write_backup(installation, archive, None)
    with pytest.raises(Conflict, match="not an empty folder"):
        restore_backup(new, archive, None)
    assert [path.read_text() for path in new.home.iterdir()] == ["my thesis"]


@pytest.mark.parametrize(
    "damage",
    [lambda a: a[:-4], lambda a: a[: len(a) // 2], lambda a: a[:-8] + bytes(8), lambda a: b""],
)
def test_a_damaged_archive_leaves_the_folder_empty(installation, archive, new, damage):
    write_backup(installation, archive, None)
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(Invalid, match="damaged"):
        restore_backup(new, archive, None)
    assert not any(new.home.iterdir())


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("files/../../../escaped", tarfile.REGTYPE),
        ("{tmp}/escaped", tarfile.REGTYPE),
        ("dagster/dagster.yaml", tarfile.REGTYPE),
        ("files/link", tarfile.SYMTYPE),
        ("files/pipe", tarfile.FIFOTYPE),
    ],
)
def test_an_archive_cannot_write_what_no_backup_holds(tmp_path, archive, new, name, kind):
    manifest = b'{"created_at": "2027-01-01T00:00:00Z", "sources": 0, "key": null}'
    first, second = tarfile.TarInfo(MANIFEST), tarfile.TarInfo(name.format(tmp=tmp_path))
    first.size, second.type, second.linkname = len(manifest), kind, str(tmp_path)
    with tarfile.open(archive, "w:gz") as tar:
        tar.addfile(first, io.BytesIO(manifest))
        tar.addfile(second)
    with pytest.raises(Invalid, match="which no backup does"):
        restore_backup(new, archive, None)
    assert set(tmp_path.rglob("*")) == {archive, new.home}


def test_a_missing_index_is_filled_from_the_stored_vectors(
    installation, home, refs, found, archive, new, hits_in, tmp_path, monkeypatch
):
    before = found(QUERY)
    (home / "indexes").rename(tmp_path / "elsewhere")
    write_backup(installation, archive, None)
    monkeypatch.setenv("CITEWELL_STORAGE_URL", f"memory://{tmp_path.name}")
    restore_backup(new, archive, None)
    assert hits_in(new) == before
    assert not (new.home / "files").exists()

    with closing(Installation.open(new)) as restored:
        assert write_backup(restored, archive, None).incomplete == []
    with pytest.raises(Conflict, match="CITEWELL_STORAGE_URL"):
        restore_backup(Settings(home=tmp_path / "third"), archive, None)


def test_lost_content_is_named(installation, home, refs, archive):
    next((home / "files" / refs[0]).rglob("*.chunks")).unlink()
    assert write_backup(installation, archive, None).incomplete == ["nine.txt"]


def test_a_backup_moves_into_postgresql_and_out_again(
    installation, refs, found, archive, hits_in, tmp_path, postgres_url, make_department
):
    make_department("Sales", make_department("Europe"))
    before = found(QUERY)
    write_backup(installation, archive, None)
    scaled = Settings(home=tmp_path / "scaled", database_url=postgres_url)
    restore_backup(scaled, archive, None)
    assert hits_in(scaled) == before
    with pytest.raises(Conflict, match="CITEWELL_DATABASE_URL"):
        restore_backup(Settings(home=tmp_path / "again", database_url=postgres_url), archive, None)

    with closing(Installation.open(scaled)) as opened:
        write_backup(opened, archive, None)
    embedded = Settings(home=tmp_path / "embedded")
    restore_backup(embedded, archive, None)
    assert hits_in(embedded) == before


def test_a_restore_fills_an_empty_elasticsearch_index(
    installation, refs, found, archive, new, hits_in, tmp_path, elasticsearch_options, monkeypatch
):
    before = [hit.text for hit in found(QUERY)]
    write_backup(installation, archive, None)
    for name in ("url", "index", "api_key", "ca_file"):
        value = str(getattr(elasticsearch_options, name) or "")
        monkeypatch.setenv(f"CITEWELL_ELASTICSEARCH_{name.upper()}", value)
    restore_backup(new, archive, None)
    with pytest.raises(Conflict, match="Elasticsearch index is not empty"):
        restore_backup(Settings(home=tmp_path / "again"), archive, None)
    assert sorted(hit.text for hit in hits_in(new)) == sorted(before)
