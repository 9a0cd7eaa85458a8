import re

from playwright.sync_api import expect

from support.browser import PHONE, check_page, choose, go, row_action, submit_dialog
from support.people import PASSWORD, ok
from support.provider import API_KEY, MODEL


def create(page, button, values, label="Save"):
    page.get_by_role("button", name=button).click()
    for name, value in values.items():
        page.get_by_role("dialog").get_by_role("textbox", name=name, exact=True).fill(value)
    if label:
        submit_dialog(page, label)


def shown_secret(page):
    secret = page.get_by_role("dialog").locator("pre").inner_text()
    submit_dialog(page, "Done")
    return secret


def test_departments_roles_and_users_are_managed(visit, client, console):
    page = visit("/admin/departments")
    create(page, "New department", {"Name": "Sales"})
    row_action(page, "Sales", "Add below")
    page.get_by_role("textbox", name="Name").fill("North")
    choose(page, "Leader", "Admin")
    submit_dialog(page)
    expect(page.get_by_role("row", name="North")).to_contain_text("Admin")
    check_page(page, "departments")
    row_action(page, "North", "Disable")
    expect(page.get_by_role("dialog")).to_contain_text("It has 0 users")
    check_page(page, "disable-department")
    submit_dialog(page, "Disable")
    expect(page.get_by_role("row", name="North")).to_contain_text("Disabled")

    console.expect(409)
    create(page, "New department", {"Name": "Sales"}, label=None)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("Sales")
    submit_dialog(page, "Cancel")

    go(page, "Roles")
    create(page, "New role", {"Name": "Auditor"}, label=None)
    page.get_by_label("Read the login log").check()
    page.get_by_label("Login log", exact=True).check()
    check_page(page, "role-form")
    submit_dialog(page)
    check_page(page, "roles")

    go(page, "Users")
    create(page, "New user", {"Name": "Test Auditor", "Username": "auditor"}, label=None)
    choose(page, "Roles", "Auditor")
    page.get_by_role("textbox", name="Email").click()
    submit_dialog(page)
    link = shown_secret(page)
    check_page(page, "users")

    newcomer = visit(link, None)
    newcomer.get_by_role("textbox", name="Password").fill(PASSWORD)
    newcomer.keyboard.press("Enter")
    expect(newcomer.get_by_role("link", name="Login log")).to_be_visible()

    newcomer.goto("/account")
    newcomer.get_by_label("Email").fill("audit@example.org")
    newcomer.keyboard.press("Enter")
    expect(newcomer.get_by_text("An administrator can verify it")).to_be_visible()
    page.reload()
    expect(page.get_by_role("row", name="Test Auditor")).to_contain_text("(unverified)")
    row_action(page, "Test Auditor", "Edit")
    page.get_by_role("switch", name="Verified").check()
    check_page(page, "user-form")
    submit_dialog(page)
    expect(page.get_by_role("row", name="Test Auditor")).not_to_contain_text("(unverified)")
    row_action(page, "Administrator", "Disable")
    expect(page.get_by_role("dialog")).to_contain_text("your own account")
    check_page(page, "disable-myself")
    submit_dialog(page, "Cancel")
    row_action(page, "Administrator", "Edit")
    page.get_by_role("switch", name="Superuser").uncheck()
    expect(page.get_by_role("dialog")).to_contain_text("giving up rights")
    check_page(page, "demote-myself")
    submit_dialog(page, "Cancel")

    console.expect(401)
    row_action(page, "Test Auditor", "Disable")
    expect(page.get_by_role("row", name="Test Auditor")).to_contain_text("Disabled")
    newcomer.reload()
    expect(newcomer.get_by_role("heading", name="Sign in")).to_be_visible()

    go(page, "Login log")
    expect(page.get_by_role("row", name="auditor")).to_be_visible()
    check_page(page, "login-log")
    go(page, "Operation log")
    choose(page, "Outcome", "Failed")
    expect(page.get_by_role("row", name="Success")).to_have_count(0)
    check_page(page, "operation-log")
    row_action(page, "Create department", "Details")
    expect(page.get_by_role("dialog")).to_contain_text('"Sales"')


def test_an_invited_colleague_joins_signs_out_and_comes_back(visit, console):
    owner = visit("/members")
    create(owner, "Invite", {"Who is it for?": "A colleague"}, "Create link")
    link = shown_secret(owner)
    expect(owner.get_by_role("row", name="A colleague")).to_be_visible()
    check_page(owner, "members")

    page = visit(link, None)
    page.get_by_label("Your name").fill("New Colleague")
    page.get_by_label("Username").fill("colleague")
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    check_page(page, "join")
    page.get_by_role("button", name="Join").click()
    page.get_by_role("button", name="Account: New Colleague").click()
    console.expect(401)  # The chat page may still be loading.
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    check_page(page, "sign-in")

    for start, end in [("/search?q=leave", "/search?q=leave"), ("/sign-in?next=//a.invalid", "/")]:
        page.goto(start)
        page.get_by_label("Username").fill("colleague")
        page.get_by_role("textbox", name="Password").fill(PASSWORD)
        with page.expect_navigation(url=end):
            page.keyboard.press("Enter")


def test_menus_shape_the_navigation(visit):
    page = visit("/admin/menus")
    create(page, "New link", {"Title": "Leave", "Address": "/search?q=leave"})
    navigation = page.get_by_role("navigation")
    expect(navigation.get_by_role("link", name="Leave")).to_be_visible()
    row_action(page, "Members", "Disable")
    expect(navigation.get_by_role("link", name="Members")).to_be_hidden()
    check_page(page, "menus")

    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Navigation").click()
    go(page, "Knowledge")
    page.get_by_role("button", name="Use the dark theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-mantine-color-scheme", "dark")


def test_each_project_has_its_own_knowledge(visit, upload):
    upload("first.txt", "In the first project.")
    page = visit("/projects")
    create(page, "New project", {"Name": "Research"})
    expect(page.get_by_role("link", name="Research")).to_be_visible()
    check_page(page, "projects")
    page.get_by_role("link", name="Research").click()
    expect(page.get_by_role("button", name="Project: Research")).to_be_visible()
    go(page, "Search")
    page.reload()
    go(page, "Knowledge")
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()
    page.get_by_role("button", name="Project: Research").click()
    page.get_by_role("menuitem", name="Default").click()
    expect(page.get_by_role("link", name="first.txt")).to_be_visible()


def test_a_token_works_until_it_is_deleted(visit, client_of):
    page = visit("/account/tokens")
    create(page, "New token", {"Name": "Nightly import"}, "Create")
    headers = {"Authorization": f"Bearer {shown_secret(page)}"}
    assert client_of(None).get("/me", headers=headers).status_code == 200
    check_page(page, "tokens")
    row_action(page, "Nightly import", "Delete")
    submit_dialog(page, "Delete")
    assert client_of(None).get("/me", headers=headers).status_code == 401

    page.goto("/account")
    page.get_by_label("Name").fill("The Keeper")
    check_page(page, "account")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("button", name="Account: The Keeper")).to_be_visible()


def test_the_api_can_be_browsed_and_tried(visit):
    page = visit("/api-docs")
    page.get_by_role("heading", name=re.compile("^health", re.I)).click()
    check_page(page, "api-docs")
    page.get_by_text("/api/v1/health").first.click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/v1/health"):
        page.get_by_role("button", name="Execute").click()


def test_editing_a_provider_lists_its_models_and_keeps_or_removes_its_key(provider, visit, client):
    saved = {"name": "Ours", "baseUrl": provider.url, "model": "older", "apiKey": API_KEY}
    ok(client.post("/ai/providers", json={"type": "custom", **saved}))
    page = visit("/ai/provider")
    row_action(page, "Ours", "Edit")
    page.get_by_role("combobox", name="Model").fill("")
    page.get_by_role("option", name=MODEL).click()
    page.get_by_role("button", name="More settings").click()
    check_page(page, "provider-form")
    submit_dialog(page)
    expect(page.get_by_role("row", name="Ours")).to_contain_text(MODEL)
    row_action(page, "Ours", "Test connection")
    expect(page.get_by_text("It began in")).to_be_visible()
    assert API_KEY not in page.content()

    row_action(page, "Ours", "Edit")
    page.get_by_role("checkbox", name="Remove the saved key").check()
    submit_dialog(page)
    assert ok(client.get("/ai/providers"))[0]["keyMask"] is None
