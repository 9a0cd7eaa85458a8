import pytest
from pydantic import SecretStr

from citewell_core.errors import Unavailable
from citewell_core.providers.special import special_provider


def test_a_jobs_own_key_never_follows_the_chat_providers_address(installation):
    with installation.transaction() as db, pytest.raises(Unavailable, match="but no address"):
        special_provider(installation, db, "whisper", None, SecretStr("its own"), 10)
