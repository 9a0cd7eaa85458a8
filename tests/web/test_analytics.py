import random
from datetime import timedelta

from openpyxl import load_workbook
from playwright.sync_api import expect

from citewell_core.database import now
from support.browser import check_page, choose


def test_figures_are_charted_filtered_and_exported(
    visit, make_agent, past_turn, evaluated, upload, ingest_pending, tmp_path
):
    leave, pay, _ = (
        upload(f"{name}.txt", f"About {name}.") for name in ("Leave", "Pay", "Parking")
    )
    ingest_pending()
    agent, dice = make_agent("HR helper"), random.Random(1)
    for number in range(40):
        turn = past_turn(
            agent,
            "<b>Is there a canteen?</b>",
            cited=[leave, pay][: 1 + number % 2] if number % 20 else [],
            feedback=dice.choice(["up", "up", "down", None]),
            latency_ms=dice.randint(400, 3000),
            created_at=now() - timedelta(dice.randint(0, 25)),
        )
        evaluated(
            turn, Solved=number % 4 > 0, Score=number % 5, Topic=dice.choice(["Leave", "Pay"])
        )
    make_agent("Unused")

    page = visit("/analytics")
    expect(page.get_by_role("group", name="Conversations")).to_contain_text("40 questions")
    expect(page.get_by_text("30 (75%)")).to_be_visible()
    expect(page.get_by_role("region", name="Most cited sources")).to_contain_text("Leave.txt38")
    expect(page.get_by_role("region", name="Never cited sources")).to_contain_text("Parking.txt")
    expect(page.get_by_role("link", name="<b>Is there a canteen?</b>")).to_have_count(2)
    check_page(page, "analytics")
    page.get_by_role("link", name="canteen").last.scroll_into_view_if_needed()
    check_page(page, "analytics-lists")

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Everything").click()
    download.value.save_as(tmp_path / "all.xlsx")
    assert load_workbook(tmp_path / "all.xlsx")["most-cited"]["A2"].value == "Leave.txt"

    choose(page, "All agents", "Unused")
    expect(page.get_by_text("No conversations in this period")).to_be_visible()
