import json
import re
import threading

from playwright.sync_api import expect

from citewell_core.conversations.records import Conversation, Message, Speaker
from support.browser import ask, check_page, go, pick_files, row_action, submit_dialog
from support.provider import Refuse, Say, call


def open_drawer(page):
    page.get_by_role("button", name="Assistant").click()
    return page.get_by_role("complementary", name="Assistant")


LEAVE = "# Leave\n\nWe close 🎉 at Easter. Employees receive 30 days of paid holiday each year."


def test_without_a_provider_chat_quotes_and_says_what_to_do(visit, upload, ingest_pending):
    page = visit("/welcome")
    page.get_by_role("button", name="Skip for now").click()
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()
    upload("leave.md", LEAVE)
    ingest_pending()
    go(page, "Chat")
    ask(page, "How much paid holiday do employees receive?")
    answer = page.get_by_role("article", name="Answer")
    expect(answer.get_by_role("strong")).to_have_text(LEAVE.partition("Easter. ")[2])
    expect(page.get_by_role("link", name="Connect a provider")).to_be_visible()
    check_page(page, "chat-no-provider")


def test_unsupported_statements_and_supporting_sentences_are_marked(
    provider, visit, upload, ingest_pending
):
    upload("leave.md", LEAVE)
    ingest_pending()
    provider.script(
        "🎉 **Employees receive 30 days of paid holiday**【1†leave】. "
        "Managers get *45* days [1; 9].\n\n"
        "| Who | Days |\n|---|---|\n| Employees | 12 |",
        "I found nothing about a gym.",
    )
    page = visit("/ai/chat")
    ask(page, "How much paid holiday do employees receive?")
    answer = page.get_by_role("article", name="Answer").first
    expect(answer.get_by_role("link", name="Citation 1: leave.md")).to_have_count(2)
    marks = ["Managers get", "45", "days", ".", "Employees", "12"]
    expect(answer.get_by_role("mark")).to_have_text(marks)
    expect(answer.get_by_role("cell")).to_have_count(2)
    ask(page, "When does the gym open?")
    expect(page.get_by_role("group", name="Nearest passages")).to_contain_text("leave.md")
    check_page(page, "chat-checked")

    answer.get_by_role("link", name="Citation 1: leave.md").first.click()
    sentence = LEAVE.partition("Easter. ")[2]
    expect(page.locator("article[aria-current=true]").get_by_role("mark")).to_have_text(sentence)
    check_page(page, "citation-sentence")


def test_an_answer_never_becomes_markup_or_a_request(provider, visit):
    provider.script(
        '<img src="/stolen" onerror="alert(1)"> <script>alert(1)</script>\n\n'
        "![chart](/stolen) ![far](https://a.invalid/x) [run](javascript:alert(1)) [9] `a[1]`\n\n"
        "| A | B |\n|---|---|\n| 1 | **2** |"
    )
    page = visit("/ai/chat")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    ask(page, "<b>Show me</b>")
    answer = page.get_by_role("article", name="Answer")
    expect(answer.get_by_role("cell", name="2")).to_be_visible()
    expect(answer).to_contain_text("<script>alert(1)</script>")
    expect(answer).to_contain_text("[9] a[1]")
    expect(page.get_by_role("log")).to_contain_text("<b>Show me</b>")
    assert answer.locator("img, script, a").count() == 0
    assert not [url for url in requests if "stolen" in url]


def test_an_answer_streams_can_be_stopped_and_failures_are_shown(provider, visit):
    hold = threading.Event()
    refusal = Refuse(400, {"error": {"message": "The model is retired."}})
    provider.script(Say("Once upon a time", hold=hold), refusal, "The note says 42.")
    page = visit("/ai/chat")
    log = page.get_by_role("log")
    ask(page, "Tell a story.")
    expect(log).to_contain_text("Once upon a time")
    page.get_by_role("button", name="Stop").click()
    expect(log).to_contain_text("Stopped.")
    hold.set()

    ask(page, "Again.")
    expect(log.get_by_role("alert")).to_contain_text("retired")

    pick_files(page, "Attach files", ("a.exe", "MZ"), ("note.txt", "The answer is 42."))
    expect(page.get_by_label("Remove note.txt")).to_be_visible()
    ask(page, "What does it say?")
    expect(log.get_by_role("alert").last).to_contain_text("a.exe")
    expect(page.get_by_role("textbox", name="Message")).to_have_value("What does it say?")
    page.get_by_label("Remove a.exe").click()
    page.get_by_role("button", name="Send").click()
    expect(log).to_contain_text("The note says 42.")
    assert "The answer is 42." in provider.sent()

    page.get_by_role("button", name="Good answer").last.click()
    expect(page.get_by_role("button", name="Good answer", pressed=True)).to_be_visible()
    page.reload()
    expect(page.get_by_role("button", name="Good answer", pressed=True)).to_be_visible()


def test_older_messages_load_on_scroll_and_conversations_are_managed(visit, store, admin_id):
    long = store(Conversation(user_id=admin_id, title="A long talk", message_count=70)).id
    for number in range(1, 71):
        role = Speaker.USER if number % 2 else Speaker.ASSISTANT
        store(Message(conversation_id=long, number=number, role=role, text=f"Line {number}."))
    page = visit(f"/ai/chat?c={long}")
    expect(page.get_by_text("Line 70.")).to_be_in_viewport()
    expect(page.get_by_text("Line 1.")).to_have_count(0)
    page.get_by_text("Line 21.").evaluate("line => line.scrollIntoView({block: 'center'})")
    expect(page.get_by_text("Line 1.")).to_be_attached()
    expect(page.get_by_text("Line 21.")).to_be_in_viewport()

    page.get_by_role("button", name="New chat").click()
    expect(page).to_have_url("/ai/chat")
    expect(page.get_by_text("Line 70.")).to_be_hidden()
    page.go_back()
    expect(page.get_by_text("Line 70.")).to_be_visible()
    row_action(page, "A long talk", "Rename")
    page.get_by_role("textbox", name="Title").fill("Old news")
    submit_dialog(page)
    row_action(page, "Old news", "Delete")
    submit_dialog(page, "Delete")
    expect(page.get_by_text("Ask about your documents")).to_be_visible()

    page.goto(f"/ai/chat?c={long}")
    expect(page.get_by_role("log").get_by_role("alert")).to_be_visible()
    expect(page).to_have_url("/ai/chat")


def test_the_drawer_leaves_the_page_usable_and_keeps_its_width_and_conversation(provider, visit):
    page = visit("/admin/departments")
    drawer = open_drawer(page)
    expect(drawer.get_by_role("textbox", name="Message")).to_be_focused()
    page.get_by_role("button", name="New department").click()
    page.get_by_role("textbox", name="Name").focus()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(drawer).to_be_visible()

    page.get_by_role("button", name="New department").click()
    page.get_by_role("textbox", name="Name").fill("Made by hand")
    submit_dialog(page)
    ask(page, "What did I just do?")
    expect(drawer).to_contain_text("OK.")
    assert "Made by hand" in provider.sent()
    assert "dept.list" in provider.sent()

    drawer.get_by_role("separator").hover()
    page.mouse.down()
    page.mouse.move(page.viewport_size["width"] - 500, 300)
    page.mouse.up()
    drawer.get_by_role("separator").press("ArrowLeft")
    page.keyboard.press("Escape")
    expect(drawer).to_be_hidden()
    page.reload()
    expect(open_drawer(page)).to_have_css("width", "524px")
    expect(drawer).to_contain_text("What did I just do?")

    go(page, "Chat")
    page.get_by_role("button", name="New chat").click()
    ask(page, "Something else.")
    expect(page.get_by_role("log")).to_contain_text("OK.")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    go(page, "Departments")
    expect(drawer).to_contain_text("What did I just do?")
    assert "c=" not in page.url


def test_a_card_can_be_declined_or_approved_for_the_session(provider, visit, client):
    provider.script(call("dept_create", name="Declined"), "Left as it was.")
    page = visit("/admin/departments")
    drawer = open_drawer(page)
    ask(page, "Add one.")
    expect(drawer.get_by_role("radio")).to_have_count(3)
    drawer.get_by_role("button", name="Decline").click()
    expect(drawer.get_by_role("listitem")).to_contain_text("canceled")
    expect(drawer).to_contain_text("Left as it was.")

    provider.script(call("dept_create", name="First"), call("dept_create", name="Second"), "Both.")
    ask(page, "Add two.")
    drawer.get_by_role("radio", name="This kind of action").check()
    check_page(page, "confirmation-scopes")
    drawer.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("main").get_by_role("row", name="Second")).to_be_visible()
    assert [each["name"] for each in client.get("/departments").json()] == ["First", "Second"]

    standing = drawer.get_by_role("status").filter(has_text="Allowed without asking")
    expect(standing).to_contain_text("Create a department")
    check_page(page, "standing-approval")
    standing.get_by_role("button", name="Ask me again").click()
    expect(standing).to_be_hidden()


def test_a_double_click_confirms_one_card(provider, visit, client):
    provider.script(Say(calls=[("dept_create", {"name": name}) for name in ("First", "Other")]))
    page = visit("/ai/chat")
    page.clock.install()
    ask(page, "Create two departments.")
    confirm = page.get_by_role("button", name="Confirm")
    expect(confirm).to_be_enabled()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 1"))
    confirm.click()
    expect(page.get_by_role("cell", name="Other").first).to_be_visible()
    confirm.click(force=True)
    expect(confirm).to_be_disabled()
    assert [each["name"] for each in client.get("/departments").json()] == ["First"]


def test_a_dropped_connection_comes_back_with_its_context(provider, visit, upload):
    ref = upload("Lease.txt", "The rent is due monthly.")
    page = visit("/account")
    sockets = []
    page.route_web_socket(
        re.compile("/api/socket/"), lambda route: sockets.append((route, route.connect_to_server()))
    )
    page.goto(f"/knowledge/{ref}")
    drawer = open_drawer(page)
    provider.script("Before the drop.", "After the drop.")
    ask(page, "First question")
    expect(drawer.get_by_role("button", name="Good answer")).to_be_visible()
    for end in sockets[-1]:
        end.close()
    expect(drawer.get_by_text("Reconnecting")).to_be_visible()
    ask(page, "Second question")
    expect(drawer).to_contain_text("After the drop.")
    expect(drawer.get_by_text("Before the drop.")).to_have_count(1)
    messages = provider.requests[-1]["messages"]
    assert "First question" in provider.sent()
    assert "Lease.txt" in json.dumps([each for each in messages if each["role"] == "system"])


def test_a_write_asked_for_elsewhere_is_confirmed_by_link(provider, visit, client):
    provider.script(call("dept_create", name="By link"), "Done.")
    with client.stream("POST", "/ai/chat", json={"text": "Add it."}) as stream:
        lines = stream.iter_lines()
        asked = next(line for line in lines if "confirmation.request" in line and "{" in line)
        token = json.loads(asked.removeprefix("data:"))["payload"]["id"]
        page = visit(f"/ai/confirm?token={token}")
        expect(page.get_by_role("cell", name="By link").first).to_be_visible()
        check_page(page, "confirm-link")
        page.get_by_role("button", name="Confirm").click()
        expect(page.get_by_role("alert")).to_be_visible()
    assert [each["name"] for each in client.get("/departments").json()] == ["By link"]
