"""The server's addresses for the web app's pages are the app's own."""

import re
from pathlib import Path

from citewell_assistant.registry import registry
from citewell_core.people.pages import PAGES

FEATURES = Path(__file__).parents[2] / "web" / "src" / "features"
SOURCE = "".join(path.read_text() for path in FEATURES.glob("*/feature.ts"))


def test_each_place_is_at_the_same_address_on_both_sides():
    pages = re.findall(r'path: "([^"]+)"[^{}]*?places: \[(.*?)\]', SOURCE)
    in_app = {name: path for path, names in pages for name in re.findall(r'"(.+?)"', names)}
    places = registry().places
    assert in_app == {name: place.path.format(ref=":ref") for name, place in places.items()}


def test_each_built_in_menu_opens_a_page():
    paths = {*re.findall(r'path: "([^"]+)"', SOURCE), "/dagster/"}
    assert {page.path for page in PAGES} <= paths
