"""The thorough checks of `citewell doctor`. Each says what it found, or raises what is wrong."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import func, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from citewell_core import files, migrations
from citewell_core.database import new_id, now
from citewell_core.encryption import COLUMN_PREFIX, EncryptionSettings, decrypt
from citewell_core.errors import Unavailable
from citewell_core.ingestion import builds, indexing, leases, refilling
from citewell_core.ingestion.index_choice import (
    connect_index,
    require_reachable,
    uses_elasticsearch,
)
from citewell_core.ingestion.records import IndexState, Lease, Revision, SearchIndex
from citewell_core.ingestion.reserve import require_spare_room
from citewell_core.installation import Installation
from citewell_core.operations.readiness import probe_redis
from citewell_core.operations.statistics import statistics
from citewell_core.people.issuer import Issuer
from citewell_core.people.settings import OidcSettings
from citewell_core.providers.completion import complete
from citewell_core.providers.connection import find_chat_provider
from citewell_core.sources.reranking import reranker
from citewell_knowledge.reranker import DEFAULT_RERANKER

_LEAST_FREE_BYTES = 2**30
_PATIENCE = timedelta(minutes=1)


class Concern(Exception):
    """Something works, but not as well as it could. The message says what to do."""


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    run: Callable[[Installation], str]
    fix: str
    needs_records: bool = False


def checks(installation: Installation) -> Iterator[Check]:
    settings = installation.settings
    yield Check("data folder", _data_folder, "Set CITEWELL_HOME to a folder that you may write to.")
    yield Check(
        "database",
        _database,
        "Start the server, and check the host, name, user and password in CITEWELL_DATABASE_URL.",
    )
    yield Check(
        "storage",
        _storage,
        "Check CITEWELL_STORAGE_URL. For S3 the bucket must exist, and AWS_ENDPOINT_URL, "
        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY must allow reading, writing and deleting.",
    )
    yield Check(
        "embedding model",
        _embedding_model,
        "Check the CITEWELL_EMBEDDING_* variables. A model's first use needs the model hub.",
    )
    yield Check(
        "reranker", _reranker, "Check CITEWELL_RERANKER_MODEL. A first use needs the model hub."
    )
    yield Check(
        "index",
        _index,
        "Start the cluster, and check CITEWELL_ELASTICSEARCH_URL, its credentials and its CA file."
        if uses_elasticsearch(installation)
        else "Run `citewell reindex`.",
    )
    yield Check(
        "stored content",
        _stored_content,
        "Give every process the same CITEWELL_STORAGE_URL. If it is new, run `citewell move`.",
        needs_records=True,
    )
    yield Check(
        "indexed content",
        _indexed_content,
        "If Elasticsearch is new here, run `citewell move`. Otherwise run `citewell reindex`.",
        needs_records=True,
    )
    yield Check(
        "encryption key",
        _encryption_key,
        "Give every process the CITEWELL_ENCRYPTION_KEY that the secrets were saved under.",
        needs_records=True,
    )
    yield Check(
        "ingestion",
        _ingestion,
        "Start `citewell worker`, with the same settings, and read its log.",
        needs_records=True,
    )
    yield Check(
        "chat model",
        _chat_model,
        "Correct it on the Model providers page, or the CITEWELL_LLM_* variables.",
        needs_records=True,
    )
    if settings.redis_url:
        yield Check("Redis", _redis, "Start it, and check CITEWELL_REDIS_URL and its password.")
    if installation.settings_of(OidcSettings).oidc_issuer:
        yield Check("single sign-on", _issuer, "Check CITEWELL_OIDC_ISSUER.")
    if settings.tesseract_languages:
        yield Check("Tesseract", _tesseract, "Check CITEWELL_TESSERACT_LANGUAGES.")
    if settings.azure_endpoint:
        yield Check("Azure", _azure, "Check CITEWELL_AZURE_ENDPOINT and CITEWELL_AZURE_KEY.")


def has_records(installation: Installation) -> bool:
    with suppress(SQLAlchemyError, Unavailable):  # The database's own check reports it.
        return migrations.is_current(installation.engine)
    return False


def _data_folder(installation: Installation) -> str:
    home = installation.settings.home
    _write_and_remove(home)
    require_spare_room(home)
    free = shutil.disk_usage(home).free
    if free < _LEAST_FREE_BYTES:
        raise Concern(f"Only {free // 2**20} MB are free for {home}. Free some space.")
    return f"{home}, {free // 2**30} GB free"


def _database(installation: Installation) -> str:
    """Creates and migrates nothing, so an empty database can still receive a move."""
    engine = installation.engine
    if not migrations.is_current(engine):
        state = "is of an earlier version" if inspect(engine).get_table_names() else "is empty"
        raise Concern(f"It {state}. Starting Citewell sets it up.")
    return f"{engine.dialect.name} {'.'.join(map(str, engine.dialect.server_version_info or ()))}"


def _storage(installation: Installation) -> str:
    root = files.storage_root(installation)
    _write_and_remove(root)
    is_local = installation.settings_of(files.StorageSettings).storage_url is None
    if is_local and _is_shared(installation):
        raise Concern("Files stay on this machine. With several, set CITEWELL_STORAGE_URL.")
    return str(root)


def _embedding_model(installation: Installation) -> str:
    record = _serving_index(installation)
    dimensions = len(indexing.embedder_of(installation, record).embed_query("probe"))
    if record.model != installation.settings.embedding_model:
        raise Concern(f"{record.model} still serves. Run `citewell reindex` to change over.")
    return f"{record.model}, {dimensions} dimensions"


def _index(installation: Installation) -> str:
    record = _serving_index(installation)
    if has_records(installation):
        index = indexing.open_index(installation, record)
    else:
        spec = installation.settings.embedder_spec
        index = connect_index(installation, record.id, spec, only_our_own=False)
    require_reachable(installation, index)
    if uses_elasticsearch(installation):
        return "Elasticsearch"
    if _is_shared(installation):
        raise Concern("It stays on this machine. With several, set CITEWELL_ELASTICSEARCH_URL.")
    return "embedded"


def _stored_content(installation: Installation) -> str:
    with installation.transaction() as db:
        published = refilling.published(db)
    sample = published[:: len(published) // 20 + 1]
    for source, build in sample:
        builds.read_chunks(installation, source.ref, build.id)
    return f"read {len(sample)} of {len(published)} source(s)"


def _indexed_content(installation: Installation) -> str:
    with installation.transaction() as db:
        wanted = {build.id for _, build in refilling.published(db)}
    index = indexing.open_index(installation, _serving_index(installation))
    if missing := wanted - index.build_ids():
        raise Unavailable(f"The index lacks {len(missing)} of {len(wanted)} source(s).")
    return f"all {len(wanted)} source(s)"


def _encryption_key(installation: Installation) -> str:
    with installation.transaction() as db:
        secrets = [
            secret
            for table in migrations.all_tables().sorted_tables
            for column in table.columns
            if column.name.startswith(COLUMN_PREFIX)
            for secret in db.scalars(select(column).where(column.is_not(None)))
        ]
    for secret in secrets:
        decrypt(installation, secret)
    if _is_shared(installation) and not installation.settings_of(EncryptionSettings).encryption_key:
        raise Concern("Each data folder has its own. With several, set CITEWELL_ENCRYPTION_KEY.")
    return f"opens {len(secrets)} saved secret(s)"


def _ingestion(installation: Installation) -> str:
    with installation.transaction() as db:
        figures = statistics(db)
        overdue = db.scalar(leases.claimable(Revision.created_at < now() - _PATIENCE).limit(1))
        working = select(func.count()).where(
            Lease.expires_at > now(), Lease.holder != leases.QUEUED
        )
        if overdue and not db.scalar(working):
            raise Unavailable(f"{figures.ingestions_waiting} ingestion(s) wait, and none runs.")
    return f"{figures.ingestions_waiting} waiting, {figures.ingestions_running} running"


def _chat_model(installation: Installation) -> str:
    with installation.transaction() as db:
        provider = find_chat_provider(installation, db)
    if provider is None:
        raise Concern("None is set, so only search works. Add one on the Model providers page.")
    complete(provider, "Answer with one word.", "Say: ready")
    return provider.model


def _redis(installation: Installation) -> str:
    probe_redis(installation)
    return "answers"


def _issuer(installation: Installation) -> str:
    return Issuer(installation).discovery.issuer


def _reranker(installation: Installation) -> str:
    if installation.shared(reranker) is None:
        raise Concern(f"{DEFAULT_RERANKER} could not be downloaded, so searches go without it.")
    return installation.settings.reranker_model or DEFAULT_RERANKER


def _tesseract(installation: Installation) -> str:
    from citewell_knowledge.parsers.ocr.tesseract import check_installed

    languages = installation.settings.tesseract_languages or ""
    check_installed(languages)
    return languages


def _azure(installation: Installation) -> str:
    """Asks about the resource, which costs nothing, instead of analysing a page."""
    from azure.ai.documentintelligence import DocumentIntelligenceAdministrationClient
    from azure.core.credentials import AzureKeyCredential

    options = installation.settings.parse_options
    endpoint, key = options.azure_endpoint or "", AzureKeyCredential(options.azure_key or "")
    with DocumentIntelligenceAdministrationClient(endpoint, key, retry_total=0) as client:
        client.get_resource_details(connection_timeout=5, read_timeout=10)
    return endpoint


def _serving_index(installation: Installation) -> SearchIndex:
    """The configured model's, where the database cannot say."""
    with suppress(SQLAlchemyError), installation.transaction() as db:
        return indexing.serving_index(installation, db)
    return indexing.configured_index(installation, IndexState.SERVING)


def _is_shared(installation: Installation) -> bool:
    return installation.engine.dialect.name != "sqlite"


def _write_and_remove(folder: files.Location) -> None:
    probe = folder / f"probe-{new_id()}"
    files.write(probe, b"probe")
    probe.read_bytes()
    files.remove(probe)
