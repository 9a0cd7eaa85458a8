import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_core import rate_limits
from citewell_core.encryption import KEY_FILE, decrypt, encrypt
from citewell_core.errors import RateLimited, Unavailable
from citewell_core.installation import Installation
from citewell_core.people.secrets import new_token
from citewell_core.redaction import redact
from support.waiting import wait_for

SECRET = "hunter2-hunter2"


def allowed(installation, key, limit, window):
    try:
        rate_limits.take(installation, key, limit, window)
    except RateLimited:
        return False
    return True


def test_a_rate_limit_holds_across_replicas(installation):
    with closing(Installation.open()) as replica, ThreadPoolExecutor(8) as pool:
        taken = pool.map(lambda each: allowed(each, "a", 5, 600), [installation, replica] * 10)
        assert sum(taken) == 5
    assert allowed(installation, "b", 5, 600)


def test_a_window_ends_however_often_it_refuses(installation):
    assert allowed(installation, "a", 1, 0.3)
    assert wait_for(lambda: allowed(installation, "a", 1, 0.3))


def test_the_key_is_generated_privately_unless_the_environment_has_one(
    installation, home, monkeypatch
):
    sealed = encrypt(installation, SECRET)
    assert SECRET not in sealed
    assert (home / KEY_FILE).stat().st_mode & 0o077 == 0
    with closing(Installation.open()) as restarted:
        assert decrypt(restarted, sealed) == SECRET
    monkeypatch.setenv("CITEWELL_ENCRYPTION_KEY", "ab" * 32)
    with closing(Installation.open()) as rekeyed, pytest.raises(Unavailable, match="another key"):
        decrypt(rekeyed, sealed)


names = st.sampled_from(
    ["password", "newPassword", "apiKey", "X-Api-Key", "client_secret", "token"]
)
texts = st.sampled_from([f"https://me:{SECRET}@host/", f"see /x?a=1&access_token={SECRET} now"])
holding_a_secret = st.recursive(
    texts | st.dictionaries(names, st.sampled_from([SECRET, [SECRET]]), min_size=1),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(st.text(), inner, min_size=1),
    max_leaves=5,
)


@given(holding_a_secret)
def test_no_secret_survives_redaction_at_any_depth(value):
    assert SECRET not in json.dumps(redact(value))


def test_redaction_knows_our_tokens_and_keeps_the_rest():
    assert redact(f"use {new_token('cwi')}.") == "use [redacted]."
    ordinary = {"contextTokens": 5, "keywords": ["task-force"], "url": "https://host/a@b?page=2"}
    assert redact(ordinary) == ordinary
