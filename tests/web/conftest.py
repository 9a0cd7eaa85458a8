from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _serves_the_app(web_app):
    """Runs before any fixture that starts a server."""


@pytest.fixture(scope="module")
def handbook(browser, tmp_path_factory):
    """A PDF of three pages. Parental leave is on the second."""
    path = tmp_path_factory.mktemp("handbook") / "Staff handbook.pdf"
    page = browser.new_page()
    page.set_content(Path(__file__).with_name("handbook.html").read_text(encoding="utf-8"))
    page.pdf(path=path, prefer_css_page_size=True)
    page.close()
    return path
