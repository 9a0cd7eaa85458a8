import runpy
import shutil
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from support.browser import DESKTOP, WEB, Console
from support.needs import need

_WAIT_MS = 60_000
_UNUSED_BUILD_SECONDS = 3600


@pytest.fixture(scope="session")
def built_web_app():
    """A build of the present sources. Each has its own folder, so none changes under a test."""
    from filelock import FileLock

    need(shutil.which("npm"), "npm")
    builder = runpy.run_path(str(WEB / "builder.py"))
    builds = WEB / "dist"
    builds.mkdir(exist_ok=True)
    with FileLock(builds / "lock"):
        folder = builds / builder["fingerprint"]()
        if builder["PACKAGED"].exists() and not folder.exists():
            shutil.copytree(builder["PACKAGED"], folder)  # It is built again only if it is stale.
        builder["build"](folder)
        folder.touch()
        for other in builds.glob("*/"):
            if time.time() - other.stat().st_mtime > _UNUSED_BUILD_SECONDS:
                shutil.rmtree(other)
    return folder


@pytest.fixture
def web_app(built_web_app, monkeypatch):
    """Servers that start after this fixture serve that build."""
    monkeypatch.setenv("CITEWELL_WEB_APP_FOLDER", str(built_web_app))


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright's event loop runs, no asyncio test can."""
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    need(chromium, "Chromium")
    expect.set_options(timeout=_WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def console():
    watched = Console()
    yield watched
    assert not watched.problems, "\n".join(watched.problems)


@pytest.fixture
def open_browser(browser, console):
    """`open_browser(url)` is a page with no cookies, for the server at that address."""
    with ExitStack() as contexts:

        def open_page(url):
            context = browser.new_context(
                base_url=url, viewport=DESKTOP, locale="en-GB", reduced_motion="reduce"
            )
            contexts.callback(context.close)
            context.set_default_timeout(_WAIT_MS)
            console.watch(context, url)
            return context.new_page()

        yield open_page


@pytest.fixture
def visit(web_app, api_url, open_browser, installation, admin_id):
    """`visit(path, user_id)` opens the app as that user: the administrator, or nobody if None."""
    from citewell_api.credentials import SESSION_COOKIE
    from citewell_core.people import sessions
    from citewell_core.people.records import User

    def open_app(path, user_id=admin_id):
        page = open_browser(api_url)
        if user_id:
            with installation.transaction() as db:
                client = sessions.Client(address="127.0.0.1", user_agent="Chromium")
                user = db.get(User, user_id)
                token = sessions.start_session(installation, db, user, "password", client).token
            name = f"{SESSION_COOKIE}_{urlsplit(api_url).port}"
            page.context.add_cookies([{"name": name, "value": token, "url": api_url}])
        page.goto(path)
        return page

    return open_app
