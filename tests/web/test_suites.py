import json

from playwright.sync_api import expect

from citewell_core.evaluations.queue import evaluate_next
from support.browser import ask, check_page, choose, pick_files, row_action, submit_dialog
from support.models import searching_agent

QUESTIONS = """Question;Source;Page;Must say
Can goods be returned?;returns;;Within thirty days
Who pays for the postage?;returns;4;The buyer
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_suite_is_built_and_run(provider, visit, upload, ingest_pending, make_agent, run_queued):
    upload("returns.txt", "Goods can be returned within thirty days.")
    ingest_pending()
    agent = make_agent("Support")
    page = visit("/test-suites")
    press(page, "New suite")
    page.get_by_label("Name").fill("Basics")
    choose(page, "Agent", "Support")
    submit_dialog(page, "Create")

    pick_files(page, "Import", ("questions.csv", QUESTIONS))
    expect(page.get_by_role("row", name="returns.txt, page 4")).to_be_visible()
    press(page, "New question")
    page.get_by_role("textbox", name="Question").fill("How long for a <b>refund</b>?")
    choose(page, "Expected source", "returns.txt")
    submit_dialog(page)
    draft = {"passage": 1, "question": "Is there a deadline?", "mustSay": "Thirty days"}
    provider.script(json.dumps({"questions": [draft]}))
    press(page, "Draft questions")
    submit_dialog(page, "Draft")
    submit_dialog(page, "Add")
    expect(page.get_by_role("tab", name="Questions (4)")).to_be_visible()
    check_page(page, "suite-questions")

    def run(judge):
        provider.default = searching_agent("Within thirty days [1].", judge)
        press(page, "Run")
        submit_dialog(page, "Start")
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        run_queued()
        expect(page.get_by_text("Finished")).to_be_visible()

    run(lambda case: True)
    run(lambda case: case["mustSay"] != "The buyer")
    expect(page.get_by_role("group", name="Hit rate")).to_contain_text("75%")
    expect(page.get_by_role("row", name="Who pays")).to_contain_text("Failed, passed before")
    check_page(page, "suite-results")
    press(page, "Who pays for the postage?")
    expect(page.get_by_role("dialog")).to_contain_text("Within thirty days")
    check_page(page, "suite-result")

    page.goto(f"/agents/{agent}?tab=chat")
    ask(page, "May I send goods back?")
    press(page, "Keep as a test question")
    expect(page.get_by_role("combobox", name="Expected source")).to_have_value("returns.txt")
    submit_dialog(page)
    page.goto("/test-suites")
    expect(page.get_by_role("row", name="5 questions")).to_contain_text("1 worse")
    check_page(page, "suites")


def test_an_evaluation_is_designed_and_filled_in(
    provider, visit, installation, make_agent, openai_of, admin_id
):
    make_agent()
    page = visit("/evaluations")
    press(page, "New evaluation")
    page.get_by_label("Name").fill("Quality")
    submit_dialog(page, "Create")
    for name, kind in {"Answered": "Yes or no", "Clarity": "Number", "Notes": "Text"}.items():
        press(page, "New element")
        page.get_by_label("Name").fill(name)
        choose(page, "Type", kind)
        submit_dialog(page)
        expect(page.get_by_role("row", name=name)).to_contain_text(kind)
    row_action(page, "Notes", "Delete element")
    submit_dialog(page, "Delete element")
    expect(page.get_by_text("Draft: 5")).to_be_visible()
    press(page, "Activate")
    expect(page.get_by_text("Active: 5")).to_be_visible()
    check_page(page, "evaluation")

    for question, filled in {"Can I return it?": 4, "Who pays?": "clear"}.items():
        asked = [{"role": "user", "content": question}]
        openai_of(admin_id).chat.completions.create(model="helper", messages=asked)
        provider.script(json.dumps({"Answered": True, "Clarity": filled}))
        assert evaluate_next(installation)
    page.get_by_role("tab", name="Results").click()
    expect(page.get_by_role("row", name="Can I return it?")).to_contain_text("Answered: Yes")
    expect(page.get_by_role("row", name="Who pays?")).to_contain_text("Error")
    check_page(page, "evaluation-results")
    page.get_by_role("main").get_by_role("link", name="Evaluations").click()
    expect(page.get_by_role("row", name="Quality")).to_contain_text("Answered, Clarity")
    check_page(page, "evaluations")
