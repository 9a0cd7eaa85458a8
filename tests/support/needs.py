import os

import pytest


def need(available, what):
    """Skips the test where a service, program or extra is missing. In CI it fails instead."""
    if available:
        return
    if os.environ.get("CI"):
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")
