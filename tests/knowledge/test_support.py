import pytest

from citewell_knowledge.answers.support import unsupported_spans

PASSAGES = [
    "Employees receive thirty days of paid holiday. Send requests to Dana Reyes at "
    "leave@example.org by 2026-03-14, or use https://example.org/leave.",
    "The laptop budget is $1,500. The desk budget is $400, and the chair budget is $250.",
]


def flagged(answer, passages=PASSAGES, question=""):
    return [answer[start:end] for start, end in unsupported_spans(answer, passages, question)]


@pytest.mark.parametrize(
    "statement",
    [
        "Employees receive 25 days of paid holiday [1].",
        "Employees receive thirty weeks of paid holiday.",
        "Employees receive twelve days of paid holiday.",
        "Send requests to Morgan Reyes.",
        "Send requests to holiday@example.org.",
        "Use https://example.org/holiday.",
        "Send requests by 14 May.",
        "The desk budget is €400.",
        "The desk budget is fifty dollars.",
        "Send requests by April 14, 2026.",
        "The laptop and desk budgets total $2,000.",
        "Unused holiday expires and cannot be sold, donated or carried forward.",
        "Die Angestellten erhalten im Jahr 45 Tage bezahlten Urlaub.",
    ],
)
def test_what_the_passages_do_not_hold_is_marked(statement):
    assert flagged(f"{statement}\n") == [statement]


@pytest.mark.parametrize(
    "answer",
    [
        "According to passage 1, employees receive 30 days of paid holiday [1].",
        "1. Send requests to Dana Reyes by March 14, 2026.\n2. Or use example.org/leave.",
        "The laptop budget is 1500 dollars, or $1.5k.",
        "The laptop, desk and chair budgets total $2,150.",
        "The desk and the chair have a budget of $650.",
        "The desk ($400) and the chair ($250) come to $650.",
        "Die Angestellten erhalten 30 Tage bezahlten Urlaub, und das Budget ist 1.500 $.",
        "Pracownicy otrzymują 30 dni płatnego urlopu każdego roku kalendarzowego.",
        "员工每年有30天带薪假期。",
        "I found nothing about a gym membership or swimming lessons in the documents.",
        "Would you like details about pensions, bonuses or company cars?",
        "If the question was misspelt, please send a corrected version for a better search.",
        "Run this:\n```\nrequest --days 99\n```",
        "",
    ],
)
def test_no_false_alarm(answer):
    assert flagged(answer) == []


def test_a_reply_about_a_tools_result_is_no_alarm():
    result = '{"done":true,"subject":"Sales","result":{"name":"Sales","status":"active"}}'
    assert flagged("I have successfully created the new department Sales.", [result]) == []


def test_agreeing_with_a_wrong_figure_is_marked():
    assert flagged("Yes, 45 days.", question="Do I get 45 days?") == ["Yes, 45 days."]


def test_a_time_may_be_written_with_a_point():
    assert flagged("Das Büro schließt um 17.30 Uhr.", ["The office closes at 17:30."]) == []


def test_only_the_wrong_sentence_is_marked_and_the_question_counts():
    answer = "😀 The desk budget is $400. The chair budget is $900. For 3 desks it is $1,200."
    assert flagged(answer, question="What about 3 desks?") == ["The chair budget is $900."]
