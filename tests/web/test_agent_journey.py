"""From nothing to a published agent that a chat client uses, with only the model scripted."""

from playwright.sync_api import expect

from support.browser import ask, check_page, submit_dialog
from support.models import searching_agent
from support.provider import call
from support.serving import serving
from support.waiting import wait_for

PROJECT = "/project/default"
QUESTION = "How long do I have to return goods?"


def test_an_agent_is_built_and_tested_in_chat_then_approved_used_and_counted(
    provider, visit, home, client, upload, make_user, openai_of
):
    author, reviewer = make_user("anna", "editor"), make_user("boris", "editor")
    ref = upload("returns.txt", "Goods can be returned within thirty days.", is_global=False)
    client.put(f"{PROJECT}/approvals/requirement", json={"required": True}).raise_for_status()
    agent_and_judge = searching_agent("Within thirty days [1].")
    assistant = []

    def model(body):
        tools = [each["function"]["name"] for each in body.get("tools", [])]
        return assistant.pop(0) if "navigate" in tools else agent_and_judge(body)

    def say(text, *steps, confirm, reply):
        assistant.extend([*steps, reply])
        ask(page, text)
        for title in confirm:
            card = page.get_by_role("group", name=f"Confirm: {title}")
            card.get_by_role("button", name="Confirm").click()
        expect(page.get_by_text(reply)).to_be_visible(timeout=180_000)

    def only(collection):
        [item] = client.get(f"{PROJECT}/{collection}").json()
        return item["id"]

    provider.default = model
    with serving(home, only=("api", "workers")):
        wait_for(
            lambda: client.post(f"{PROJECT}/search", json={"query": "goods"}).json()["hits"], 180
        )
        page = visit("/ai/chat", author)
        say(
            "Make an agent for returns",
            call("navigate", place="agent.list"),
            call("agent_create", name="Returns desk", purpose="Answers questions about returns."),
            confirm=["Create an agent"],
            reply="The agent is there.",
        )
        agent = only("agents")
        say(
            "Give it the returns policy, and a test suite",
            call("agent_attach_source", agent_id=agent, ref=ref),
            call("navigate", place="test.suite.list"),
            call("suite_create", name="Returns basics", agent_id=agent),
            confirm=["Attach a source to an agent", "Create a test suite"],
            reply="Both are done.",
        )
        suite = only("test-suites")
        case = {"question": QUESTION, "sourceRef": ref, "mustSay": "Thirty days"}
        say(
            "Add a question and run it",
            call("suite_add_questions", suite_id=suite, questions=[case]),
            call("suite_run", suite_id=suite),
            call("suite_results", suite_id=suite),
            confirm=["Add test questions", "Run a test suite"],
            reply="The run is over.",
        )
        assert '"passRate":1.0' in provider.results()[-1]
        expect(page.get_by_role("group", name="Right answers")).to_contain_text("100%")
    say(
        "Ask for it to be published",
        call("agent_request_publication", agent_id=agent),
        confirm=["Request publication"],
        reply="It waits for approval.",
    )
    expect(page.get_by_role("heading", name="Latest test run")).to_be_visible()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    reader = openai_of(make_user("vera"))
    assert reader.models.list().data == []

    second = visit("/approvals", reviewer)
    second.get_by_role("link", name="Returns desk").first.click()
    expect(second.get_by_role("group", name="Hit rate")).to_contain_text("100%")
    check_page(second, "approval-with-test-run")
    second.get_by_role("button", name="Approve").click()
    submit_dialog(second, "Approve")

    [published] = reader.models.list().data
    asked = [{"role": "user", "content": QUESTION}]
    answer = reader.chat.completions.create(model=published.id, messages=asked).choices[0].message
    assert answer.content.startswith("Within thirty days [1].")
    assert f"/knowledge/{ref}" in answer.content

    second.goto("/analytics")
    expect(second.get_by_role("group", name="Conversations")).to_contain_text("1 question")
    cited = second.get_by_role("region", name="Most cited sources")
    expect(cited.get_by_role("link", name="returns.txt")).to_be_visible()
