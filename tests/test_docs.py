"""The manual covers what the product offers, and its links lead somewhere."""

import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from citewell_cli.main import create_app
from citewell_core.people.permissions import Permission
from citewell_core.settings import EnvironmentSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def undocumented(names):
    return sorted(name for name in names if not re.search(rf"{re.escape(name)}\b", MANUAL))


def test_every_setting_is_documented():
    for package in map(import_module, ("citewell_core", "citewell_assistant", "citewell_api")):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name.endswith(".settings"):
                import_module(module.name)
    names = {
        f"{group.model_config['env_prefix']}{field}".upper()
        for group in EnvironmentSettings.__subclasses__()
        for field in group.model_fields
    }
    assert "CITEWELL_HOME" in names
    assert undocumented(names) == []


def test_every_command_is_documented():
    assert undocumented(f"citewell {name}" for name in get_command(create_app()).commands) == []


def test_every_permission_is_documented():
    assert undocumented(Permission) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_the_readme_lists_the_page(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    links = re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text()
