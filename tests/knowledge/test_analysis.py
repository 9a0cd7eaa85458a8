import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_knowledge.analysis import pairs, readable_name, stems, words
from citewell_knowledge.document import Chunk
from citewell_knowledge.summary import SUMMARY_CHARACTERS, detect_language, summarise


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("FY2018", "fy 2018"),
        ("Crème BRÛLÉE", "creme brulee"),
        ("Straße Łódź", "strasse lodz"),
        ("ﬁnal co\u00adoperation", "final cooperation"),
        ("$1,234,567.50", "1234567.50"),
        ("1.234.567,50 €", "1234567,50"),
        ("1\u202f234\u00a0567", "1234567"),
        ("ＡＢ－１２", "ab-12"),
        ("٢٠٢٤", "2024"),
        ("Ёлка", "елка"),
        ("Acme™", "acme"),
    ],
)
def test_spellings_of_one_thing_give_the_same_words(written, typed):
    assert words(written) == words(typed)


def test_different_things_stay_apart():
    assert words("C++, C# and C") == ["c++", "c#", "and", "c"]
    assert words("0.125 10.0.100.200") == ["0", "125", "10", "0", "100", "200"]
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]
    assert words("2019年の東京") == ["2019", "年", "の", "東", "京"]


@given(st.text(), st.sampled_from(["", "en", "ru", "ar", "el", "ta", "tr", "zh", "cs"]))
def test_terms_survive_being_joined_by_spaces(text, language):
    found = words(text)
    for terms in (found, stems(found, language), pairs(found, language)):
        assert " ".join(terms).split() == terms


def test_a_name_loses_what_nobody_would_say():
    assert readable_name("Q3_report v1.2.PDF") == "Q3 report v1.2"
    assert readable_name("scan-f8d3a162ab9507e021d83dd109118b60.pdf") == "scan"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The pump must be drained before the first frost of the winter.", "en"),
        ("Drain pump before first frost. Store indoors. Check seals yearly.", "en"),
        ("Die Pumpe muss vor dem ersten Frost vollständig entleert werden.", "de"),
        ("Насос нужно полностью осушить до наступления первых морозов.", "ru"),
        ("水泵必须在第一次霜冻之前完全排空，并且存放在室内干燥的地方。", "zh"),
        ("يجب تفريغ المضخة بالكامل قبل حلول أول صقيع في فصل الشتاء", "ar"),
        ("12 | 13 | 14 | ok", ""),
    ],
)
def test_the_language_is_detected(text, language):
    assert detect_language([Chunk(text)]) == language


def test_the_summary_is_the_heading_and_the_opening_sentences():
    chunks = [
        Chunk("Pump manual\nModel | Year\nKX | 2021", ("Pump manual",)),
        Chunk(
            "Pump manual > Use\nThis manual explains how to run the pump.", ("Pump manual", "Use")
        ),
    ]
    assert summarise(chunks) == "Pump manual: This manual explains how to run the pump."
    assert summarise([Chunk("Model | Year\nKX | 2021")]) == "Model Year KX 2021"


@given(st.lists(st.text(max_size=900), max_size=4))
def test_a_summary_is_one_short_line(texts):
    summary = summarise([Chunk(text) for text in texts])
    assert len(summary) <= SUMMARY_CHARACTERS
    assert "\n" not in summary
