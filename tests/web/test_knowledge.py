import re

from playwright.sync_api import expect

from citewell_core.sources.records import Source, SourceState, SourceType
from citewell_knowledge.parsers.options import MEGABYTE, Limits
from support.browser import check_page, choose, go, pick_files, row_action, submit_dialog

HOSTILE = '<img src="/stolen" onerror="alert(1)"> ![x](/stolen) <script>alert(1)</script>'


def test_a_page_and_its_chunks_highlight_each_other(visit, upload, ingest_pending, handbook):
    ref = upload(handbook.name, handbook.read_bytes())
    ingest_pending()
    page = visit(f"/knowledge/{ref}")
    page.get_by_role("button", name="Next page").click()
    chunks = page.get_by_role("region", name="Chunks").get_by_role("article")

    chunks.filter(has_text="20 weeks").click()
    highlight = page.locator("[data-selected]").first
    expect(highlight).to_be_in_viewport()
    page.locator("[data-chunk]").last.click()
    expect(page.locator("article[aria-current=true]")).to_contain_text("three months away")
    check_page(page, "source")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == handbook.read_bytes()
    page.get_by_role("button", name="Next page").click()
    expect(chunks.get_by_role("cell", name="140 euros")).to_be_visible()


def test_a_hit_without_pages_opens_in_its_section_and_stays_text(visit, upload, ingest_pending):
    filler = "".join(f"# Part {n}\n\nOrdinary words about topic {n}.\n\n" for n in range(70))
    upload("notes.md", f"{filler}# Lighthouse\n\nThe lamp is serviced in May.")
    upload("<b>lamp.txt", f"The lamp manual says {HOSTILE}")
    ingest_pending()
    page = visit("/search")
    check_page(page, "search-empty")
    page.get_by_role("searchbox", name="Search").fill("When is the lamp serviced?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article").filter(has_text="<b>lamp.txt")).to_contain_text(HOSTILE)
    assert page.locator("main :is(img, script)").count() == 0
    check_page(page, "search")
    choose(page, "Type", "Slides")
    expect(page.get_by_text("Change or clear the filters")).to_be_visible()
    choose(page, "Updated", "Last 7 days")
    choose(page, "Type", "Documents")

    page.get_by_role("article").filter(has_text="Lighthouse").get_by_role("link").click()
    passage = page.locator("article[aria-current=true]")
    expect(passage).to_contain_text("serviced in May")
    expect(passage).to_be_in_viewport()
    check_page(page, "source-text")


def test_failures_give_their_reason_and_can_be_retried(visit, background_worker, console):
    console.expect(422)
    page = visit("/knowledge")
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()
    check_page(page, "knowledge-empty")
    pick_files(
        page,
        "Add files",
        ("cut.pdf", "%PDF-1.7 cut"),
        ("a.exe", "MZ"),
        ("good.txt", "All is well."),
    )
    failures = page.get_by_role("region", name="Failures")
    expect(failures).to_contain_text("not supported")
    expect(failures).to_contain_text("corrupted")
    expect(page.get_by_role("row", name="good.txt")).to_contain_text("Ready")
    check_page(page, "knowledge-failures")

    page.reload()
    failures.get_by_role("button", name="Retry").click()
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("row", name="Revision 2")).to_contain_text("Failed")
    expect(page.get_by_role("link", name="Dagster").last).to_have_attribute(
        "href", re.compile("/dagster/runs/.")
    )
    check_page(page, "history")
    page.goto("/knowledge")  # Going back would first show the failure from before the retry.
    failures.get_by_role("button", name="Dismiss").click()
    expect(failures).to_be_hidden()


def test_a_file_past_the_limit_is_refused_before_it_is_sent(visit, tmp_path):
    limit, huge = Limits().file_bytes, tmp_path / "huge.pdf"
    with huge.open("wb") as sparse:
        sparse.truncate(limit + 1)
    page = visit("/knowledge")
    pick_files(page, "Add files", huge)
    expect(page.get_by_text(f"larger than {limit // MEGABYTE} MB")).to_be_visible()


def test_a_table_with_empty_cells_keeps_its_columns(visit, upload, ingest_pending):
    ref = upload("stock.csv", "Item,A,B,C,D,E\nBolt,1,2,3,4,5\nNut,6,,7,,\nPin,8,,,,9\n")
    ingest_pending()
    chunk = visit(f"/knowledge/{ref}").get_by_role("article")
    expect(chunk.get_by_role("row", name="Nut").get_by_role("cell")).to_have_text(
        ["Nut", "6", "", "7"]
    )
    expect(chunk).to_contain_text("Pin | 8 | E: 9")


def test_a_dropped_folder_of_hundreds_is_queued_with_no_worker_running(visit, client, tmp_path):
    folder = tmp_path / "Notes" / "Old"
    folder.mkdir(parents=True)
    for number in range(200):
        (folder / f"{number}.txt").write_text(f"Note {number}")
    page = visit("/knowledge")
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()

    chromium = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(folder.parent)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        chromium.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 400, "data": data})
        if step == "dragEnter":
            page.wait_for_function("() => !document.elementFromPoint(700, 400).closest('main')")

    progress = page.get_by_role("region", name="Progress").get_by_role("status")
    expect(progress).to_have_text("Processing 200 files.", timeout=200_000)
    folders = client.get("/project/default/folders").json()
    assert folders == [{"folder": "/Notes/Old/", "sourceCount": 200}]


def test_a_folder_keeps_its_layout_and_loses_its_litter(visit, tmp_path):
    for name in ("2026/plan.txt", "readme.txt", ".DS_Store", "~$plan.docx", ".git/notes.txt"):
        path = tmp_path / "Reports" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Some words.")
    page = visit("/knowledge")
    page.get_by_role("button", name="More ways to add").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_role("menuitem", name="Add a folder").click()
    chooser.value.set_files(tmp_path / "Reports")
    expect(page.get_by_text("2 sources")).to_be_visible()
    expect(page.get_by_role("row", name="plan.txt")).to_contain_text("/Reports/2026/")
    check_page(page, "knowledge-progress")
    choose(page, "Folder", "/Reports/2026/")
    expect(page.get_by_role("row", name="readme.txt")).to_be_hidden()


def test_files_and_folders_are_restricted_from_the_start(visit, make_user, client_of, upload):
    outsider = client_of(make_user("vera"))
    upload("plan.txt", "Next year's plan.", folder="/Board/")
    page = visit("/knowledge?folder=/Board/")
    page.get_by_role("button", name="Folder access").click()
    choose(page, "Who may see it", "(admin)")
    page.get_by_role("heading", name="Access to /Board/").click()
    submit_dialog(page)

    go(page, "Knowledge")
    page.get_by_role("button", name="More ways to add").click()
    page.get_by_role("menuitem", name="Add for chosen people").click()
    pick_files(page, "Files", ("secret.txt", "Not for Vera."))
    choose(page, "Who may see it", "(admin)")
    page.get_by_role("heading", name="Add for chosen people").click()
    submit_dialog(page, "Add")
    expect(page.get_by_role("img", name="Restricted")).to_have_count(2)
    assert outsider.get("/project/default/knowledgeSpecifications").json() == []


def test_ten_thousand_sources_are_paged_filtered_and_deleted_in_bulk(visit, installation):
    with installation.transaction() as db:
        kind = {"project_id": "default", "type": SourceType.FILE, "state": SourceState.READY}
        invoice = {"description": "Follows the draft.", **kind}
        db.add_all(Source(name=f"Invoice {n:05}.pdf", **invoice) for n in range(9_940))
        db.add_all(Source(name=f"Draft {n}.docx", **kind) for n in range(60))
    page = visit("/knowledge")
    expect(page.get_by_text("1–50 of 10,000")).to_be_visible()
    expect(page.get_by_role("row")).to_have_count(51)

    page.get_by_role("searchbox", name="Filter by name").fill("draft")
    expect(page.get_by_text("1–50 of 60")).to_be_visible()
    page.get_by_label("Select this page").check()
    check_page(page, "knowledge-bulk")
    page.get_by_role("button", name="Select all 60").click()
    expect(page.get_by_text("60 selected")).to_be_visible()
    page.get_by_role("button", name="Delete").click()
    submit_dialog(page, "Delete")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.get_by_role("searchbox", name="Filter by name").clear()
    expect(page.get_by_text("1–50 of 9,940")).to_be_visible()
    page.get_by_role("link", name="Trash (60)").click()
    page.get_by_role("button", name="Empty the trash").click()
    expect(page.get_by_role("dialog", name="Erase 60 sources")).to_be_visible()
    submit_dialog(page, "Erase")
    expect(page.get_by_text("The trash is empty")).to_be_visible()


def test_a_source_is_edited_replaced_and_deleted(visit, upload, background_worker, client, console):
    ref = upload("prices.txt", "A ticket costs four euros.")
    page = visit(f"/knowledge/{ref}")
    expect(page.get_by_role("article")).to_contain_text("four euros")
    pick_files(page, "Replace", ("prices.txt", "A ticket costs five euros."))
    expect(page.get_by_role("article")).to_contain_text("five euros")

    page.get_by_role("tab", name="Settings").click()
    page.get_by_role("textbox", name="Name").fill("Fares")
    page.get_by_label("Minimum similarity").fill("0.2")
    check_page(page, "source-settings")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Fares")).to_be_visible()
    assert client.get(f"/project/default/knowledgeSpecification/{ref}").json()["similarity"] == 0.2

    page.get_by_role("tab", name="History").click()
    row_action(page, "prices.txt, revision 1", "Restore")
    expect(page.get_by_role("row", name="Revision 3")).to_contain_text("Finished")
    check_page(page, "source-history")
    page.get_by_role("tab", name="Content").click()
    expect(page.get_by_role("article")).to_contain_text("four euros")

    console.expect(404)  # The page may be polling the source as it goes.
    page.get_by_role("button", name="Delete").click()
    submit_dialog(page, "Delete")
    expect(page.get_by_text("Drop files or a folder here")).to_be_visible()


def test_a_restricted_user_sees_no_trace(visit, upload, ingest_pending, make_user, console):
    viewer = make_user("vera")
    make_user("hugo")
    upload("canteen.txt", "The canteen pays its cooks a monthly salary.")
    ref = upload("salaries.txt", "The director's salary is 90,000 euros.")
    ingest_pending()
    owner = visit(f"/knowledge/{ref}?tab=access")
    choose(owner, "Who may see it", "Hugo")
    owner.keyboard.press("Escape")
    check_page(owner, "source-access")
    owner.get_by_role("button", name="Save").click()
    expect(owner.get_by_text("Access saved")).to_be_visible()

    page = visit("/knowledge", viewer)
    expect(page.get_by_role("row")).to_have_text([re.compile("Name"), re.compile("canteen.txt")])
    links = page.get_by_role("navigation").get_by_role("link")
    expect(links.filter(has_text="Search")).to_be_visible()
    closed = re.compile("Users|Roles|providers|log|Dagster|Analytics")
    expect(links.filter(has_text=closed)).to_have_count(0)
    expect(page.get_by_role("button", name=re.compile("Add|Actions"))).to_have_count(0)
    check_page(page, "restricted")
    page.goto("/search?q=salary")
    expect(page.get_by_role("article")).to_have_text([re.compile("canteen")])

    page.goto("/analytics")
    expect(page.get_by_text("This page is for the project's editors")).to_be_visible()

    console.expect(403, 404)
    for address in (f"/knowledge/{ref}", "/admin/users"):
        page.goto(address)
        expect(page.get_by_role("alert")).to_be_visible()
        expect(page.get_by_role("main")).not_to_contain_text(re.compile("salar|hugo", re.I))
    check_page(page, "refused")
