# For `dagster dev` in a checkout. It shows the sources and runs of the data folder that
# CITEWELL_HOME names, and starts a process for each run, so it needs no Citewell worker.
# `citewell serve` does not read this file: see docs/ingestion.md.
telemetry:
  enabled: false
nux:
  enabled: false
run_storage:
  module: citewell_pipelines.storage
  class: RunStorage
event_log_storage:
  module: citewell_pipelines.storage
  class: EventLogStorage
run_queue:
  max_concurrent_runs: 2
