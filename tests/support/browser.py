"""Checks that browser tests share. The fixtures are in fixtures_browser.py."""

import os
import re
from pathlib import Path

WEB = Path(__file__).parents[2] / "web"
PHONE = {"width": 390, "height": 780}
DESKTOP = {"width": 1360, "height": 850}

_REFUSED_REQUEST = re.compile(r"Failed to load resource: .* status of (\d+)")


class Console:
    """Collects what must never happen in a page: errors, and requests to other servers."""

    def __init__(self):
        self.problems = []
        self._expected = []

    def expect(self, *statuses_or_texts):
        """Allows refusals with these HTTP statuses, or errors that contain these texts."""
        self._expected += statuses_or_texts

    def watch(self, context, url):
        context.on("console", lambda line: line.type == "error" and self._note(line))
        context.on("weberror", lambda thrown: self.problems.append(str(thrown.error)))
        context.route(re.compile(f"^(?!{re.escape(url)}/)"), self._block)

    def _note(self, line):
        refused = _REFUSED_REQUEST.match(line.text)
        status = refused and int(refused[1])
        if not any(each == status or str(each) in line.text for each in self._expected):
            self.problems.append(f"{line.text} ({line.location['url']})")

    def _block(self, route):
        self.problems.append(f"request to another server: {route.request.url}")
        route.abort()


def settle(page):
    """Waits until nothing is loading or moving."""
    page.wait_for_function(
        """() => document.title && !document.querySelector('[aria-busy=true], [data-loading]')
            && document.getAnimations().every(a => a.effect.getTiming().iterations === Infinity)"""
    )


def check_page(page, name):
    """Fails on serious accessibility findings or sideways scrolling, in either theme or size.

    With CITEWELL_TEST_SCREENSHOTS naming a folder, it also saves a picture of each there.
    """
    if not page.evaluate("'axe' in window"):
        page.evaluate((WEB / "node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    original, findings = page.viewport_size, []
    for look, scheme, size in [
        ("light", "light", DESKTOP),
        ("dark", "dark", DESKTOP),
        ("phone", "light", PHONE),
    ]:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        page.wait_for_selector(f"html[data-mantine-color-scheme={scheme}]")
        settle(page)
        if folder := os.environ.get("CITEWELL_TEST_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}.{look}.png"), caret="initial")
        findings += [f"{name} ({look}): {finding}" for finding in _findings(page, look)]
    page.set_viewport_size(original)
    assert not findings, "\n".join(findings)


def _findings(page, look):
    # A theme changes only colours, and a size only what is shown and what scrolls.
    only = {
        "dark": {"runOnly": ["color-contrast"]},
        "phone": {"runOnly": ["cat.keyboard", "cat.name-role-value"]},
    }.get(look, {})
    violations = page.evaluate(
        "options => axe.run(options).then(results => results.violations)",
        {"resultTypes": ["violations"], "preload": False, **only},
    )
    for violation in violations:
        if violation["impact"] in ("serious", "critical"):
            node = violation["nodes"][0]
            yield f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        yield "the page scrolls sideways"


def choose(page, label, option):
    """Picks an option of a Select or MultiSelect."""
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


def go(page, link):
    """Follows a link of the navigation."""
    page.get_by_role("navigation").get_by_role("link", name=link, exact=True).click()
    page.get_by_role("heading", name=link, level=1).wait_for()


def pick_files(page, button, *files):
    """Each file is a path, or a name with its text."""
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button, exact=True).click()
    chooser.value.set_files(
        [
            file
            if isinstance(file, Path)
            else {"name": file[0], "mimeType": "text/plain", "buffer": file[1].encode()}
            for file in files
        ]
    )


def ask(page, text):
    page.get_by_role("textbox", name="Message").fill(text)
    page.get_by_role("button", name="Send").click()


def row_action(page, name, action):
    page.get_by_role("button", name=f"Actions for {name}").click()
    page.get_by_role("menuitem", name=action).click()


def submit_dialog(page, label="Save"):
    """Presses a dialog's button and waits for it to close."""
    button = page.get_by_role("dialog").get_by_role("button", name=label, exact=True)
    button.click()
    button.wait_for(state="detached")
