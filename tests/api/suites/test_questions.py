import csv
import io
import json

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from citewell_core.context import acting_as
from citewell_core.errors import Invalid
from citewell_core.suites.importing import read_cases
from support.models import searching_agent

HEADER = ["Question", "Source", "Page", "Must say"]
ROWS = [
    ["How long, at most, is a refund possible?", "Returns.txt", "", "Thirty days; no more"],
    ["=1+1?", "returns.txt", "3", ""],
    ['What is a "warranty"?', "", "", "A promise"],
    ["Wer zahlt für die Rücksendung?", "RETURNS", "12", "Der Käufer"],
]


def contents(cases):
    return [(each.question, each.source_ref, each.page, each.must_say) for each in cases]


def expected(ref):
    return [(q, ref if s else None, int(p) if p else None, m) for q, s, p, m in ROWS]


def imported(client, suite, content, filename="questions.csv"):
    return client.post(f"{suite}/import", files={"file": (filename, content)})


@settings(max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    separator=st.sampled_from(",;\t"),
    spelling=st.sampled_from([str.upper, str.lower, "Expected {}".format]),
    order=st.permutations(range(4)),
    title=st.booleans(),
    gaps=st.sets(st.integers(1, 5), max_size=3),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(
    installation, admin_id, returns, separator, spelling, order, title, gaps, encoding
):
    header = [spelling(name) if name in ("Source", "Page") else name.upper() for name in HEADER]
    rows = [[row[at] for at in order] for row in (header, *ROWS)]
    for at in sorted(gaps, reverse=True):
        rows.insert(at, [""] * 4)
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["Support questions"], []] * title + rows)
    with acting_as(installation, admin_id) as ctx:
        read, ignored = read_cases(ctx, "default", "q.CSV", text.getvalue().encode(encoding))
    assert (contents(read.cases), ignored) == (expected(returns), [])


@pytest.fixture
def returns(upload):
    return upload("returns.txt", "Goods can be returned within thirty days.")


def test_a_workbook_is_imported_once(client, make_suite, returns):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Support questions"], [], HEADER, ROWS[0], [], ["Where?", "returns", 4.0, 30]):
        book.active.append([cell or None for cell in row])
    book.create_sheet("Notes").append(["Owner", "Support"])
    book.save(file)
    suite = make_suite()

    assert imported(client, suite, file.getvalue(), "q.xlsx").json()["added"] == 2
    assert imported(client, suite, file.getvalue(), "q.xlsx").json()["duplicates"] == 2
    last = client.get(f"{suite}/questions").json()["items"][-1]
    assert (last["sourceName"], last["page"], last["mustSay"]) == ("returns.txt", 4, "30")


def test_a_faulty_file_is_refused_with_its_cause(client, make_suite, upload, returns):
    upload("notes.txt", "One.", folder="/a/")
    upload("notes.txt", "Two.", folder="/b/")
    suite = make_suite()
    for text, cause in {
        "Question,Source\nA?,returns\nB?,manual": "Row 3: There is no source named 'manual'",
        "Question,Source\nA?,notes.txt": "2 sources are named",
        "Question,Source,Page\nA?,returns,3-4": "not one page number",
        "Question,Source\nA?,\nB?,returns": "Row 2: A question needs its expected source",
        "Question,Source,File\nA?,returns,x": "mean the same",
        "Name,Age\nAnn,3": "needs a header row",
    }.items():
        refusal = imported(client, suite, text)
        assert (refusal.status_code, cause in refusal.text) == (422, True), refusal.text
    assert client.get(suite).json()["caseCount"] == 0
    assert imported(client, suite, "Question,Source\nA?,b/notes.txt").json()["added"] == 1


@settings(max_examples=30)
@given(commas=st.lists(st.integers(0, 4), min_size=1, max_size=5).filter(any), notes=st.booleans())
def test_a_row_with_unquoted_commas_is_never_cut(installation, admin_id, commas, notes):
    lines = ["Question,Must say" + ",Notes" * notes]
    lines += (f"Why {at}?,Yes{', or no' * n}{',Ann' * notes}" for at, n in enumerate(commas))
    refusal = pytest.raises(Invalid, match="more cells than the header")
    with acting_as(installation, admin_id) as ctx, refusal:
        read_cases(ctx, "default", "q.csv", "\n".join(lines).encode())


def test_what_a_workbook_holds_besides_questions_is_reported(client, make_suite):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["Question", "Must say"], ["How long?", "A month"], ["Who?", "Ann", "Ask Bob"]):
        book.active.append(row)
    book.create_sheet("Old").append(["Question", "Must say"])
    book["Old"].sheet_state = "hidden"
    book.save(file)

    added = imported(client, make_suite(), file.getvalue(), "q.xlsx").json()
    assert (added["added"], "Old" in added["ignored"][0]) == (2, True)
    assert added["ignored"][1:] == ["Ask Bob"]


def test_a_stale_edit_is_refused_with_what_changed(client, editor, make_suite):
    suite = make_suite({"question": "How long?", "mustSay": "A month"})
    question = f"{suite}/questions/{client.get(f'{suite}/questions').json()['items'][0]['id']}"
    for path, first, second in [
        (question, {"question": "How long?", "mustSay": "Thirty"}, {"mustSay": "Four weeks"}),
        (suite, {"name": "Thirty"}, {"name": "Mine"}),
    ]:
        client.put(path, json={"baseVersion": 1, **first}).raise_for_status()
        refusal = editor.put(path, json={"baseVersion": 1, **first, **second})
        assert (refusal.status_code, "Thirty" in refusal.text) == (409, True)


def test_drafting_keeps_restricted_sources_apart(
    provider, client, editor, admin_id, make_suite, upload, ingest_pending, returns
):
    secret = upload("pay.txt", "The director earns a fortune.", readers=[f"user:{admin_id}"])
    ingest_pending()
    drafts = [{"passage": n, "question": "What?", "mustSay": "That."} for n in (1, 7)]
    provider.default = json.dumps({"questions": drafts})
    provider.requests.clear()
    suite = make_suite()

    def drafted(by):
        return {each["sourceRef"] for each in by.post(f"{suite}/draft", json={}).json()}

    assert drafted(client) == {secret, returns}
    assert [
        ("fortune" in provider.sent(at)) != ("thirty" in provider.sent(at)) for at in (0, 1)
    ] == [True] * 2
    assert drafted(editor) == {returns}
    provider.default = "Here you go!"
    assert client.post(f"{suite}/draft", json={}).status_code == 503


def test_a_saved_question_stays_as_closed_as_its_conversation(
    provider, client, editor, admin_id, make_suite, make_agent, upload, ingest_pending, openai_of
):
    secret = upload("pay.txt", "The director earns a fortune.", readers=[f"user:{admin_id}"])
    ingest_pending()
    agent, suite = make_agent(), make_suite()
    provider.default = searching_agent("A fortune [1].")
    asked = [{"role": "user", "content": "What does the director earn?"}]
    openai_of(admin_id).chat.completions.create(model="helper", messages=asked)
    reviewed = f"/project/default/agents/{agent}/conversations"
    conversation = client.get(reviewed).json()["items"][0]["id"]
    message = client.get(f"{reviewed}/{conversation}").json()["messages"][-1]["id"]
    suggestion = f"/project/default/test-suites/suggestion?message={message}"

    suggested = client.get(suggestion).json()
    assert (suggested["question"], suggested["sourceRef"]) == (asked[0]["content"], secret)
    assert editor.get(suggestion).status_code == 404
    case = {"question": suggested["question"], "mustSay": "A fortune"}
    client.post(f"{suite}/questions", json={"cases": [case], "fromMessage": message})
    assert [by.get(suite).json()["caseCount"] for by in (client, editor)] == [1, 0]
