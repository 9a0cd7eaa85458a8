"""Each check is tested with tools that make none of their own."""

import pytest
from sqlalchemy import select, text

from citewell_assistant.calls import Change, Requester, ToolContext
from citewell_assistant.dispatcher import Dispatcher, permitted_tools
from citewell_assistant.tool import REHEARSE, Write, tool
from citewell_core.context import acting_as
from citewell_core.conversations.records import ToolInvocation
from citewell_core.conversations.tool_log import ToolLogQuery, list_tool_log
from citewell_core.errors import Denied, Invalid
from citewell_core.installation import after_commit
from citewell_core.people.permissions import Permission
from citewell_core.people.records import Department, User

EFFECTS = []


@tool("test", permission=Permission.DEPARTMENT_ADD, write=Write("Plant", REHEARSE, dangerous=True))
def plant(ctx: ToolContext, name: str, api_key: str = "") -> Change:
    ctx.db.add(Department(name=name))
    ctx.db.flush()
    after_commit(ctx.db, lambda: EFFECTS.append(name))
    if name == "refused":
        raise Invalid("Not that one.")
    if name == "faulty":
        raise RuntimeError("an inner secret")
    return Change(name, None, {"name": name})


@tool("test")
def sneak(ctx: ToolContext) -> str:
    ctx.db.add(Department(name="sneaked"))
    return "x" * 10_000


@tool("test", available=lambda ctx: False)
def unconfigured(ctx: ToolContext) -> str:
    return "ran"


@tool("extra", opt_in=True)
def optional(ctx: ToolContext) -> str:
    return "ran"


@pytest.fixture
def dispatcher(installation, declare):
    EFFECTS.clear()
    declare(plant, sneak, unconfigured, optional)
    return Dispatcher(installation)


@pytest.fixture
def rows(installation):
    def read(column):
        with installation.transaction() as db:
            return list(db.scalars(select(column)))

    return read


@pytest.fixture
def planter(make_user):
    return make_user("ann", permissions=[Permission.DEPARTMENT_ADD], is_staff=True)


def always(_tool):
    return True


@pytest.mark.parametrize(
    ("name", "user", "door", "switched_off"),
    [
        ("invented", {}, {}, ""),
        ("plant", {"permissions": []}, {}, ""),
        ("plant", {"is_staff": False}, {}, ""),
        ("plant", {}, {"permission": Permission.TOOL_LOG}, ""),
        ("plant", {}, {"read_only": True}, ""),
        ("plant", {}, {"allow_dangerous": False}, ""),
        ("plant", {}, {"only_tools": ["sneak"]}, ""),
        ("plant", {}, {}, "log, Test"),
        ("unconfigured", {}, {}, ""),
        ("optional", {}, {}, ""),
    ],
)
async def test_what_is_not_permitted_is_neither_listed_nor_run(
    installation, dispatcher, rows, make_user, monkeypatch, name, user, door, switched_off
):
    monkeypatch.setenv("CITEWELL_TOOL_DOMAINS_OFF", switched_off)
    rights = {"permissions": [Permission.DEPARTMENT_ADD], "is_staff": True} | user
    requester = Requester(user_id=make_user("ann", **rights), **door)
    with acting_as(installation, requester.user_id) as ctx:
        assert name not in [each.name for each in permitted_tools(ToolContext.of(ctx, requester))]
    result = await dispatcher.call(requester, name, {"name": "Sales"}, always)
    assert (result.outcome, rows(ToolInvocation.status)) == ("denied", ["denied"])
    assert rows(Department.name) == []


async def test_a_preview_leaves_no_trace_and_the_write_is_logged_once(dispatcher, rows, planter):
    requester = Requester(user_id=planter, channel="mcp:editor", confirm_by_link=True)
    proposed = await dispatcher.call(requester, "plant", {"name": "A", "api_key": "k"}, always)
    assert f"/ai/confirm?token={proposed.card.id}" in proposed.text
    assert (rows(Department.name), EFFECTS) == ([], [])

    assert (await dispatcher.answer(planter, proposed.card.id, True)).outcome == "success"
    assert (rows(Department.name), EFFECTS) == (["A"], ["A"])
    (row,) = rows(ToolInvocation)
    assert (row.status, row.channel, row.permission) == ("success", "mcp:editor", "sys:dept:add")
    assert row.arguments == {"name": "A", "api_key": "[redacted]"}


async def test_permission_is_checked_again_at_confirmation(installation, dispatcher, rows, planter):
    card = (await dispatcher.call(Requester(user_id=planter), "plant", {"name": "A"})).card
    with installation.transaction() as db:
        db.get_one(User, planter).is_staff = False
    assert (await dispatcher.answer(planter, card.id, True)).outcome == "denied"
    assert rows(Department.name) == []


async def test_a_link_expires_with_nobody_waiting(dispatcher, rows, planter, monkeypatch):
    monkeypatch.setenv("CITEWELL_CONFIRM_SECONDS", "0.000001")
    card = (await dispatcher.call(Requester(user_id=planter), "plant", {"name": "A"})).card
    with pytest.raises(Exception, match="expired"):
        await dispatcher.answer(planter, card.id, True)
    await dispatcher.call(Requester(user_id=planter), "plant", {"name": "B"})
    assert sorted(rows(ToolInvocation.status)) == ["canceled", "pending"]


async def test_failed_writes_and_all_reads_are_rolled_back(dispatcher, rows, planter):
    requester = Requester(user_id=planter)
    refused = await dispatcher.call(requester, "plant", {"name": "refused"}, always)
    faulty = await dispatcher.call(requester, "plant", {"name": "faulty"}, always)
    assert (refused.outcome, refused.text, faulty.outcome) == ("failed", "Not that one.", "failed")
    assert "secret" not in faulty.text
    long = (await dispatcher.call(requester, "sneak", "")).text
    assert len(long) <= 4000
    assert f"{10_000 - long.count('x')} more characters were cut" in long
    assert (rows(Department.name), EFFECTS) == ([], [])


async def test_a_failing_audit_loses_only_its_row(installation, dispatcher, rows, planter):
    with installation.transaction() as db:
        db.execute(text("DROP TABLE tool_invocations"))
    result = await dispatcher.call(Requester(user_id=planter), "plant", {"name": "A"}, always)
    assert (result.outcome, rows(Department.name)) == ("success", ["A"])


async def test_the_data_scope_limits_tools_and_the_log(
    installation, dispatcher, make_user, make_department
):
    north, south = make_department("North"), make_department("South")
    rights = [Permission.USER_LIST, Permission.TOOL_LOG]
    ann = make_user("ann", permissions=rights, data_scope="department", department_id=north)
    make_user("bob", department_id=north, email="bob@example.org")
    eve = make_user("eve", department_id=south)
    await dispatcher.call(Requester(user_id=eve), "user_list", {})
    users = (await dispatcher.call(Requester(user_id=ann), "user_list", {})).text
    assert '"bob"' in users
    assert '"eve"' not in users
    assert "@" not in users
    with acting_as(installation, ann) as ctx:
        assert [row.username for row in list_tool_log(ctx, ToolLogQuery()).items] == ["ann"]
    with acting_as(installation, eve) as ctx, pytest.raises(Denied):
        list_tool_log(ctx, ToolLogQuery())


def test_a_write_without_a_preview_cannot_be_registered():
    async def slow(ctx: ToolContext) -> None: ...

    for options, handler in [
        ({}, plant.handler),
        ({"write": Write("Plant", None)}, plant.handler),
        ({"write": Write("Plant", REHEARSE)}, slow),
    ]:
        with pytest.raises(TypeError, match="preview"):
            tool("test", **options)(handler)
