import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell_knowledge.document import BlockKind
from citewell_knowledge.parsers import parse
from citewell_knowledge.parsers.options import ParseOptions
from support.pdfs import lines, rule, save, table, text, writer

LEFT = [
    "The ferry leaves the north pier at seven and",
    "calls at both islands before it turns towards",
    "the lighthouse, where walkers get off to take",
    "the cliff path that follows the coast and then",
]
RIGHT = [
    "drops to the harbour behind the old smokery.",
    "Tickets are sold on board, and bicycles travel",
    "free of charge on all but the last crossing of",
    "the day, which is usually full in the summer.",
]
PROSE = lines(60, 300, LEFT)


@pytest.fixture
def read(tmp_path):
    def read(*pages):
        pdf = writer(*pages) if isinstance(pages[0], str) else pages[0]
        return parse(save(tmp_path, pdf), "file.pdf", ParseOptions(ocr=False)).blocks

    return read


def texts(blocks, kind=BlockKind.PARAGRAPH):
    return [block.text for block in blocks if block.kind is kind]


def headings(blocks):
    return [(block.level, block.text) for block in blocks if block.kind is BlockKind.HEADING]


def cells(rows):
    return [list(row.cells) for row in rows]


@pytest.mark.parametrize(
    "columns",
    [
        lines(50, 150, LEFT) + lines(320, 150, RIGHT),
        lines(320, 150, RIGHT) + lines(50, 150, LEFT),
        "".join(
            text(50, 150 + 14 * n, a) + text(320, 150 + 14 * n, b)
            for n, (a, b) in enumerate(zip(LEFT, RIGHT, strict=True))
        ),
    ],
    ids=["in order", "right first", "row by row"],
)
def test_columns_are_read_one_after_the_other(read, columns):
    title, body = read(text(50, 120, "Crossing to the islands by the morning ferry", 20) + columns)
    assert (title.kind, body.text) == (BlockKind.HEADING, " ".join(LEFT + RIGHT))
    assert [box.left < 0.5 for box in body.boxes] == [True, False]


def test_a_drop_cap_joins_its_word(read):
    page = (
        text(60, 178, "T", 42) + lines(88, 150, [LEFT[0][1:], *LEFT[1:3]]) + text(60, 193, LEFT[3])
    )
    assert texts(read(page)) == [" ".join(LEFT)]


def test_a_heading_has_the_same_level_on_every_page(read):
    blocks = read(
        text(60, 200, "Routes", 20) + text(60, 270, "Summer", 14) + PROSE,
        text(60, 270, "Winter", 14) + PROSE,
        text(60, 270, "Storm days", font="bold") + PROSE,
        text(60, 270, "Fares", 20) + PROSE,
    )
    assert headings(blocks) == [
        (1, "Routes"),
        (2, "Summer"),
        (2, "Winter"),
        (3, "Storm days"),
        (1, "Fares"),
    ]


def test_the_outline_decides_levels_where_the_type_does_not(read):
    pdf = writer(*(text(60, 270, title, 14) + PROSE for title in ("1 Routes", "Summer", "Fares")))
    routes = pdf.add_outline_item(title="Routes", page_number=0)
    pdf.add_outline_item(title="Summer", page_number=1, parent=routes)
    pdf.add_outline_item(title="Fares", page_number=2)
    assert headings(read(pdf)) == [(1, "1 Routes"), (2, "Summer"), (1, "Fares")]


def test_numbers_and_labels_rank_headings_of_one_style(read):
    titles = ("Part I", "2 Routes", "2.1 Summer", "3 Fares")
    blocks = read(*(text(60, 270, title, font="bold") + PROSE for title in titles))
    assert [level for level, _ in headings(blocks)] == [1, 2, 3, 2]


def test_running_text_is_margin_but_what_differs_by_page_stays(read):
    blocks = read(
        *(
            text(60, 40, "Harbour Supplies Ltd")
            + text(400, 40, f"Invoice {7310 + 13 * n}")
            + PROSE
            + text(60, 730, f"Total due {n * 11}.50")
            + text(270, 775, f"Page {n} of 4")
            for n in range(1, 5)
        )
    )
    assert set(texts(blocks, BlockKind.MARGIN)) == {
        "Harbour Supplies Ltd",
        *(f"Page {n} of 4" for n in range(1, 5)),
    }
    assert {"Invoice 7349", "Total due 33.50"} <= set(texts(blocks))


def test_invoice_numbers_that_count_up_with_the_pages_stay(read):
    blocks = read(*(text(60, 40, f"Invoice {7310 + n}") + PROSE for n in range(4)))
    assert not texts(blocks, BlockKind.MARGIN)


def test_an_identifier_in_a_running_header_is_kept_once(read):
    blocks = read(*[text(60, 40, "Policy 884213") + PROSE] * 3)
    assert texts(blocks).count("Policy 884213") == 1


def test_identical_pages_are_not_all_margin(read):
    assert texts(read(*[text(60, 40, "Reserved")] * 3)) == ["Reserved"] * 3


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_header_and_wrapped_cells(read, ruled):
    rows = [
        ["Boat", "Seats", "Remark"],
        ["Tern", "40", "Runs in calm\nweather only"],
        ["Puffin", "12", "Charter"],
        ["Skua", "95", ""],
    ]
    (found,) = read(table(60, 200, rows, ruled=ruled, bold_header=True))
    assert cells(found.table.header) == rows[:1]
    assert cells(found.table.rows) == [["Tern", "40", "Runs in calm weather only"], *rows[2:]]


def test_a_financial_statement_keeps_years_signs_and_groups(read):
    page = (
        text(345, 186, "Year ended June 30,", 9)
        + text(350, 200, "2025", 9)
        + text(420, 200, "2024", 9)
    )
    page += text(60, 214, "Revenue:", 9)
    for y, label, now, before in ((228, "Fares", "1,204", "998"), (242, "Refunds", "(31)", "(27)")):
        page += text(70, y, label, 9) + text(320, y, "$", 9) + text(350, y, now, 9)
        page += text(390, y, "$", 9) + text(420, y, before, 9)
    (found,) = read(page)
    assert cells(found.table.header) == [
        ["", "Year ended June 30, 2025", "Year ended June 30, 2024"]
    ]
    assert cells(found.table.rows) == [
        ["Revenue:", "", ""],
        ["Fares", "$ 1,204", "$ 998"],
        ["Refunds", "$ (31)", "$ (27)"],
    ]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("repeated", [True, False])
def test_a_table_runs_on_over_pages_under_its_header(read, ruled, repeated):
    header = [["Berth", "Owner", "Fee"]]
    rows = [[f"B-{n}", f"Owner {n}", f"{n}.00"] for n in range(30)]
    pages = [
        table(60, 60, header * (repeated or not start) + rows[start : start + 10], ruled=ruled)
        + text(300, 780, str(start // 10 + 1))
        for start in (0, 10, 20)
    ]
    (found,) = [block.table for block in read(*pages) if block.table]
    assert (cells(found.header), cells(found.rows)) == (header, rows)
    assert [row.page for row in found.rows] == [1] * 10 + [2] * 10 + [3] * 10


def test_a_new_table_on_the_next_page_keeps_its_own_header(read):
    first, second = (
        [head, ["1", "2", "3"], ["4", "5", "6"]]
        for head in (["Jan", "Feb", "Mar"], ["Red", "Tan", "Sky"])
    )
    blocks = read(table(60, 600, first, ruled=True), table(60, 60, second, ruled=True))
    assert [cells(block.table.header) for block in blocks] == [first[:1], second[:1]]


def test_contents_are_no_table(read):
    entries = [
        ("Getting to the pier", 3),
        ("Buying your tickets", 8),
        ("Taking a bicycle", 21),
        ("Lost property", 40),
    ]
    blocks = read(
        "".join(
            text(60, 200 + 16 * n, title) + text(500, 200 + 16 * n, str(page))
            for n, (title, page) in enumerate(entries)
        )
    )
    assert texts(blocks) == [f"{title} {page}" for title, page in entries]


def test_a_charts_grid_is_no_table(read):
    grid = "".join(
        rule(100, 100 + 20 * n, 300, 100 + 20 * n) + rule(100 + 20 * n, 100, 100 + 20 * n, 300)
        for n in range(11)
    )
    labels = text(105, 115, "a") + text(165, 175, "b") + text(245, 255, "c")
    assert not any(block.table for block in read(grid + labels))


def test_lists_nest_and_code_keeps_its_lines(read):
    page = text(60, 150, "• Pack") + text(80, 165, "a) a coat") + text(60, 180, "• Board")
    page += text(60, 220, "if late:", font="code") + text(86.4, 234, "run()", font="code") + PROSE
    blocks = read(page)
    assert [(block.level, block.text) for block in blocks[:3]] == [
        (0, "• Pack"),
        (1, "a) a coat"),
        (0, "• Board"),
    ]
    assert texts(blocks, BlockKind.CODE) == ["if late:\n    run()"]


def test_the_document_shows_how_a_broken_word_is_spelt(read):
    page = lines(
        60,
        150,
        [
            "Every deck has a first-aid box, and the time-",
            "table hangs right next to the nearest first-",
            "aid box on the wall.",
        ],
    )
    assert texts(read(page))[0].endswith(
        "timetable hangs right next to the nearest first-aid box on the wall."
    )


def test_a_word_too_long_for_its_cell_is_made_whole(read):
    rows = [["Topic", "Who"], ["Manage\nment", "open\ndeck"], ["Crew", "Management"]]
    assert cells(read(table(60, 200, rows, ruled=True))[0].table.rows)[0] == [
        "Management",
        "open deck",
    ]


def test_a_watermark_stays_out_of_the_sentences(read):
    page = PROSE + text(80, 380, "DRAFT", 60, turn="0.707 0.707 -0.707 0.707")
    assert texts(read(page)) == [" ".join(LEFT), "DRAFT"]


placed = st.tuples(
    st.sampled_from(range(40, 440, 20)),
    st.sampled_from(range(60, 760, 7)),
    st.sampled_from(
        ["7", "12.50", "$", "a)", "•", "Pier", "tide and", "Fig. 2", "North-", "x" * 9]
    ),
    st.sampled_from([6, 11, 11, 24]),
    st.sampled_from(["plain", "bold", "code"]),
)
ruling = st.tuples(st.sampled_from([30, 200, 400, 590]), st.sampled_from([50, 300, 500, 770]))


@settings(max_examples=150, deadline=None)
@given(
    st.lists(
        placed, min_size=1, max_size=40, unique_by=lambda item: (item[0] // 140, item[1] // 21)
    ),
    st.lists(ruling, max_size=4),
)
def test_no_arrangement_loses_text(tmp_path_factory, items, crossings):
    page = "".join(text(*item) for item in items)
    page += "".join(rule(30, y, 590, y) + rule(x, 50, x, 770) for x, y in crossings)
    path = save(tmp_path_factory.getbasetemp(), page)
    blocks = parse(path, "file.pdf", ParseOptions(ocr=False)).blocks
    rows = [row for block in blocks if block.table for row in block.table.header + block.table.rows]
    found = "".join([block.text for block in blocks] + [cell for row in rows for cell in row.cells])
    assert Counter(re.findall(r"\w", "".join(item[2] for item in items))) <= Counter(found)
    assert all(
        0 <= box.left <= box.right <= 1 and 0 <= box.top <= box.bottom <= 1
        for block in blocks
        for box in block.boxes
    )


def test_a_date_broken_over_lines_stays_in_the_header(read):
    rows = [["", "May", "May"], ["", "28,", "29,"], ["Route", "2023", "2022"]]
    rows += [["North", "1,200", "900"], ["South", "340", "410"]]
    [found] = [block.table for block in read(table(60, 100, rows)) if block.table]
    assert [row.cells for row in found.header] == [("Route", "May 28, 2023", "May 29, 2022")]
