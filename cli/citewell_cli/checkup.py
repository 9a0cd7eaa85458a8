"""What `citewell doctor` does: it runs every check, and prints each outcome with its remedy."""

import os
import pkgutil
from collections.abc import Iterator
from contextlib import closing, suppress
from difflib import get_close_matches
from importlib import import_module
from typing import Literal, NamedTuple

import httpx2
from pydantic import ValidationError
from pydantic_settings import SettingsError
from sqlalchemy.exc import DBAPIError

from citewell_api.dagster_proxy import DagsterSettings, secret_header
from citewell_core.database import postgres_url
from citewell_core.errors import Unavailable
from citewell_core.ingestion.failures import is_disk_full
from citewell_core.ingestion.history import DAGSTER_PATH
from citewell_core.installation import Installation
from citewell_core.operations.dagster_secret import WRONG_SECRET
from citewell_core.operations.diagnosis import Check, Concern, checks, has_records
from citewell_core.settings import EnvironmentSettings, Settings
from citewell_knowledge.errors import how_to_install

_EXTRAS = {"azure": "azure", "sentence_transformers": "models"}
_PREFIX = "CITEWELL_"
_NOT_SETTINGS = ("CITEWELL_TEST_", "CITEWELL_BACKUP_PASSPHRASE")


class Finding(NamedTuple):
    verdict: Literal["ok", "warn", "FAIL"]
    name: str
    found: str
    fix: str = ""


def examine() -> Iterator[Finding]:
    mistakes = list(_examine_settings())
    yield from mistakes or [Finding("ok", "settings", "all are valid")]
    if any(mistake.verdict == "FAIL" for mistake in mistakes):
        return
    settings = Settings()
    try:
        os.umask(0o077)
        # Opening PostgreSQL would fill it, and a move or a restore needs it empty.
        installation = (Installation if postgres_url(settings) else Installation.open)(settings)
    except Exception as error:
        name = "data folder" if is_disk_full(error) else "database"
        yield _failure(name, error, "Check CITEWELL_HOME and CITEWELL_DATABASE_URL.")
        return
    with closing(installation):
        wanted = list(checks(installation))
        if installation.settings_of(DagsterSettings).dagster_url:
            fix = "Start `citewell serve --only dagster`, and check CITEWELL_DAGSTER_URL."
            wanted.append(Check("Dagster", _dagster, fix))
        can_read_records = has_records(installation)
        for check in wanted:
            if can_read_records or not check.needs_records:
                yield _run(check, installation)


def _run(check: Check, installation: Installation) -> Finding:
    try:
        return Finding("ok", check.name, check.run(installation))
    except Concern as concern:
        return Finding("warn", check.name, str(concern))
    except Exception as error:
        return _failure(check.name, error, check.fix)


def _failure(name: str, error: Exception, fix: str) -> Finding:
    if is_disk_full(error):
        return Finding("FAIL", name, "The disk is full.", "Free some space, or enlarge the disk.")
    if isinstance(missing := error.__cause__ or error, ImportError):
        extra = _EXTRAS.get((missing.name or "").partition(".")[0], "scale")
        fix = how_to_install(extra)
    reason = str(error.orig if isinstance(error, DBAPIError) else error) or type(error).__name__
    return Finding("FAIL", name, reason.splitlines()[0], fix)


def _examine_settings() -> Iterator[Finding]:
    known = set()
    for group in _settings_groups():
        known |= {f"{_PREFIX}{field}".upper() for field in group.model_fields}
        try:
            group()
        except ValidationError as error:
            for problem in error.errors():  # Never with the value, which may be a secret.
                name = "".join(f"{_PREFIX}{field}: ".upper() for field in problem["loc"][:1])
                message = problem["msg"].removeprefix("Value error, ")
                yield Finding("FAIL", "settings", name + message, "Correct or unset it.")
        except SettingsError as error:
            yield Finding("FAIL", "settings", str(error), "Give it as JSON.")
    for name in sorted(os.environ.keys() - known):
        if name.startswith(_PREFIX) and not name.startswith(_NOT_SETTINGS):
            meant = "".join(
                f" Is {other} meant?" for other in get_close_matches(name, known, 1, 0.8)
            )
            yield Finding("warn", "settings", f"{name} is no setting.{meant}")


def _settings_groups() -> list[type[EnvironmentSettings]]:
    """Each feature declares its own, so all of them are imported."""
    for package in map(import_module, ("citewell_core", "citewell_assistant", "citewell_api")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if ".migrations." not in module.name:
                with suppress(ModuleNotFoundError):  # It is for an extra that is not installed.
                    import_module(module.name)
    return EnvironmentSettings.__subclasses__()


def _dagster(installation: Installation) -> str:
    url = (installation.settings_of(DagsterSettings).dagster_url or "").rstrip("/")
    secret = secret_header(installation)
    answer = httpx2.get(f"{url}{DAGSTER_PATH}/server_info", headers=secret, trust_env=False)
    if answer.status_code == 401:
        raise Unavailable(WRONG_SECRET)
    answer.raise_for_status()
    return url
