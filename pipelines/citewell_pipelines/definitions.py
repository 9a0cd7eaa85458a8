"""The code location that Dagster loads. Schedules and their jobs are listed here too."""

import logging

from dagster import (
    AssetSelection,
    Definitions,
    InitLoggerContext,
    ResourceDefinition,
    define_asset_job,
    in_process_executor,
    logger,
    mem_io_manager,
)

from citewell_assets.ingestion import chunks, description, embeddings, parsed_document, published
from citewell_assets.resources import installation_resource, stages_resource
from citewell_pipelines.refetch import refetch_job, refetch_schedule
from citewell_pipelines.suites import answerer_resource, suite_job

LOCATION = "citewell"
QUIET: dict[str, object] = {"loggers": {"silent": {}}}

INGEST = define_asset_job(
    "ingest",
    AssetSelection.groups("ingestion"),
    description="Makes one source's latest revision searchable.",
)
REINDEX = define_asset_job(
    "reindex",
    AssetSelection.assets(chunks, embeddings, published),
    description="Chunks, embeds and indexes one source again from its stored, parsed document.",
)


@logger
def silent_logger(_context: InitLoggerContext) -> logging.Logger:
    """Events go to the run's log in Dagster, and not to the terminal as well."""
    return logging.Logger("citewell.run", logging.CRITICAL + 1)


def definitions(installation: ResourceDefinition) -> Definitions:
    return Definitions(
        assets=[parsed_document, chunks, description, embeddings, published],
        jobs=[INGEST, REINDEX, refetch_job, suite_job],
        schedules=[refetch_schedule],
        resources={
            "installation": installation,
            "stages": stages_resource,
            "answerer": answerer_resource,
            "io_manager": mem_io_manager,  # The stages store their own outputs.
        },
        executor=in_process_executor,
        loggers={"silent": silent_logger},
    )


defs = definitions(installation_resource)
