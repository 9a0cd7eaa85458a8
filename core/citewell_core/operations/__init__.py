"""Running an installation: readiness, diagnosis, logs, and moving to shared services."""
