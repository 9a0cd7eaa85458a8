"""What ingestion computes: the Dagster assets and their checks."""
