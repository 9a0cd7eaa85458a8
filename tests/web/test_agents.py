import json

from playwright.sync_api import expect

from support.browser import ask, check_page, choose, go, row_action, submit_dialog
from support.provider import call

AGENTS = "/project/default/agents"


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_an_agent_is_written_published_asked_and_reviewed(
    provider, visit, upload, ingest_pending, make_user
):
    ref = upload("Kettle manual.md", "# Warranty\n\nIt lasts two years.", is_global=False)
    ingest_pending()
    page = visit("/agents")
    button(page, "New agent").click()
    page.get_by_label("Name").fill("Help desk")
    page.get_by_label("Purpose").fill("Answers questions about our kettles.")
    submit_dialog(page, "Create")
    instructions = page.get_by_label("Instructions")
    instructions.fill("Not @knowledge:gone but")
    instructions.press_sequentially(" @ket")
    expect(page.get_by_role("option", name="Kettle manual.md")).to_be_visible()
    instructions.press("Enter")
    named = page.get_by_role("group", name="Named sources")
    expect(named).to_contain_text("Broken: goneKettle manual.md")
    button(page, "Save as draft").click()
    expect(instructions).to_have_value(f"Not @knowledge:gone; but @knowledge:{ref};")
    check_page(page, "agent-edit")
    button(page, "Publish").click()
    submit_dialog(page, "Publish")
    expect(page.get_by_text("Published 2")).to_be_visible()

    viewer = visit("/agents", make_user("vera"))
    viewer.get_by_role("link", name="Help desk").click()
    expect(viewer.get_by_text("editors can review your conversations")).to_be_visible()
    expect(viewer.get_by_role("tab")).to_have_text(["Chat", "Connect"])
    provider.script(call("knowledge_search", query="warranty"), "Two years [1].")
    ask(viewer, "How long is the warranty?")
    answer = viewer.get_by_role("article", name="Answer")
    expect(answer).to_contain_text("Kettle manual.md")
    viewer.reload()
    expect(answer).to_contain_text("Two years")
    check_page(viewer, "agent-chat")
    tab(viewer, "Connect")
    expect(viewer.get_by_text('model="help-desk"')).to_be_visible()
    check_page(viewer, "agent-connect")

    tab(page, "Conversations")
    page.get_by_role("link", name="How long is the warranty?").click()
    expect(page.get_by_role("article", name="Answer")).to_contain_text("Two years")
    check_page(page, "agent-transcript")
    tab(page, "Revisions")
    row_action(page, "revision 1", "Revert to this")
    submit_dialog(page, "Revert")
    expect(page.get_by_role("row", name="Revision 3")).to_contain_text("Draft")
    go(page, "Agents")
    check_page(page, "agents")


def test_the_form_follows_the_assistant_and_never_overwrites_a_colleague(
    provider, visit, make_agent, client, console
):
    agent_id = make_agent()
    page = visit(f"/agents/{agent_id}?tab=edit")
    page.get_by_label("Guardrails").fill("Mine.")
    page.get_by_role("button", name="Assistant").click()
    provider.script(
        call("agent_edit", agent_id=agent_id, base_revision=1, purpose="By AI"), "Done."
    )
    ask(page, "Give it a purpose")
    button(page, "Confirm").click()
    expect(page.get_by_label("Purpose")).to_have_value("By AI")
    expect(page.get_by_label("Purpose")).to_have_attribute("data-edited", "true")
    expect(page.get_by_label("Guardrails")).to_have_value("Mine.")
    expect(button(page, "Send")).to_be_visible()

    console.expect(409)
    theirs = {"baseRevision": 2, "guardrails": "Theirs."}

    def save_theirs_first(route):
        if route.request.method == "PUT":
            client.put(f"{AGENTS}/{agent_id}", json=theirs)
        route.fallback()

    page.route(f"**/agents/{agent_id}", save_theirs_first)
    button(page, "Save as draft").click()
    expect(page.get_by_role("insertion").last).to_have_text("Theirs.")
    check_page(page, "agent-clash")
    button(page, "Keep mine").click()
    button(page, "Save as draft").click()
    expect(page.get_by_text("Draft 4")).to_be_visible()
    saved = client.get(f"{AGENTS}/{agent_id}/revisions/4").json()["content"]
    assert (saved["purpose"], saved["guardrails"]) == ("By AI", "Mine.")


def test_a_generated_agent_is_published_by_a_second_person(provider, visit, make_user):
    bob = make_user("bob", "editor")
    page = visit("/approvals")
    page.get_by_role("switch", name="Require approval").click()
    go(page, "Agents")
    written = {
        "name": "HR",
        "purpose": "Leave.",
        "instructions": "Be kind.",
        "guardrails": "No pay.",
    }
    provider.script(json.dumps(written), json.dumps({"summary": "It is sound."}))
    button(page, "Generate").click()
    page.get_by_label("Description").fill("Answers about leave")
    submit_dialog(page, "Generate")
    button(page, "Review quality").click()
    expect(page.get_by_role("dialog")).to_contain_text("It is sound.")
    page.keyboard.press("Escape")
    button(page, "Request publication").click()
    choose(page, "Reviewer", "Bob")
    submit_dialog(page, "Request")
    page.get_by_role("link", name="Open the request").click()
    expect(button(page, "Withdraw")).to_be_visible()
    expect(button(page, "Approve")).to_have_count(0)

    reviewer = visit("/approvals", bob)
    expect(reviewer.get_by_role("switch")).to_be_disabled()
    check_page(reviewer, "approvals")
    reviewer.get_by_role("link", name="HR", exact=True).click()
    expect(reviewer.get_by_role("insertion").filter(has_text="Be kind.")).to_be_visible()
    check_page(reviewer, "approval")
    button(reviewer, "Approve").click()
    submit_dialog(reviewer, "Approve")
    reviewer.get_by_role("link", name="Open the agent").click()
    expect(reviewer.get_by_text("Published 1")).to_be_visible()


def test_unsaved_edits_are_neither_lost_nor_left_out_of_publishing(visit, make_agent, client):
    agent_id = make_agent()
    page = visit(f"/agents/{agent_id}?tab=edit")
    page.get_by_label("Guardrails").fill("No prices.")
    for leave in (
        lambda: tab(page, "Revisions"),
        page.get_by_role("link", name="Agents").last.click,
    ):
        leave()
        expect(page.get_by_role("dialog")).to_contain_text("Leave without saving?")
        button(page, "Keep editing").click()

    button(page, "Publish").click()
    check_page(page, "agent-unsaved")
    button(page, "Save and continue").click()
    page.get_by_role("dialog", name="Publish revision 2?").get_by_text(
        "Publish", exact=True
    ).click()
    expect(page.get_by_text("Published 2")).to_be_visible()
    published = client.get(f"{AGENTS}/{agent_id}/revisions/2").json()
    assert published["content"]["guardrails"] == "No prices."

    page.get_by_label("Guardrails").fill("Second thoughts.")
    tab(page, "Revisions")
    check_page(page, "agent-leaving")
    button(page, "Discard and leave").click()
    row_action(page, "Helper", "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("its approval trail, its test runs")
    check_page(page, "agent-delete")

    page.goto("/account")
    page.get_by_label("Name").fill("Ada")
    page.get_by_role("link", name="Agents").click()
    button(page, "Keep editing").click()
    button(page, "Save").click()
    expect(page.get_by_text("Profile saved")).to_be_visible()
    go(page, "Agents")


def test_the_chat_names_the_revision_that_answers(provider, visit, make_agent, client):
    agent_id = make_agent(published=False, instructions="Be formal.")
    page = visit(f"/agents/{agent_id}?tab=chat")
    provider.script("One.", "Two.", "Three.")
    ask(page, "Hello")
    expect(page.get_by_text("One.")).to_be_visible()
    button(page, "Publish").click()
    submit_dialog(page, "Publish")
    client.put(f"{AGENTS}/{agent_id}", json={"baseRevision": 1, "instructions": "Be playful."})

    page.reload()
    expect(page.get_by_text("One.")).to_be_visible()
    expect(page.get_by_role("radio", name="Latest draft")).to_be_checked()
    ask(page, "Again")
    expect(page.get_by_text("Two.")).to_be_visible()
    assert "Be playful." in provider.sent(-1)

    page.get_by_role("radiogroup").get_by_text("Published").click()
    expect(page.get_by_text("Two.")).to_have_count(0)
    ask(page, "Once more")
    expect(page.get_by_text("Three.")).to_be_visible()
    assert "Be formal." in provider.sent(-1)
