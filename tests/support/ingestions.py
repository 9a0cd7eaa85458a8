"""The ingestion history, as a test reads it."""

from citewell_core.ingestion import history


def ingestions(call):
    return call(history.list_ingestions, history.IngestionQuery()).items
