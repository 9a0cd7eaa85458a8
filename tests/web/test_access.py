import re

from playwright.sync_api import expect

from citewell_core.sources.restrictions import FolderReaders, restrict_folder
from citewell_core.sync.mirror import mirror
from citewell_core.sync.syncs import NewSync, open_sync, save_sync
from support.browser import check_page, submit_dialog

SOURCE = "/project/default/knowledgeSpecification"


def test_a_typed_name_never_means_everyone(visit, upload, make_user, client):
    hugo, ref = make_user("hugo"), upload("pay.txt", "Salaries.")
    page = visit(f"/knowledge/{ref}?tab=access")
    names, save = (
        page.get_by_role("combobox", name="Who may see it"),
        page.get_by_role("button", name="Save"),
    )
    names.fill("Nobody")
    names.press("Enter")
    names.blur()
    save.click()
    expect(page.get_by_role("alert")).to_contain_text("Choose who may see it")
    names.fill("hugo")
    names.press("Enter")
    names.blur()
    save.click()
    expect(page.get_by_text("Access saved")).to_be_visible()
    assert client.get(f"{SOURCE}/{ref}/access").json()["readers"] == [f"user:{hugo}"]


def test_bulk_changes_show_what_is_there_and_lose_none_of_it(visit, upload, make_user, client):
    readers = [f"user:{make_user('hugo')}"]
    refs = [upload(f"{n}.txt", "Text.", readers=readers, tags=["hr", "old"]) for n in range(2)]
    upload("open.txt", "Text.")
    page = visit("/knowledge")
    page.get_by_label("Select this page").check()
    page.get_by_role("button", name="Actions for the selection").click()
    page.get_by_role("menuitem", name="tags").click()
    page.get_by_role("combobox", name="Add tags").fill("new")
    page.get_by_role("combobox", name="Remove tags").fill("old")
    submit_dialog(page)
    assert client.get(f"{SOURCE}/{refs[0]}").json()["tags"] == ["hr", "new"]

    page.get_by_role("button", name="Set access").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("2 sources: only Hugo (hugo)")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_contain_text("Choose who may see it")
    dialog.get_by_role("radio", name="Every member").check()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_contain_text("Nothing was saved")
    assert client.get(f"{SOURCE}/{refs[0]}").json()["restricted"]
    dialog.get_by_label("This opens 2 restricted sources to every member").check()
    check_page(page, "access-bulk")
    submit_dialog(page)
    expect(page.get_by_role("img", name="Restricted")).to_have_count(0)


def test_links_name_their_project_and_a_closed_one_is_refused(
    visit, upload, make_user, make_project
):
    ref = upload("plan.txt", "Text.")
    page = visit(f"/knowledge?project={make_project('board')}", make_user("eddie", "editor"))
    expect(page.get_by_text("You cannot open this project")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Add files|Assistant"))).to_have_count(0)
    check_page(page, "project-refused")
    page.get_by_role("navigation").get_by_role("link", name="Knowledge").click()
    expect(page).to_have_url("/knowledge?project=default")
    link = page.get_by_role("link", name="plan.txt", exact=True)
    expect(link).to_have_attribute("href", f"/knowledge/{ref}?project=default")


def test_a_sync_asks_about_what_it_hid_and_says_what_is_out_of_date(
    installation, visit, call, admin_id, tmp_path, ingest_pending
):
    def sync_with(files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        mirror(installation, call(open_sync, NewSync(folder=str(folder))), watching=False)
        ingest_pending()

    folder = tmp_path.resolve() / "share"
    call(restrict_folder, FolderReaders(folder=str(folder / "hr"), readers=[f"user:{admin_id}"]))
    sync_with({"hr/pay.txt": "Salaries.", "menu.txt": "Soup."})
    call(save_sync, NewSync(folder=str(folder)))
    (folder / "hr").rename(tmp_path / "away")
    sync_with({"people/wages.txt": "Higher salaries.", "news.txt": "Kites.", "menu.txt": ""})

    page = visit("/syncs")
    expect(page.get_by_role("alert", name="Old text is searched")).to_contain_text("menu.txt")
    question = page.get_by_role("alert", name="Should these stay hidden?")
    expect(question).to_be_visible()
    check_page(page, "syncs-questions")
    page.get_by_role("link", name="Knowledge").first.click()
    expect(page.get_by_role("row", name="menu.txt")).to_contain_text("Problem")
    check_page(page, "knowledge-questions")
    question.get_by_role("group", name="news.txt").get_by_role("button", name="Open").click()
    submit_dialog(page, "Open")
    expect(question.get_by_role("group")).to_have_count(1)
    question.get_by_role("button", name="Keep hidden").click()
    expect(question).to_be_hidden()
    expect(page.get_by_role("img", name="Restricted")).to_have_count(1)
    page.get_by_role("row").get_by_role("link", name="menu.txt").click()
    expect(page.get_by_role("alert", name="out of date")).to_contain_text("earlier text")
