import subprocess
import sys

from support.people import assert_refused, ok


def reset(password):
    command = [sys.executable, "-m", "citewell_cli", "reset-password", "--user", "Admin"]
    return subprocess.run(command, input=f"{password}\n", capture_output=True, text=True)


def test_a_forgotten_password_is_replaced_and_sessions_and_tokens_end(signed_in, client):
    browser = signed_in("admin")
    refused = reset("tiny")
    assert refused.returncode == 1
    assert "at least 8 characters" in refused.stderr
    assert "tiny" not in refused.stderr

    assert reset("a new password").returncode == 0

    assert_refused(browser.get("/me"), 401)
    assert_refused(client.get("/me"), 401)
    ok(browser.post("/auth/sign-in", json={"username": "admin", "password": "a new password"}))
