"""What the assets work with: one partition per source, and one attempt per run."""

from collections.abc import Iterator
from contextlib import closing

from dagster import DynamicPartitionsDefinition, Failure, InitResourceContext, resource

from citewell_core.ingestion.attempt import attempting
from citewell_core.ingestion.stages import Stages
from citewell_core.installation import Installation

SOURCES = DynamicPartitionsDefinition(name="sources")
PARTITION_TAG = "dagster/partition"
INDEX_TAG = "citewell/index"
"""Names the index that a run fills, if it is not the one that serves."""


@resource(description="The data folder and database that the CITEWELL_* variables name.")
def installation_resource() -> Iterator[Installation]:
    with closing(Installation.open()) as installation:
        yield installation


@resource(
    required_resource_keys={"installation"},
    description="Holds the source's lease, and passes each stage's output to the next.",
)
def stages_resource(context: InitResourceContext) -> Iterator[Stages]:
    run = context.run
    if run is None or PARTITION_TAG not in run.tags:
        raise Failure("A run handles one source. Choose a partition, or launch a backfill.")
    with attempting(
        context.resources.installation, run.tags[PARTITION_TAG], run.run_id, run.tags.get(INDEX_TAG)
    ) as attempt:
        yield Stages(attempt)
