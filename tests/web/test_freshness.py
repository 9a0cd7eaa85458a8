import re
import shutil

from playwright.sync_api import expect

from citewell_core.sync.mirror import mirror
from citewell_core.sync.syncs import NewSync, open_sync
from support.browser import check_page, choose, row_action, submit_dialog
from support.website import article

RULES = [f"Rule {n}: visitors sign the book at the harbour office on arrival." for n in range(5)]


def add_from_the_web(page, what):
    page.get_by_role("button", name="Add from the web").click()
    page.get_by_role("menuitem", name=what).click()


def test_a_page_is_added_scheduled_and_its_change_accepted(site, visit, background_worker):
    page = visit("/knowledge")
    add_from_the_web(page, "One page")
    page.get_by_label("Address").fill(site.serve("/ferry", article("Ferry times", *RULES)))
    check_page(page, "web-page-add")
    submit_dialog(page, "Add")
    page.get_by_role("row", name="Ready").get_by_role("link", name="Ferry times").click()

    page.get_by_role("tab", name="Web page").click()
    choose(page, "Check for changes", "At set times")
    page.get_by_label("Cron expression").fill("0 6 1 1 *")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("row", name="Next check")).to_contain_text(re.compile("1 Jan|Jan 1,"))

    page.get_by_role("button", name="Fetch now").click()
    expect(page.get_by_text("The page has not changed.")).to_be_visible()
    page.get_by_label("Address").fill(site.url("/typo"))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("tabpanel").get_by_role("alert")).to_contain_text("404")
    page.get_by_label("Address").fill(site.url("/ferry"))

    site.serve("/ferry", article("Closed", "The ferry no longer runs."))
    page.get_by_role("button", name="Fetch now").click()
    expect(page.get_by_role("alert", name="This page has shrunk")).to_contain_text("no longer runs")
    check_page(page, "web-page-problem")
    page.get_by_role("link", name="Knowledge").first.click()
    notice = page.get_by_role("alert", name="need attention")
    expect(notice).to_be_visible()
    check_page(page, "web-page-problems")
    notice.get_by_role("link", name="Ferry times").click()
    page.get_by_role("button", name="Accept the change").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("no longer runs")

    page.get_by_role("tab", name="History").click()
    page.get_by_role("button", name="revision 1").click()
    page.get_by_role("menuitem", name="Restore").click()
    page.get_by_role("tab", name="Content").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("harbour office")


def test_a_sitemap_is_queued(site, visit):
    page = visit("/knowledge")
    add_from_the_web(page, "sitemap")
    listed = site.serve("/sitemap.txt", f"{site.url('/a')}\n{site.url('/b')}")
    page.get_by_role("textbox", name="Sitemap").fill(listed)
    submit_dialog(page, "Add")
    expect(page.get_by_role("link", name=site.url("/b"))).to_be_visible()


def test_a_synced_folder_asks_before_it_empties_and_the_trash_undoes_it(
    installation, visit, call, tmp_path, ingest_pending, found
):
    folder = tmp_path / "Handbook"
    (folder / "texts").mkdir(parents=True)
    for name in ("texts/leave.txt", "texts/travel.txt", "film.mp4"):
        (folder / name).write_text(f"All about {name}.")
    page = visit("/knowledge")
    page.get_by_role("link", name="Synced folders").click()
    page.get_by_role("button", name="Sync a folder").click()
    page.get_by_label("Folder on the server").fill(str(folder))
    submit_dialog(page, "Sync")

    sync = call(open_sync, NewSync(folder=str(folder)))
    mirror(installation, sync, watching=False)
    ingest_pending()
    shutil.rmtree(folder / "texts")
    mirror(installation, sync, watching=False)
    expect(page.get_by_role("alert", name="2 files are gone")).to_be_visible()
    check_page(page, "syncs")
    page.get_by_role("button", name="Move to the trash").click()
    expect(page.get_by_role("alert", name="2 files are gone")).to_be_hidden()

    page.get_by_role("link", name="Knowledge").first.click()
    page.get_by_role("link", name="Trash (2)").click()
    expect(page.get_by_role("row", name="leave.txt")).to_be_visible()
    check_page(page, "trash")
    row_action(page, "leave.txt", "Restore")
    expect(page.get_by_role("row", name="leave.txt")).to_be_hidden()
    page.get_by_role("button", name="Restore all").click()
    expect(page.get_by_text("The trash is empty")).to_be_visible()
    assert len(found("all about")) == 2
