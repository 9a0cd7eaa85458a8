import csv
import io
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape
from sqlalchemy import update

from citewell_core.analytics import citations
from citewell_core.analytics.export import ExportRequest, Sheet, export_analytics
from citewell_core.analytics.overview import get_overview
from citewell_core.analytics.schemas import PagedSelection, Selection
from citewell_core.analytics.spreadsheets import to_csv, to_xlsx
from citewell_core.context import acting_as
from citewell_core.errors import Denied, NotFound, TooLarge
from citewell_core.sources.records import Source, SourceState


@pytest.fixture
def ask(installation, admin_id):
    """Calls an analytics service as a user."""

    def run(service, selection, user_id=admin_id):
        with acting_as(installation, user_id) as ctx:
            return service(ctx, "default", selection)

    return run


@pytest.fixture
def source(installation, upload):
    def add(name, **details):
        ref = upload(name, name, **details)
        with installation.transaction() as db:
            db.execute(update(Source).filter_by(ref=ref).values(state=SourceState.READY))
        return ref

    return add


def test_totals_count_real_use_only(ask, make_agent, make_user, past_turn):
    agent, other = make_agent(), make_agent("Other")
    first = past_turn(agent, cited=["a"], latency_ms=100, feedback="up")
    past_turn(agent, conversation_id=first.conversation_id, latency_ms=200, feedback="down")
    past_turn(other, user_id=make_user("vera"), cited=["a"], latency_ms=900, feedback="up")
    past_turn(agent, completed=False, latency_ms=60_000)
    past_turn(agent, trial=True)
    past_turn(agent, trial=True, channel="test")

    assert dict(ask(get_overview, Selection()).totals) == {
        "conversations": 3,
        "users": 2,
        "questions": 4,
        "unfinished": 1,
        "uncited": 1,
        "input_tokens": 400,
        "output_tokens": 40,
        "thumbs_up": 2,
        "thumbs_down": 1,
        "mean_latency_ms": 400,
        "median_latency_ms": 200,
        "p95_latency_ms": 900,
    }
    assert ask(get_overview, Selection(agent_id=other)).totals.questions == 1
    assert ask(get_overview, Selection(trials=True)).totals.questions == 5


def test_days_are_local_across_a_clock_change(ask, make_agent, past_turn):
    agent = make_agent()
    for day, hour in ((27, 22), (27, 23), (28, 23), (29, 21), (29, 22), (30, 22)):
        past_turn(agent, created_at=datetime(2026, 3, day, hour, 30, tzinfo=UTC))
    paris = {"until": date(2026, 3, 30), "time_zone": "Europe/Paris"}

    periods = ask(get_overview, Selection(days=3, **paris)).periods
    weeks = ask(get_overview, Selection(days=731, **paris))

    assert [(each.start.day, each.questions) for each in periods] == [(28, 1), (29, 2), (30, 1)]
    assert weeks.period_days == 7
    assert sum(week.questions for week in weeks.periods) == weeks.totals.questions == 5


def test_sources_are_ranked_and_the_unused_are_those_in_reach(ask, make_agent, past_turn, source):
    busy, rare, idle = source("busy.txt"), source("rare.txt"), source("idle.txt")
    named = source("named.txt", is_global=False)
    source("elsewhere.txt", is_global=False)
    agent = make_agent(instructions=f"@knowledge:{named};")
    past_turn(agent, cited=[busy, rare])
    past_turn(agent, cited=[busy], found=[rare, idle])

    def listed(service, **selection):
        page = ask(service, PagedSelection(**selection))
        return [(each.name, each.cited, each.retrieved) for each in page.items]

    assert listed(citations.list_most_cited) == [("busy.txt", 2, 2), ("rare.txt", 1, 2)]
    unused = [("idle.txt", 0, 1), ("named.txt", 0, 0)]
    assert listed(citations.list_never_cited, agent_id=agent) == unused
    assert ask(citations.list_never_cited, PagedSelection(limit=1)).total == 3


def test_evaluations_give_shares_means_and_choices(ask, make_agent, past_turn, evaluated):
    agent = make_agent()
    evaluated(past_turn(agent), Solved=True, Score=4, Topic="Leave")
    evaluated(past_turn(agent), Solved=False, Score=1, Topic="Leave")
    evaluated(past_turn(agent))
    evaluated(past_turn(agent, trial=True), Solved=True, Score=5, Topic="Pay")

    [figures] = ask(get_overview, Selection()).evaluations

    assert (figures.done, figures.errors) == (2, 1)
    assert [(each.name, each.mean, each.choices) for each in figures.elements] == [
        ("Solved", 0.5, {}),
        ("Score", 2.5, {}),
        ("Topic", None, {"Leave": 2}),
    ]


def test_nothing_from_a_restricted_source_reaches_others(
    ask, make_agent, make_user, past_turn, evaluated, source, admin_id
):
    agent, editor = make_agent(), make_user("eddie", "editor")
    secret = source("layoffs.txt", readers=[f"user:{admin_id}"])
    source("layoffs-unused.txt", readers=[f"user:{admin_id}"])
    first = past_turn(agent, cited=[secret])
    evaluated(past_turn(agent, "layoffs?", conversation_id=first.conversation_id), Topic="layoffs")
    past_turn(agent, "Lunch?")

    def tables(user_id):
        requests = [ExportRequest(format="csv", table=sheet) for sheet in Sheet]
        return [ask(export_analytics, each, user_id).content for each in requests]

    assert sum(b"layoffs" in table for table in tables(admin_id)) == 4
    assert not any(b"layoffs" in table for table in tables(editor))
    assert ask(get_overview, Selection(), editor).totals.questions == 1
    [question] = ask(citations.list_uncited, PagedSelection(), editor).items
    assert (question.question, question.agent) == ("Lunch?", "Helper")


def test_it_is_for_editors_and_their_own_projects_agents(ask, make_user, make_agent, make_project):
    with pytest.raises(Denied):
        ask(get_overview, Selection(), make_user("vera"))
    with pytest.raises(NotFound):
        ask(get_overview, Selection(agent_id=make_agent(project_id=make_project("other"))))
    with pytest.raises(ValueError, match="time zone"):
        Selection(time_zone="Europe")


def test_a_workbook_has_every_table(ask, make_agent, past_turn, monkeypatch):
    past_turn(make_agent(), "=1+1")

    workbook = load_workbook(io.BytesIO(ask(export_analytics, ExportRequest()).content))

    assert workbook.sheetnames == list(Sheet)
    assert workbook["totals"]["C2"].value == 1
    asked, _, question, *_ = workbook["uncited-questions"][2]
    assert (asked.is_date, question.value, question.data_type) == (True, "=1+1", "s")
    monkeypatch.setattr("citewell_core.analytics.export.MAX_ROWS", 0)
    with pytest.raises(TooLarge):
        ask(export_analytics, ExportRequest())


PIECES = [*"=+-@ \t\n\"',;é\x01\uffff", "SUM(A1)", "#N/A", "_x0041_", "007"]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), min_size=1))
def test_text_stays_text(texts):
    cells = load_workbook(io.BytesIO(to_xlsx({"sheet": [texts]})))["sheet"][1]
    [fields] = csv.reader(io.StringIO(to_csv([texts]).decode("utf-8-sig"), newline=""))

    assert [(cell.data_type, unescape(cell.value)) for cell in cells] == [("s", t) for t in texts]
    for text, field in zip(texts, fields, strict=True):
        assert field in (text, f"'{text}")
        assert not field.lstrip().startswith(("=", "+", "-", "@"))


def test_a_cell_too_long_for_excel_says_that_it_was_cut():
    book = load_workbook(io.BytesIO(to_xlsx({"questions": [["Why? " * 8000]]})))
    assert book.active["A1"].value.endswith("the CSV export has all of it]")
