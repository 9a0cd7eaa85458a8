"""The secret that Dagster's port asks for, since Dagster has no sign-in of its own."""

import hmac

from citewell_core.encryption import current_key
from citewell_core.installation import Installation

SECRET_HEADER = "x-citewell-secret"
WRONG_SECRET = "Dagster refused the secret. Give it the same CITEWELL_ENCRYPTION_KEY as the API."


def dagster_secret(installation: Installation) -> str:
    """Derived from the encryption key, which every process of an installation has already."""
    return hmac.new(current_key(installation).encode(), b"dagster", "sha256").hexdigest()
