import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.styles import Font

from citewell_knowledge.errors import CORRUPT_OR_LOCKED, UnreadableDocument
from citewell_knowledge.parsers.containers import Container
from citewell_knowledge.parsers.options import Limits
from citewell_knowledge.parsers.sheets.number_formats import display
from support.reading import SAMPLES, chunks_of, read, tables, texts


@pytest.fixture
def sheet(tmp_path):
    """Reads a workbook whose rows are given as `a|b`, and set apart by `/`."""

    def read_sheet(rows, merges=(), bold=()):
        workbook = Workbook()
        for row in rows.split("/"):
            workbook.active.append([cell or None for cell in row.split("|")])
        for area in merges:
            workbook.active.merge_cells(area)
        for cell in (cell for number in bold for cell in workbook.active[number]):
            cell.font = Font(bold=True)
        workbook.save(tmp_path / "book.xlsx")
        return read(tmp_path / "book.xlsx")

    return read_sheet


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_every_format_gives_what_the_user_sees(extension):
    document = read(SAMPLES / f"rents.{extension}")
    [chunk] = chunks_of(document)
    assert chunk.text.startswith(
        "Rents > Rent roll\nHouse | Due | Share\n"
        "Mill | 14 March 2025 | 18.4%\nMill | 1 April 2025 | 60.0%\nComment"
    )
    assert chunk.text.endswith("Roof leaks")
    assert (chunk.sheet, chunk.rows) == ("Rents", (4, 5))
    assert 'hidden sheet "Drafts"' in document.warnings[0]


@pytest.mark.parametrize(
    ("rows", "headers"),
    [
        ("Item|Qty/a|1//b|2///c|n.a./d|4", ["Item|Qty"]),
        ("Item|Qty//a|1/b|2", ["Item|Qty"]),
        ("Name|Team//Ann|Sales//Tom|Legal//Ida|Sales", ["Name|Team"]),
        ("Item|Qty/Fruit/a|1//Nuts/b|2/c|3", ["Item|Qty"]),
        ("Printed:|2 May/Item|Qty|Bin|Shelf/a|1|x|y/b|2|x|y", ["Item|Qty|Bin|Shelf"]),
        ("Owner|Ann/Status|Draft//Item|Qty|Bin/a|1|x/b|2|y", ["Owner|Ann", "Item|Qty|Bin"]),
        ("Item|Qty/Bolt|1/Nut|2//Pin|pending/Cap|4", ["Item|Qty"]),
        ("Code|Qty/K1|Ordered/K2|2/K3|3//K4|Ordered/K5|4", ["Code|Qty"]),
        ("//||Item|Qty/||a|1/||b|2", ["Item|Qty"]),
        ("|Sales|Costs/North|1|2/South|3|4", ["|Sales|Costs"]),
        ("Site|2023|2024/a|1|2/b|3|4//Crop|2021|2022/c|5|6", ["Site|2023|2024", "Crop|2021|2022"]),
        ("Item|Qty/a|1/b|2/Returns/Code|Cost/c|3/d|4", ["Item|Qty", "Code|Cost"]),
        ("Item|Qty||Town|Pop/a|1||X|5/b|2||Y|6/c|3", ["Item|Qty", "Town|Pop"]),
        ("Item|Qty||Bin|Cost/a|1||x|5/b|2||y|6", ["Item|Qty|Bin|Cost"]),
        ("Item|Mass/|kg/a|1/b|2", ["Item|Mass"]),
        (
            "|Rain||Sun/Site|May|June|May|June/a|1|2|3|4",
            ["|Rain|Rain|Sun|Sun", "Site|May|June|May|June"],
        ),
        ("a|1.5/b|2.5/c|3.5", []),
    ],
)
def test_headers_are_found_and_no_cell_is_lost(sheet, rows, headers):
    document = sheet(rows)
    assert [row for header, _ in tables(document) for row in header] == headers
    kept = "".join(chunk.text for chunk in chunks_of(document))
    assert all(cell in kept for cell in rows.replace("/", "|").split("|"))


def test_bold_marks_the_header_of_a_second_table_of_text(sheet):
    document = sheet("Name|Team/Ann|Sales//Room|Use/Attic|Store", bold=(1, 4))
    assert tables(document) == [(["Name|Team"], ["Ann|Sales"]), (["Room|Use"], ["Attic|Store"])]


def test_a_title_belongs_to_its_own_table_only(sheet):
    document = sheet("Stock/Item|Qty/a|1/b|2//Code|Cost/c|3/d|4", merges=["A1:B1"])
    assert [chunk.section for chunk in chunks_of(document)] == [("Sheet", "Stock"), ("Sheet",)]


def test_a_merge_down_the_whole_sheet_fills_only_rows_that_exist(tmp_path):
    with Container(SAMPLES / "rents.xlsx") as container:
        content = container.rewritten(lambda _, xml: xml.replace(b"A4:A5", b"A4:A1048576"))
    assert read(tmp_path / "tall.xlsx", content) == read(SAMPLES / "rents.xlsx")


def test_a_damaged_sheet_is_not_skipped_silently(tmp_path):
    with Container(SAMPLES / "rents.xlsx") as container:
        content = container.rewritten(lambda name, xml: xml[:600] if "sheet1.xml" in name else xml)
    with pytest.raises(UnreadableDocument, match=CORRUPT_OR_LOCKED):
        read(tmp_path / "cut.xlsx", content)


def test_a_formula_without_a_result_is_reported(sheet):
    document = sheet("Item|Qty/a|=1+2")
    assert tables(document)[0][1] == ["a|=1+2"]
    assert "formulas without saved results" in document.warnings[0]


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_too_many_cells(extension):
    with pytest.raises(UnreadableDocument, match="more than 5 cells"):
        read(SAMPLES / f"rents.{extension}", limits=Limits(cells=5))


@pytest.mark.parametrize(
    "content",
    [
        "Item\tQty\nBolt\t007\n",
        "Item\tQty\r\nBolt\t007\r\n".encode("utf-16"),
        "<table><tr><td>Item<td>Qty<tr><td>Bolt<td>007</table>",
        '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
        '<Worksheet Name="S"><Table><Row><Cell><Data>Item</Data></Cell><Cell><Data>Qty</Data>'
        "</Cell></Row><Row><Cell><Data>Bolt</Data></Cell><Cell><Data>007</Data></Cell></Row>"
        "</Table></Worksheet></Workbook>",
    ],
)
def test_exports_that_are_only_named_xls(tmp_path, content):
    assert tables(read(tmp_path / "export.xls", content)) == [(["Item|Qty"], ["Bolt|007"])]


def test_a_workbook_named_csv():
    assert "Rent roll" in texts(read(SAMPLES / "rents.xlsx", name="rents.csv"))


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "General", "123456789012345"),
        (0.00001234, "General", "0.00001234"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (0.5, "#.##", ".5"),
        (471, "00000", "00471"),
        (5551234567, "(000) 000-0000", "(555) 123-4567"),
        (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        (-12, "0.0;[Red]0.0", "-12.0"),
        (-12, '"$"#,##0', "-$12"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', "-"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (99_999, "0.00E+00", "1.00E+05"),
        (0.00012, "0.0E+00", "1.2E-04"),
        (2.75, "# ?/?", "2 3/4"),
        (42, "@", "42"),
        (42, ";;;", ""),
        (45730, "mm-dd-yy", "2025-03-14"),
        (45730, "DD.MM.YYYY", "14.03.2025"),
        (45730, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "Friday, March 14, 2025"),
        (45730.75, "m/d/yyyy h:mm AM/PM", "3/14/2025 6:00 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (-3, "yyyy-mm-dd", "-3"),
    ],
)
def test_number_formats(value, code, shown):
    assert display(value, code) == shown


def test_the_1904_date_system():
    assert display(0, "yyyy-mm-dd", dates_from_1904=True) == "1904-01-01"


@given(st.floats(), st.text('0#?.,%/ E+-;@"\\_*[]<>=$ymdhs1', max_size=14))
def test_no_format_code_can_fail_a_file(value, code):
    assert isinstance(display(value, code), str)


@given(st.lists(st.lists(st.sampled_from(["", "", "text", "7", "2024"]), max_size=7), max_size=12))
def test_any_arrangement_keeps_every_cell(tmp_path, shape):
    unique = {"": "", "text": "t{}", "7": "7.{}", "2024": "20{:02}"}
    cells = [
        [unique[kind].format(7 * r + c) for c, kind in enumerate(row)]
        for r, row in enumerate(shape)
    ]
    content = "sep=,\n" + "\n".join(map(",".join, [*cells, ["end"]]))
    kept = " ".join(chunk.text for chunk in chunks_of(read(tmp_path / "any.csv", content)))
    assert {cell for row in cells for cell in row if cell} <= set(kept.replace(":", " ").split())
