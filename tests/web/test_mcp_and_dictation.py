import json
import re
import shutil

import httpx2
import pytest
from playwright.sync_api import expect

from support.browser import check_page, row_action, submit_dialog
from support.special_providers import error


@pytest.fixture(scope="module")
def browser(browser):
    """One with a microphone that beeps, and that it allows without asking."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    fakes = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    return browser.browser_type.launch(executable_path=chromium, args=["--disable-gpu", *fakes])


@pytest.fixture(autouse=True)
def gateway_on(monkeypatch):
    monkeypatch.setenv("CITEWELL_MCP_ENABLED", "true")


def copy_snippet(page):
    text = page.get_by_role("dialog").locator("pre").inner_text()
    submit_dialog(page, "Done")
    return json.loads(text)["mcpServers"]["citewell"]


def ask_with(server, method, **params):
    headers = {**server["headers"], "Accept": "application/json, text/event-stream"}
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return httpx2.post(server["url"], headers=headers, json=body, timeout=120)


def test_a_member_connects_an_editor_with_one_snippet(visit, make_user):
    page = visit("/account/tokens", make_user("ann"))
    page.get_by_role("link", name="Connect an editor").click()
    page.get_by_role("button", name="Fill in a new token").click()
    assert "knowledge_search" in ask_with(copy_snippet(page), "tools/list").text
    expect(page.get_by_role("heading", name="Credentials")).to_have_count(0)


def test_a_credential_is_issued_and_its_write_confirmed(visit, make_user, upload):
    ann = make_user("ann", "editor")
    page = visit("/ai/mcp-client")
    page.get_by_role("button", name="New credential").click()
    page.get_by_role("textbox", name="Name").fill("Helpdesk")
    page.get_by_role("dialog").get_by_label("Acts for").first.fill("ann")
    page.get_by_label("May propose changes").check()
    check_page(page, "mcp-form")
    submit_dialog(page, "Create")
    server = copy_snippet(page)
    expect(page.get_by_role("row", name="Helpdesk")).to_contain_text("Proposes changes")
    check_page(page, "mcp")

    def confirmed(tool, **arguments):
        pending = ask_with(server, "tools/call", name=tool, arguments=arguments).json()["result"]
        confirming = visit(pending["structuredContent"]["link"], ann)
        confirming.get_by_role("button", name=re.compile("Confirm|Approve")).click()
        return confirming.get_by_role("alert")

    expect(confirmed("upload_knowledge_file", filename="a.md")).to_contain_text("/mcp/uploads/")
    edited = confirmed("knowledge_edit", ref=upload("tides.txt", "At noon."), name="Tides")
    expect(edited).to_have_text("Done. Edit a source: tides.txt.")

    row_action(page, "Helpdesk", "Regenerate")
    submit_dialog(page, "Regenerate")
    assert ask_with(copy_snippet(page), "tools/list").status_code == 200
    assert ask_with(server, "tools/list").status_code == 401


def test_dictation_adds_to_the_message(provider, special_provider, visit, console):
    page = visit("/ai/chat")
    message = page.get_by_role("textbox", name="Message")

    def dictate(picture):
        page.get_by_role("button", name="Dictate").click()
        finish = page.get_by_role("button", name="Finish dictating")
        finish.wait_for()
        check_page(page, picture)  # Meanwhile the fake device beeps.
        finish.click()

    message.fill("Tell me:")
    dictate("dictating")
    expect(message).to_have_value("Tell me: when is high tide?")
    assert special_provider.requests[0]["prompt"].endswith("Tell me:")

    console.expect(503)
    special_provider.answer = error(500, "Overloaded")
    dictate("dictating-again")
    expect(page.get_by_text("Overloaded")).to_be_visible()
    expect(message).to_have_value("Tell me: when is high tide?")
