import pytest


@pytest.fixture
def call(as_admin):
    """`call(service, …)` is one transaction as the administrator, in the default project."""

    def run(service, *arguments):
        with as_admin() as ctx:
            return service(ctx, "default", *arguments)

    return run
