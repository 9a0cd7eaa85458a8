from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell_knowledge.chunker import chunk_document
from citewell_knowledge.document import Block, BlockKind, Box, Chunk, Document, Row, Table
from citewell_knowledge.embedders.windows import ByteWindow
from citewell_knowledge.markdown import to_markdown
from citewell_knowledge.metadata import chunk_metadata
from support.reading import chunks_of, default_window


class NarrowByteWindow(ByteWindow):
    size = 120


def heading(text, level=1, page=None):
    return Block(BlockKind.HEADING, text, level, page)


def paragraph(text, page=None, boxes=()):
    return Block(BlockKind.PARAGRAPH, text, page=page, boxes=boxes)


def table(header, rows, caption=""):
    body = tuple(Row(tuple(cells), number=n) for n, cells in enumerate(rows, 2))
    return Block(BlockKind.TABLE, caption, table=Table((Row(tuple(header)),), body))


def chunked(*blocks):
    return chunks_of(Document(blocks))


def letters(text):
    return [character for character in text if character.isalnum()]


snippets = st.text("abcXYZ019éж漢字。 .,|\n", max_size=30)
long_texts = st.builds(lambda text, times: text * times, snippets, st.sampled_from([1, 1, 8, 90]))
rows = st.builds(Row, st.lists(st.just("") | long_texts, max_size=8).map(tuple))
row_lists = st.lists(rows, max_size=3).map(tuple)
pages = st.sampled_from([None, 1, 2])
text_kinds = st.sampled_from([BlockKind.HEADING, BlockKind.PARAGRAPH, BlockKind.CODE])
any_block = st.builds(Block, text_kinds, long_texts, st.integers(1, 4), pages) | st.builds(
    Block,
    st.just(BlockKind.TABLE),
    long_texts,
    page=pages,
    table=st.builds(Table, row_lists, row_lists),
)


@settings(max_examples=250)
@given(st.lists(any_block, max_size=10), st.sampled_from([200, 2000]), st.booleans())
def test_chunks_fit_both_limits_and_lose_no_text(blocks, max_characters, by_bytes):
    window = NarrowByteWindow() if by_bytes else default_window()
    chunks = chunk_document(Document(tuple(blocks)), window, max_characters)

    assert all(0 < len(chunk.text) <= max_characters for chunk in chunks)
    assert all(count <= window.size for count in window.count([chunk.text for chunk in chunks]))
    assert all(chunk.text.startswith(" > ".join(chunk.section)) for chunk in chunks)
    kept = letters("".join(chunk.text for chunk in chunks))
    for block in blocks:
        remaining = iter(kept)
        assert all(letter in remaining for letter in letters(block.text))
        for row in (*block.table.header, *block.table.rows) if block.table else ():
            assert all(not Counter(letters(cell)) - Counter(kept) for cell in row.cells)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 400), pages), max_size=14))
def test_every_word_survives_on_its_own_page(shapes):
    words = [[f"w{i}x{n}" for n in range(size)] for i, (_, size, _) in enumerate(shapes)]
    blocks = [
        heading(" ".join(own), level, page) if level else paragraph(" ".join(own), page)
        for own, (level, _, page) in zip(words, shapes, strict=True)
    ]
    kept = {(word, chunk.page) for chunk in chunked(*blocks) for word in chunk.text.split()}
    assert {(word, block.page) for block in blocks for word in block.text.split()} <= kept


def test_each_section_has_its_own_chunk_under_its_path():
    blocks = [heading("Guide"), heading("Leave", 2), paragraph("Twenty days.")]
    chunks = chunked(*blocks, heading("Pay", 2), paragraph("Monthly."))
    assert [c.text for c in chunks] == ["Guide > Leave\nTwenty days.", "Guide > Pay\nMonthly."]


def test_prose_is_cut_between_sentences_without_overlap_or_a_stub():
    sentences = [f"The ferry number {n} leaves from\nthe north quay at dawn." for n in range(42)]
    chunks = [chunk.text for chunk in chunked(paragraph(" ".join(sentences)))]
    assert " ".join(chunks) == " ".join(sentences)
    assert all(text.endswith("dawn.") and len(text) > 200 for text in chunks)


def test_a_change_to_one_page_leaves_the_others_alone():
    def document(second):
        return [paragraph("One. " * 300, 1), paragraph(second, 2), paragraph("Three. " * 300, 3)]

    before, after = (chunked(*document(text)) for text in ("Two.", "Longer now. " * 200))
    assert [c for c in before if c.page != 2] == [c for c in after if c.page != 2]


def test_a_split_table_repeats_caption_and_header_and_cites_its_rows():
    chunks = chunked(table(["Part", "Stock"], [[f"P{n}", str(n)] for n in range(200)], "Depot"))
    assert len(chunks) > 2
    assert all(chunk.text.startswith("Depot\nPart | Stock\n") for chunk in chunks)
    assert [n for c in chunks for n in range(c.rows[0], c.rows[1] + 1)] == list(range(2, 202))


def test_a_table_over_two_pages_cites_each_row_where_it_stands():
    boxes = [Box(page, 0, 0, 1, 1) for page in (1, 2)]
    body = tuple(Row((f"row {box.page}", "x"), box.page, (box,)) for box in boxes)
    chunks = chunked(Block(BlockKind.TABLE, page=1, table=Table((Row(("A", "B")),), body)))
    assert [(c.text, c.page, c.boxes) for c in chunks] == [
        (f"A | B\nrow {box.page} | x", box.page, (box,)) for box in boxes
    ]


def test_values_of_a_very_wide_table_keep_their_column_and_row():
    header = ["Site", *(f"Measure {n}" for n in range(150))]
    chunks = chunked(table(header, [["Alder", *(str(7000 + n) for n in range(150))]]))
    [chunk] = [chunk for chunk in chunks if "7140" in chunk.text]
    assert "Measure 140: 7140" in chunk.text
    assert "Site: Alder" in chunk.text


def test_a_value_after_many_empty_cells_is_named():
    [chunk] = chunked(table("ABCDE", [["a", "", "", "", "e"], ["a", "", "c"]]))
    assert chunk.text == "A | B | C | D | E\na | E: e\na | | c"


def test_a_page_crowded_with_labels_is_not_a_swarm_of_chunks():
    blocks = [b for n in range(12) for b in (heading(f"Knob {n}", page=1), paragraph("Turn", 1))]
    [chunk] = chunked(*blocks)
    assert "Knob 11\nTurn" in chunk.text


def test_dot_leaders_cost_no_tokens():
    assert chunked(paragraph("Intro " + ". " * 40 + "7"))[0].text == "Intro ... 7"


@pytest.mark.parametrize("keep", [False, True])
def test_margins_are_kept_only_on_request(keep):
    document = Document((Block(BlockKind.MARGIN, "Page 4"), paragraph("Body")))
    [chunk] = chunk_document(document, default_window(), keep_margins=keep)
    assert ("Page 4" in chunk.text) is ("Page 4" in to_markdown(document, keep)) is keep


def test_metadata_has_only_what_the_format_has():
    assert chunk_metadata(Chunk("x")) == {"section": ""}
    assert chunk_metadata(Chunk("x", ("A", "B"), 2, (Box(2, 0, 0.5, 1, 1),), "S", (3, 9))) == {
        "section": "A > B",
        "page": 2,
        "boxes": [{"page": 2, "left": 0, "top": 0.5, "right": 1, "bottom": 1}],
        "sheet": "S",
        "rows": [3, 9],
    }


def test_text_does_not_turn_into_markdown():
    document = Document((paragraph("# of guests"), table(["a|b", "c"], [["1"]])))
    assert to_markdown(document) == "\\# of guests\n\n| a\\|b | c |\n| --- | --- |\n| 1 |  |\n"


@pytest.mark.parametrize(
    ("footers", "printed"),
    [
        (["Cover", "Page 1 of 3", "Page 2 of 3", "Page 3 of 3"], [(), (1,), (2,), (3,)]),
        (["1", "2", "3"], [(), (), ()]),
        (["Report 2020 | 8 9", "Report 2020 | 10 11"], [(8, 9), (10, 11)]),
        (
            ["Chapter 5: 71", "Chapter 5: 72", "Chapter 6: 73", "Chapter 6"],
            [(71,), (72,), (73,), ()],
        ),
    ],
)
def test_printed_page_numbers_are_read_from_the_margins(footers, printed):
    blocks = [
        block
        for page, footer in enumerate(footers, 1)
        for block in (paragraph("Text.", page), Block(BlockKind.MARGIN, footer, page=page))
    ]
    assert [chunk.printed_pages for chunk in chunked(*blocks)] == printed


def test_only_the_nearest_headings_are_embedded():
    [chunk] = chunked(heading("A"), heading("B", 2), heading("C", 3), paragraph("x > y > z"))
    assert chunk.text_to_embed == "B > C\nx > y > z"
