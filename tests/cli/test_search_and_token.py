import json
import subprocess
import sys
from importlib.metadata import version

HEAVY = {"dagster", "fastapi", "openai", "alembic", "torch", "liteparse", "rapidocr", "socketio"}


def citewell(*arguments, python=()):
    command = [sys.executable, *python, "-m", "citewell_cli", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def imported_by(*arguments):
    lines = citewell(*arguments, python=["-X", "importtime"]).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_a_printed_token_gets_what_the_search_command_prints(client_of, upload, ingest_pending):
    upload("hours.txt", "We open at nine.")
    ingest_pending()
    [token] = citewell("token").stdout.splitlines()
    response = client_of(None).post(
        "/project/default/search",
        json={"query": "opening"},
        headers={"Authorization": f"Bearer {token}"},
    )
    assert json.loads(citewell("search", "opening", "--json").stdout) == response.json()
    assert "1. hours.txt" in citewell("search", "opening", "time").stdout
    kept = citewell("search", "opening", "--type", "txt", "--updated-from", "2000-01-01")
    assert "1. hours.txt" in kept.stdout
    for narrower in ("--tag=shop", "--type=pdf", "--folder=old", "--updated-before=2000-01-01"):
        assert "without filters" in citewell("search", "opening", narrower).stdout


def test_the_version_is_printed():
    assert citewell("--version").stdout == f"citewell {version('citewell')}\n"


def test_a_refusal_is_one_line(installation):
    result = citewell("search", "opening", "--project", "nowhere")
    assert result.returncode == 1
    assert result.stderr.startswith("citewell: There is no project 'nowhere'")


def test_a_missing_extra_is_one_line(monkeypatch):
    monkeypatch.setenv("CITEWELL_DATABASE_URL", "postgresql://127.0.0.1:1/citewell")
    script = "import sys, citewell_cli.main as m; sys.modules['psycopg'] = None; m.main()"
    result = subprocess.run([sys.executable, "-c", script, "token"], capture_output=True, text=True)
    assert result.stderr.startswith("citewell: These settings need the package psycopg")


def test_commands_load_only_what_they_need(installation):
    assert not imported_by("--help") & {*HEAVY, "sqlalchemy", "pydantic", "numpy"}
    assert not imported_by("search", "opening") & {
        *HEAVY,
        "upath",
        "sqlalchemy.dialects.postgresql",
        "citewell_core.web_pages.live",
    }
