import shutil
import subprocess
import sys
from datetime import timedelta
from importlib.util import find_spec

from sqlalchemy import update
from typer.testing import CliRunner

from citewell_cli.main import create_app
from citewell_core.database import now
from citewell_core.ingestion.records import Revision
from citewell_core.integrations.managing import create_integration
from citewell_core.integrations.schemas import NewIntegration
from support.needs import need
from support.servers import free_port


def doctor():
    """The exit code, each check's verdict, and the text."""
    result = CliRunner().invoke(create_app(), ["doctor"], catch_exceptions=False)
    lines = [line for line in result.output.splitlines() if not line.startswith(" ")]
    return result.exit_code, {line[6:22].strip(): line[:5].strip() for line in lines}, result.output


def failing(verdicts):
    return {name for name, verdict in verdicts.items() if verdict == "FAIL"}


def test_a_sound_installation_passes(provider, upload, ingest_pending):
    upload("notes.txt", "Some notes.")
    ingest_pending()
    code, verdicts, text = doctor()
    assert (code, verdicts["chat model"], verdicts["indexed content"]) == (0, "ok", "ok"), text


def test_it_needs_no_extra(installation):
    extras = "azure botocore celery elasticsearch psycopg redis s3fs sentence_transformers torch"
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({extras.split()}));"
        "import citewell_cli.main as m; m.main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "doctor"], capture_output=True, text=True)
    assert (done.returncode, "ok    index" in done.stdout) == (0, True), done.stdout + done.stderr


def test_lost_content_and_absent_workers_are_found(installation, home, upload, ingest_pending):
    upload("notes.txt", "Some notes.")
    ingest_pending()
    upload("waiting.txt", "More notes.")
    with installation.transaction() as db:
        db.execute(update(Revision).values(created_at=now() - timedelta(hours=1)))
    installation.close()
    for folder in ("files", "indexes"):
        shutil.rmtree(home / folder)
    code, verdicts, text = doctor()
    assert (code, failing(verdicts)) == (1, {"stored content", "indexed content", "ingestion"})
    assert "Fix: Start `citewell worker`" in text


def test_an_integrations_secret_under_another_key_is_found(outside, as_admin, configure):
    webhook = NewIntegration(kind="webhook", name="Desk", url=outside[1].url, secret="A" * 32)
    with as_admin() as ctx:
        create_integration(ctx, "default", webhook)
    configure({"CITEWELL_ENCRYPTION_KEY": "another key" * 3})
    assert failing(doctor()[1]) == {"encryption key"}


def test_wrong_settings_are_named_without_their_values(configure):
    configure(
        {
            "CITEWELL_DATABASE_URL": "mysql://me:hunter2@127.0.0.1/citewell",
            "CITEWELL_WORKERS": "many",
            "CITEWELL_ELASTICSEARCH_ULR": "http://127.0.0.1",
        }
    )
    code, _, text = doctor()
    assert (code, "hunter2" in text) == (1, False)
    assert "CITEWELL_DATABASE_URL: Give an address such as postgresql://" in text
    assert "CITEWELL_WORKERS: Input should be a valid integer" in text
    assert "Is CITEWELL_ELASTICSEARCH_URL meant?" in text


def test_every_absent_service_is_reported_with_its_remedy(configure):
    need(find_spec("psycopg"), "the scale extra")
    nobody = f"127.0.0.1:{free_port()}"
    configure(
        {
            "CITEWELL_DATABASE_URL": f"postgres://me:hunter2@{nobody}/citewell",
            "CITEWELL_REDIS_URL": f"redis://:hunter2@{nobody}/0",
            "CITEWELL_ELASTICSEARCH_URL": f"http://me:hunter2@{nobody}",
            "CITEWELL_STORAGE_URL": "s3://bucket/files",
            "AWS_ENDPOINT_URL": f"http://{nobody}",
            "AWS_ACCESS_KEY_ID": "me",
            "AWS_SECRET_ACCESS_KEY": "hunter2",
            "CITEWELL_DAGSTER_URL": f"http://{nobody}",
            "CITEWELL_OIDC_ISSUER": f"http://{nobody}",
            "CITEWELL_OIDC_CLIENT_ID": "citewell",
        }
    )
    code, verdicts, text = doctor()
    away = {"database", "Redis", "index", "storage", "Dagster", "single sign-on"}
    assert (code, failing(verdicts), text.count("Fix: ")) == (1, away, len(away)), text
    assert "hunter2" not in text
