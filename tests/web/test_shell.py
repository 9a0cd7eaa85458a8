from playwright.sync_api import expect

from support.browser import check_page, go, row_action, submit_dialog
from support.people import ok


def test_an_outage_is_explained_and_can_be_retried(visit, console):
    console.expect("net::ERR_FAILED")
    page = visit("/search")
    page.route("**/api/v1/roles", lambda route: route.abort())
    go(page, "Roles")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    check_page(page, "outage")
    page.unroute("**/api/v1/roles")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("row", name="Member")).to_be_visible()


def test_the_keyboard_skips_the_navigation(visit):
    page = visit("/no/such/page")
    expect(page.get_by_text("There is no such page")).to_be_visible()
    for key in ("Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("textbox", name="Message")).to_be_focused()


def test_someone_in_no_project_accepts_an_invitation(visit, make_user, client):
    page = visit("/knowledge", make_user("nina", project_role=None))
    expect(page.get_by_text("You are in no project yet")).to_be_visible()
    check_page(page, "no-project")
    page.get_by_role("navigation").get_by_role("link", name="Chat").click()
    expect(page.get_by_role("textbox", name="Message")).to_be_visible()
    expect(page.get_by_text("You are in no project yet")).to_be_visible()
    page.goto(ok(client.post("/project/default/invitations", json={}))["url"])
    page.get_by_role("button", name="I already have an account").click()
    expect(page.get_by_text("You are signed in as nina")).to_be_visible()
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_text("No sources yet")).to_be_visible()

    for number in range(50):
        make_user(f"clerk{number}")
    owner = visit("/members")
    expect(owner.get_by_text("1–50 of 52")).to_be_visible()
    owner.get_by_role("searchbox").fill("NIN")
    expect(owner.get_by_role("row")).to_have_count(2)
    row_action(owner, "Nina", "Edit")
    owner.get_by_role("radio", name="Editor").check()
    submit_dialog(owner)
    page.reload()
    expect(page.get_by_role("button", name="Add files")).to_be_visible()
