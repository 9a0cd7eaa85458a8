import csv
import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from support.reading import chunks_of, read, tables, texts


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Sedo 👩‍💻 ✅, Malmö", "utf-8"),
        ("Zürich", "utf-8-sig"),
        ("Zürich Süd", "utf-16"),
        ("имя;город\nИван;Москва", "utf-16-le"),
        ("nombre,ciudad\nPeña,Málaga\nMuñoz,A Coruña", "cp1252"),
        ("navn,by\nSøren,København\nÅse,Ærø", "cp1252"),
        ("Item,Price\nTea,£2.50\nCoffee,£3.10", "cp1252"),
        ("Artikel;Preis\nTee;2,50 €\nKäse;3,10 €", "cp1252"),
        ("Store at 4°C. Use ½ cup. © Acme", "cp1252"),
        ("The fee is £40.", "cp1252"),
        ("Name,City\nJosé,Málaga\nZoë,Liège\nSøren,Århus", "cp1252"),
        ("Jméno;Město\nJiří;Plzeň", "cp1250"),
        ("Sözleşme iki tarafın imzasıyla yürürlüğe girer.", "cp1254"),
        ("会議は東京で開かれます。", "iso-2022-jp"),
        ("imię;miasto\nŁukasz;Łódź\nMałgorzata;Gdańsk", "cp1250"),
        ("имя;город\nИван;Москва\nОльга;Казань", "cp1251"),
        ("姓名,城市\n张三,北京\n李四,上海", "gb18030"),
        ("plain line\n" * 30_000 + "the café served crème brûlée", "cp1252"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_encodings(tmp_path, text, encoding):
    assert texts(read(tmp_path / "note.txt", text.encode(encoding))) == [text]


def test_line_ends_accents_and_colour_codes_are_made_plain(tmp_path):
    content = "cafe\u0301\xa0\x1b[32mopen\x1b[0m\r\n \r\nsecond\rline\x1a"
    assert texts(read(tmp_path / "note.txt", content)) == ["café open", "second\nline"]


def test_binary_data_is_not_text(tmp_path):
    with pytest.raises(UnreadableDocument, match=CORRUPT_OR_LOCKED):
        read(tmp_path / "noise.txt", random.Random(1).randbytes(4000))


values = st.text('ab,;|" é', min_size=1, max_size=8).map(lambda text: f"x{' '.join(text.split())}y")


@given(
    st.lists(st.tuples(values, values, values), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path, rows, separator, quoting):
    writer = csv.writer(saved := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([("One", "Two", "Three"), *rows])
    [block] = read(tmp_path / "any.csv", saved.getvalue()).blocks
    assert [row.cells for row in block.table.rows] == rows


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("sep=;\nItem;Price\nTea, green;1,50\n", ["Tea, green|1,50"]),
        ("Price list, spring\n\nItem;Price\nTea;1,50\n", ["Tea|1,50"]),
        ("Stock\nMay\nDraft\n\nItem,Price\nTea,2\n", ["Tea|2"]),
        ('Item, Price\n"Tea, green", ="007"\n', ["Tea, green|007"]),
        ('Item,Price\n"Tea\ngreen",2\n5" nail,3', ["Tea green|2", '5" nail|3']),
    ],
)
def test_csv_as_people_save_it(tmp_path, content, rows):
    assert tables(read(tmp_path / "list.csv", content)) == [(["Item|Price"], rows)]


def test_a_single_column_keeps_its_commas(tmp_path):
    document = read(tmp_path / "list.csv", "Room\nAttic, north\nCellar\nHall\n")
    assert tables(document) == [(["Room"], ["Attic, north", "Cellar", "Hall"])]


def test_a_single_column_keeps_its_decimal_commas(tmp_path):
    document = read(tmp_path / "list.csv", "Price\n2,50\n1.203,10\n4\n")
    assert tables(document) == [(["Price"], ["2,50", "1.203,10", "4"])]


def test_a_long_column_of_prices_may_end_in_words(tmp_path):
    document = read(tmp_path / "list.csv", "Price\n" + "2 €\n" * 200 + "on request\n")
    assert tables(document) == [(["Price"], ["2 €"] * 200 + ["on request"])]


def test_stray_quotes_between_tabs_join_no_rows(tmp_path):
    content = 'Name\tSaid\nAnn\t"To be\nBob\t"a ""b"" c"\nCy\tsize 5"\n'
    rows = ['Ann|"To be', 'Bob|a "b" c', 'Cy|size 5"']
    assert tables(read(tmp_path / "list.tsv", content)) == [(["Name|Said"], rows)]


def test_an_unclosed_quote_is_named(tmp_path):
    with pytest.raises(UnreadableDocument, match="line 3 opens a quotation mark"):
        read(tmp_path / "list.csv", 'a,b\n1,2\n3,"four\n5,6\n')


def test_markdown(tmp_path):
    content = (
        "---\ntitle: Setup notes\n---\n# Setup\n\nUse *one* List<String> of [names](http://a.test)."
        "\n\nSteps\n-----\n3. Plug in\n   - firmly\n\n```\n# not a heading\n  x = 1\n```\n\n"
        "| Key | Use |\n|---|---|\n| `a` | all<br>of it |\n<!-- unseen -->\n"
    )
    document = read(tmp_path / "notes.md", content)
    assert document.title == "Setup notes"
    assert [chunk.text for chunk in chunks_of(document)][1:] == [
        "Setup\nUse one List<String> of names.",
        "Setup > Steps\n3. Plug in\n- firmly\n# not a heading\n  x = 1\nKey | Use\na | all of it",
    ]


@pytest.mark.parametrize("level", ["- ", "> "])
def test_deep_markdown_is_read_whole_or_refused(tmp_path, level):
    def nested(depth):
        indent = "  " if level == "- " else level
        lines = (f"{indent * at}{level}item{at}" for at in range(depth))
        return "\n".join(lines) + "\n\nThe end."

    found = texts(read(tmp_path / "deep.md", nested(100)))
    assert (len(found), found[-1]) == (101, "The end.")
    with pytest.raises(UnreadableDocument, match="more than 100 levels deep"):
        read(tmp_path / "deep.md", nested(500))


@pytest.mark.parametrize("prefix", ["", "> "])
def test_a_markdown_row_keeps_the_cells_that_its_header_lacks(tmp_path, prefix):
    lines = ["| Plan | Fee |", "|---|---|", "| Basic | 5 | or 50 a year |", "Free | 0", "| Trial |"]
    document = read(tmp_path / "fees.md", "\n".join(prefix + line for line in lines))
    assert tables(document) == [(["Plan|Fee"], ["Basic|5 | or 50 a year", "Free|0", "Trial|"])]
