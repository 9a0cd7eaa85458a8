"""Departments."""

from citewell_assistant.calls import Change, ToolContext
from citewell_assistant.tool import REHEARSE, Write, tool
from citewell_core.people import departments
from citewell_core.people.departments import DepartmentChanges, NewDepartment
from citewell_core.people.permissions import Permission


@tool("dept", permission=Permission.DEPARTMENT_LIST, bulky=True)
def dept_list(ctx: ToolContext, search: str = "") -> object:
    """List departments, or those whose path holds the search text."""
    found = departments.list_departments(ctx)
    return [each for each in found if search.casefold() in each.path.casefold()]


@tool("dept", permission=Permission.DEPARTMENT_ADD, write=Write("Create a department", REHEARSE))
def dept_create(ctx: ToolContext, name: str, parent_id: str | None = None) -> Change:
    """Create a department, at the top unless a parent is given."""
    created = departments.create_department(ctx, NewDepartment(name=name, parent_id=parent_id))
    ctx.show("dept.list")
    return Change(created.path, None, created)


@tool("dept", permission=Permission.DEPARTMENT_EDIT, write=Write("Rename a department", REHEARSE))
def dept_rename(ctx: ToolContext, dept_id: str, new_name: str) -> Change:
    """Rename a department."""
    return _update(ctx, dept_id, DepartmentChanges(name=new_name))


@tool(
    "dept",
    permission=Permission.DEPARTMENT_EDIT,
    write=Write("Set a department's leader", REHEARSE),
)
def dept_set_leader(ctx: ToolContext, dept_id: str, user_id: str) -> Change:
    """Make a user the leader of a department."""
    return _update(ctx, dept_id, DepartmentChanges(leader_id=user_id))


def _update(ctx: ToolContext, dept_id: str, changes: DepartmentChanges) -> Change:
    before = departments.get_department(ctx, dept_id)
    ctx.show("dept.list")
    return Change(before.path, before, departments.update_department(ctx, dept_id, changes))
