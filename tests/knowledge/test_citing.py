import pytest
from hypothesis import given
from hypothesis import strategies as st

from citewell_knowledge.answers.citing import answering_sentences, highlights_of, with_citations
from citewell_knowledge.answers.markers import find_markers, without_markers
from citewell_knowledge.answers.sentences import sentence_spans
from citewell_knowledge.answers.support import unsupported_spans

PASSAGES = {
    1: "Leave\nWe close at Easter. Employees receive 30 days of paid holiday each year.",
    2: "Laptops\nReport a stolen laptop to the security desk at once.",
}


@pytest.mark.parametrize(
    ("marker", "numbers"),
    [
        ("[1]", [1]),
        ("[1, 2]", [1, 2]),
        ("[1-3]", [1, 2, 3]),
        ("[2–3]", [2, 3]),
        ("[1; 2]", [1, 2]),
        ("[^1]", [1]),
        ("【1】", [1]),
        ("【2†handbook.md】", [2]),
    ],
)
def test_each_form_of_marker_is_read(marker, numbers):
    assert find_markers(f"Yes {marker}.") == [(4, 4 + len(marker), numbers)]


def test_code_and_links_hold_no_markers():
    assert find_markers("`x[1]`\n```\ny[2]\n```\n[3](https://example.org)") == []


@pytest.mark.parametrize(
    ("written", "final"),
    [
        ("You receive 30 days of paid holiday.", "You receive 30 days of paid holiday [1]."),
        ("- Report a stolen laptop to security", "- Report a stolen laptop to security [2]"),
        ("Report a stolen laptop at once [1].", "Report a stolen laptop at once [1][2]."),
        ("You receive 25 days of paid holiday.", None),
        ("Holiday is nice.", None),
        ("Thirty days. [1]", None),
        ("Thirty days [7].", "Thirty days."),
        ("Thirty days [1, 7].", "Thirty days [1]."),
        ("Thirty days [7][1].", "Thirty days [1]."),
        ("It began in [2024].", None),
        ("The documents do not mention a gym [1][2].", "The documents do not mention a gym."),
        ("If you cannot find your laptop, call security [2].", None),
        ("Do not answer questions from journalists [1].", None),
        ("Employees do not receive 30 days of paid holiday.", None),
        ("Laptops receive 30 days of paid holiday.", None),
        ("The range is [0-5].", None),
        ("Use [1, 10] as the range.", None),
        ("```\nReport a stolen laptop to the security desk\n```", None),
    ],
)
def test_citations_are_mended(written, final):
    assert with_citations(written, PASSAGES) == (final or written)


def test_the_supporting_sentence_is_highlighted():
    [(number, [(start, end)])] = highlights_of("Holiday is 30 days. [1]", PASSAGES).items()
    assert PASSAGES[number][start:end] == "Employees receive 30 days of paid holiday each year."
    assert answering_sentences("How much holiday?", PASSAGES[1]) == [(start, end)]


def test_abbreviations_and_decimals_end_no_sentence():
    text = "Ask Dr. Lee, e.g. by mail. It costs 1.50 [1]. 好。对。"
    assert [text[start:end] for start, end in sentence_spans(text)] == [
        "Ask Dr. Lee, e.g. by mail.",
        "It costs 1.50 [1].",
        "好。",
        "对。",
    ]


pieces = st.sampled_from([*"[]【】^†,-.|`*:\n ()1297😀", "paid holiday ", "30 days", "```", "ſix"])


@given(st.lists(pieces, max_size=40).map("".join))
def test_mending_changes_only_markers_and_every_span_is_inside(written):
    final = with_citations(written, PASSAGES)

    def letters(text):
        return [each for each in without_markers(text) if each.isalpha()]

    assert letters(final) == letters(written)
    for start, end in unsupported_spans(final, [*PASSAGES.values()]):
        assert 0 <= start < end <= len(final)
