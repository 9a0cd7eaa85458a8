"""Keeps a project's sources in step with a folder on the server."""
