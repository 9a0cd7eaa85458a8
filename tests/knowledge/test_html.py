import pytest

from citewell_knowledge.errors import UnreadableDocument
from citewell_knowledge.parsers.html import parse_html
from support.reading import read, tables, texts

STORY = "The lock keeper opens the upper gates at seven, and boats pass in the order they came. "
ARTICLE = f"""<h1>Canal guide</h1><p>{STORY * 3}</p><h2>Bring</h2><ul><li>Rope</li></ul>
<section id="cookies"><h2>Cookies</h2><p>Sold here.</p></section><p>Later on: {STORY * 3}</p>"""
MENU = '<nav><a href="/">Start</a> <a href="/shop">Shop</a>'
FOOTER = '<div class="newsletter"><p>Join our list</p></div><footer>Imprint</footer>'


@pytest.mark.parametrize(
    "page",
    [
        f"{MENU}</nav><main>{ARTICLE}</main>{FOOTER}",
        f'{MENU}</nav><div class="has-sidebar">{ARTICLE}</div>{FOOTER}',
        f"<table><tr><td>{MENU}</nav><td>{ARTICLE}<tr><td colspan=2>{FOOTER}</table>",
    ],
    ids=["main", "wrapper", "layout table"],
)
def test_clutter_goes_and_short_structure_stays(page):
    found = texts(parse_html(f"<html><body>{page}</body></html>".encode()))
    short = [text for text in found if STORY not in text]
    assert short == ["Canal guide", "Bring", "- Rope", "Cookies", "Sold here."]


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("utf-8", "utf-8"), ("iso-8859-1", "cp1252"), ("iso-8859-1", "utf-8"), ("utf-8", "utf-16")],
)
def test_uploaded_and_fetched_agree_whatever_the_label(tmp_path, declared, encoding):
    data = f'<meta charset="{declared}"><title>Café</title><p>£3 – “ok”</p>'.encode(encoding)
    uploaded = read(tmp_path / "page.html", data)
    assert (uploaded.title, texts(uploaded)) == ("Café", ["£3 – “ok”"])
    assert parse_html(data, "ISO-8859-1") == parse_html(data, "no such charset") == uploaded


def test_the_servers_charset_is_used():
    assert texts(parse_html("<p>Да</p>".encode("koi8-r"), "koi8-r")) == ["Да"]


def test_text_is_joined_and_parted_as_a_browser_shows_it():
    page = b"<p>un<b>der</b>\n 10<sup>3</sup><br>next</p><ol type=a start=2><li>b</ol></html>after"
    assert texts(parse_html(page)) == ["under 10^3\nnext", "b. b", "after"]


def test_merged_cells():
    page = b"""<table><tr><th rowspan=2>Site<th colspan=2>Rain<tr><th>May<th>June
    <tr><td rowspan=2>Moor<td>1<td>2<tr><td colspan=2>dry</table>"""
    header, rows = ["Site|Rain|Rain", "Site|May|June"], ["Moor|1|2", "Moor|dry|"]
    assert tables(parse_html(page)) == [(header, rows)]


def test_labels_down_the_side_are_no_header():
    page = b"<table><tr><th>Length<td>4 m<tr><th>Width<td>2 m</table>"
    assert tables(parse_html(page)) == [([], ["Length|4 m", "Width|2 m"])]


def test_unclosed_tags_lose_nothing_until_the_stated_depth():
    assert texts(parse_html(b"<div>" * 1500 + b"deep")) == ["deep"]
    with pytest.raises(UnreadableDocument, match="nested"):
        parse_html(b"<div>" * 5000 + b"deep")


def test_notes_folded_answers_and_a_bill_of_fare_are_main_text():
    page = f"""{MENU}</nav><main><p>{STORY * 3}</p><div class="menu"><ul><li>Soup</li></ul></div>
    <aside class="note"><p>Mind the weir.</p></aside><aside><p>Buy our map.</p></aside>
    <p>Later on: {STORY * 3}</p><details><summary>Dogs?</summary>On a lead.</details></main>"""
    short = [text for text in texts(parse_html(page.encode())) if STORY not in text]
    assert short == ["- Soup", "Mind the weir.", "Dogs?", "On a lead."]


def test_cells_that_hold_only_a_mark_are_read():
    page = """<table><tr><th>Lock<th>Open<tr><td>Upper<td><img alt="Yes" src="tick.png">
    <tr><td>Lower<td><input type="checkbox" checked></table>"""
    assert tables(parse_html(page.encode())) == [(["Lock|Open"], ["Upper|Yes", "Lower|☒"])]
