import re

from playwright.sync_api import expect

from support.browser import ask, check_page, go, submit_dialog
from support.outside import SIGNING_SECRET, TOKEN
from support.provider import call
from support.waiting import wait_for


def test_an_agent_gets_a_tool_and_a_webhook(outside, provider, visit, client, make_agent):
    crm, receiver = outside
    agent = f"/agents/{make_agent(published=False)}"
    page = visit("/integrations")

    page.get_by_role("button", name="Add MCP server").click()
    page.get_by_label("Name").fill("CRM")
    page.get_by_label("Address").fill(crm.url)
    page.get_by_label("Token").fill(TOKEN)
    submit_dialog(page, "Add")
    page.get_by_label("find_customer").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    check_page(page, "integration")

    go(page, "Integrations")
    page.get_by_role("button", name="Add webhook").click()
    page.get_by_label("Name").fill("Desk")
    page.get_by_label("Address").fill(receiver.url)
    page.get_by_role("button", name="Generate").click()
    expect(page.get_by_label("Signing secret")).to_have_value(re.compile(r"whsec_\S{44}"))
    check_page(page, "integration-form")
    submit_dialog(page, "Add")
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("row", name="401 Unauthorized")).to_be_visible()
    page.get_by_role("button", name="Actions for Desk").click()
    page.get_by_role("menuitem", name="Edit").click()
    page.get_by_label("Signing secret").fill(SIGNING_SECRET)
    submit_dialog(page)
    go(page, "Integrations")
    expect(page.get_by_role("row", name="CRM")).to_contain_text("Ready")
    check_page(page, "integrations")

    page = visit(f"{agent}?tab=integrations")
    page.get_by_label("CRM: find_customer").check()
    page.get_by_label("Desk").check()
    page.get_by_role("button", name="Save as a new draft").click()
    expect(page.get_by_text("Saved as a new draft")).to_be_visible()
    check_page(page, "agent-integrations")

    [find] = client.get(f"/project/default{agent}/revisions/2").json()["content"]["tools"]
    provider.script(call(find, name="Ada"), "She has Gold.")
    page.get_by_role("tab", name="Chat").click()
    ask(page, "Ada's plan?")
    expect(page.get_by_text("She has Gold.")).to_be_visible()
    assert crm.calls == [("find_customer", "Ada")]
    wait_for(lambda: len(receiver.events) == 2)

    go(page, "Integrations")
    page.get_by_role("link", name="CRM").click()
    expect(page.get_by_text(f"***{TOKEN[-3:]}", exact=True)).to_be_visible()
    page.get_by_role("button", name="Actions for CRM").click()
    page.get_by_role("menuitem", name="Edit").click()
    page.get_by_label("Remove the saved token").check()
    check_page(page, "integration-token")
    submit_dialog(page)
    expect(page.get_by_text("***")).to_have_count(0)
