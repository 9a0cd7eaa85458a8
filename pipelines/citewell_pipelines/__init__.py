"""When ingestion runs: definitions, jobs, schedules and the warm workers."""
