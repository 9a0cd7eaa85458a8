"""The assets of ingestion: parsed_document → chunks → description, embeddings → published.

Their events carry ids, counts and links, never a source's name or text: Dagster knows nothing of
restrictions, and its stores are not rewritten when a source is erased.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dagster import (
    AssetCheckResult,
    AssetCheckSpec,
    AssetsDefinition,
    Backoff,
    DataVersion,
    Failure,
    MaterializeResult,
    MetadataValue,
    ResourceParam,
    RetryPolicy,
    asset,
)

from citewell_assets.resources import SOURCES
from citewell_core.ingestion.failures import is_disk_full, is_passing
from citewell_core.ingestion.reserve import spend_reserve
from citewell_core.ingestion.stages import Stages
from citewell_core.ingestion.watchdog import Watchdog
from citewell_knowledge.errors import UnreadableDocument

_RETRIES = RetryPolicy(max_retries=3, delay=1, backoff=Backoff.EXPONENTIAL)


def _stage(code_version: str, **options: Any) -> Callable[[Callable[..., Any]], AssetsDefinition]:
    """Raise `code_version` with any change to the output: Dagster then marks sources as stale."""
    decorate: Callable[[Callable[..., Any]], AssetsDefinition] = asset(
        code_version=code_version,
        partitions_def=SOURCES,
        group_name="ingestion",
        retry_policy=_RETRIES,
        **options,
    )
    return decorate


@_stage(code_version="1")
def parsed_document(stages: ResourceParam[Stages]) -> MaterializeResult[None]:
    """The original as headings, paragraphs and tables, each with its page and place."""
    with _explained(stages):
        document = stages.parse()
    revision = stages.attempt.revision
    return MaterializeResult(
        data_version=_version(revision.content_hash, *(block.text for block in document.blocks)),
        metadata={
            "source": _link(stages),
            "revision": revision.number,
            "bytes": revision.size,
            "pages": document.page_count,
            "blocks": len(document.blocks),
            "warning_count": len(document.warnings),
        },
    )


@_stage(
    code_version="1",
    deps=[parsed_document],
    check_specs=[AssetCheckSpec("not_empty", asset="chunks", blocking=True)],
)
def chunks(stages: ResourceParam[Stages]) -> MaterializeResult:  # type: ignore[type-arg]
    """Passages that keep their section path and fit the embedding model's window."""
    with _explained(stages):
        texts = [chunk.text for chunk in stages.chunks]
    try:
        stages.require_chunks()
    except UnreadableDocument as error:
        stages.attempt.error = error
    return MaterializeResult(
        data_version=_version(*texts),
        metadata={"chunks": len(texts), "characters": sum(map(len, texts))},
        check_results=[AssetCheckResult(passed=bool(texts), check_name="not_empty")],
    )


@_stage(code_version="1", deps=[chunks])
def description(stages: ResourceParam[Stages]) -> MaterializeResult[None]:
    """An extractive summary and the language. A chat model's description follows later."""
    with _explained(stages):
        summary = stages.describe()
    return MaterializeResult(
        data_version=_version(summary.description, summary.language),
        metadata={"language": summary.language, "characters": len(summary.description)},
    )


@_stage(code_version="1", deps=[chunks])
def embeddings(stages: ResourceParam[Stages]) -> MaterializeResult[None]:
    """A vector for each chunk. Unchanged chunks keep the vector they had."""
    with _explained(stages):
        embedding = stages.embedding
    count, dimensions = embedding.vectors.shape
    return MaterializeResult(
        data_version=DataVersion(hashlib.sha256(embedding.vectors.data).hexdigest()),
        metadata={
            "model": stages.attempt.index.model,
            "dimensions": dimensions,
            "embedded": count - embedding.reused,
            "reused": embedding.reused,
        },
    )


@_stage(code_version="1", deps=[description, embeddings])
def published(stages: ResourceParam[Stages]) -> MaterializeResult[None]:
    """The build in the index, made searchable by one transaction."""
    with _explained(stages):
        stages.publish()
    attempt = stages.attempt
    return MaterializeResult(
        data_version=DataVersion(attempt.build.id),
        metadata={
            "project": attempt.source.project_id,
            "revision": attempt.revision.number,
            "chunks": attempt.build.chunk_count,
        },
    )


@contextmanager
def _explained(stages: Stages) -> Iterator[None]:
    """Lets Dagster retry passing faults only, and keeps the last error for the user."""
    stages.attempt.installation.shared(Watchdog).note_progress()
    try:
        yield
    except Exception as error:
        stages.attempt.error = error
        if is_disk_full(error):
            spend_reserve(stages.attempt.installation.settings.home)
        # The error's own message may quote the document.
        failure = Failure(
            f"{type(error).__name__}. Citewell's history or log has the reason.",
            metadata={"source": _link(stages)},
            allow_retries=is_passing(error),
        )
        raise failure.with_traceback(error.__traceback__) from None


def _link(stages: Stages) -> MetadataValue[str]:
    source = stages.attempt.source
    return MetadataValue.url(f"/knowledge/{source.ref}?project={source.project_id}")


def _version(*parts: str) -> DataVersion:
    return DataVersion(hashlib.sha256("\0".join(parts).encode()).hexdigest())
