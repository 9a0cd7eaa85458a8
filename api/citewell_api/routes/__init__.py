"""REST routes, a module per feature, each with a `router` that is served under /api/v1.

A route only translates HTTP: checks and rules belong to the service that it calls.
"""
