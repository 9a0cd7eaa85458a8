from pathlib import Path

import pytest
from sqlalchemy import event

from citewell_core.context import acting_as
from citewell_core.errors import Invalid, NotFound
from citewell_core.people.first_use import seed
from citewell_core.people.pages import PAGES
from citewell_core.people.permissions import Permission
from citewell_core.people.principals import check_principals, principal_named
from citewell_core.people.records import Menu


def test_an_unknown_code_is_an_error_even_for_a_superuser(as_admin):
    with as_admin() as ctx, pytest.raises(ValueError, match="sys:typo"):
        ctx.actor.can("sys:typo")


def test_principals_are_loaded_in_two_queries(installation, make_user, make_role, make_department):
    sales = make_department("Sales")
    north = make_department("North", sales)
    roles = ["member", make_role("Off", [Permission.USER_LIST], enabled=False)]
    user_id = make_user("ann", role_ids=roles, department_id=north)
    queries = []
    event.listen(installation.engine, "before_cursor_execute", lambda *call: queries.append(call))

    with acting_as(installation, user_id) as ctx:
        expected = {f"user:{user_id}", "role:member", f"department:{sales}", f"department:{north}"}
        assert ctx.actor.principals == expected
        assert not ctx.actor.can(Permission.USER_LIST)
    assert len(queries) == 2


def test_principals_are_found_as_people_type_them(as_admin, make_department):
    north = make_department("North", make_department("Sales"))
    make_department("North", make_department("Support"))
    with as_admin() as ctx:
        assert principal_named(ctx.db, "role", " MEMBER") == "role:member"
        assert principal_named(ctx.db, "department", "sales/north") == f"department:{north}"
        with pytest.raises(Invalid, match="'Sales / North' or 'Support / North'"):
            principal_named(ctx.db, "department", "North")
        with pytest.raises(NotFound):
            principal_named(ctx.db, "user", "nobody")
        with pytest.raises(Invalid, match="role:gone"):
            check_principals(ctx, ["role:member", "role:gone"])


def test_an_upgrade_adds_new_pages_and_keeps_changes(installation):
    with installation.transaction() as db:
        db.delete(db.get_one(Menu, PAGES[0].id))
        db.get_one(Menu, PAGES[1].id).enabled = False
    with installation.transaction() as db:
        seed(db)
        assert [db.get_one(Menu, page.id).enabled for page in PAGES[:2]] == [True, False]


def test_every_permission_is_documented():
    manual = (Path(__file__).parents[2] / "docs/access.md").read_text()
    assert [code for code in Permission if f"`{code}`" not in manual] == []
