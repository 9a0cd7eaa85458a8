"""From the set-up link to a cited answer and a confirmed write, on the real `citewell serve`."""

import json
import re

from playwright.sync_api import expect

from support.browser import ask, check_page, choose, go, pick_files
from support.people import PASSWORD
from support.provider import API_KEY, MODEL, call
from support.serving import serving
from support.waiting import wait_for

ANSWER = (
    "Every parent gets **20 weeks on full pay** after a birth or an adoption [1].\n\n"
    "- You can take it in up to three blocks.\n"
    "- Tell your manager eight weeks before each block."
)


def test_first_run_to_a_cited_answer_and_a_confirmed_write(
    open_browser, provider, handbook, home, monkeypatch
):
    for name in provider.environment:
        monkeypatch.delenv(name)
    description = "Hours, time off and expenses."
    provider.default = json.dumps({"description": description, "language": "en"})

    with serving(home, only=("api", "workers")) as server:
        page = open_browser(server.url)
        page.goto(wait_for(lambda: re.search(r"http\S+#token=\S+", server.log.read_text()))[0])
        page.get_by_role("textbox", name="Password").fill(PASSWORD)
        check_page(page, "setup")
        page.get_by_role("button", name="Continue").click()

        choose(page, "Provider", "Custom")
        page.get_by_role("textbox", name="API key").fill(API_KEY)
        page.get_by_role("textbox", name="Address").fill(provider.url)
        page.get_by_role("combobox", name="Model").fill(MODEL)
        page.get_by_role("button", name="Test connection").click()
        expect(page.get_by_text("It began in")).to_be_visible()
        check_page(page, "welcome")
        page.get_by_role("button", name="Connect", exact=True).click()

        pick_files(page, "Choose files", handbook)
        row = page.get_by_role("row", name=handbook.name)
        expect(row).to_contain_text("Ready")
        expect(row).to_contain_text(description)
        check_page(page, "knowledge")

        go(page, "Search")
        page.get_by_role("searchbox", name="Search").fill("time off after a birth")
        page.keyboard.press("Enter")
        expect(page.get_by_role("article").first).to_contain_text(
            re.compile("Page 2 · Time off > Parental leave.*Score 0.*20 weeks")
        )

        go(page, "Chat")
        check_page(page, "chat-empty")
        provider.script(call("knowledge_search", query="parental leave"), ANSWER)
        ask(page, "How much parental leave do I get?")
        expect(page.get_by_role("listitem").filter(has_text="Knowledge search")).to_contain_text(
            re.compile(r"completed · [\d.]+ m?s")
        )
        citation = page.get_by_role("link", name="Citation 1").first
        expect(citation).to_be_visible()
        check_page(page, "chat")

        citation.click()
        expect(page.get_by_role("img", name="Page 2")).to_be_visible()
        expect(page.locator("[data-selected]").first).to_be_in_viewport()
        expect(page.locator("article[aria-current=true]")).to_contain_text("20 weeks")
        drawer = page.get_by_role("complementary", name="Assistant")
        expect(drawer).to_contain_text("20 weeks on full pay")
        check_page(page, "citation")

        provider.script(call("dept_create", name="People team"), "I have created it.")
        ask(page, "Create a department called People team.")
        card = drawer.get_by_role("group", name="Confirm")
        expect(card.get_by_role("row", name="Name")).to_contain_text("People team")
        check_page(page, "confirmation")
        with server.client() as client:
            assert client.get("/departments").json() == []
        card.get_by_role("button", name="Confirm").click()
        expect(page.get_by_role("main").get_by_role("row", name="People team")).to_be_visible()
        expect(drawer).to_contain_text("I have created it.")

        drawer.get_by_role("button", name="Open as a page").click()
        expect(page).to_have_url(re.compile(r"/ai/chat\?c=\w+"))
        page.reload()
        expect(citation).to_be_visible()
        expect(page.get_by_role("log")).to_contain_text("I have created it.")
        check_page(page, "chat-reloaded")

        go(page, "Tool log")
        expect(page.get_by_role("row", name="dept_create")).to_contain_text("Success")
        check_page(page, "tool-log")
        go(page, "Model providers")
        expect(page.get_by_role("row", name="Custom")).to_contain_text("***")
        check_page(page, "providers")
        page.close()
