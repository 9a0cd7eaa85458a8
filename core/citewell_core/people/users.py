"""Administering users, inside the caller's data scope."""

from collections.abc import Collection

from pydantic import Field
from sqlalchemy import delete, or_, select, update
from sqlalchemy.orm import Session, selectinload

from citewell_core.context import Context
from citewell_core.editing import Changes, assign, require_free_name
from citewell_core.errors import Denied, NotFound
from citewell_core.links import public_url
from citewell_core.people import granting
from citewell_core.people.actor import group_principals
from citewell_core.people.email_addresses import set_email, set_verified
from citewell_core.people.first_use import MEMBER_ROLE
from citewell_core.people.passwords import hash_password, require_local
from citewell_core.people.permissions import Permission
from citewell_core.people.records import BrowserSession, Department, User, UserRole
from citewell_core.people.schemas import Email, Ids, Password, Username, UserView, user_view
from citewell_core.people.scope import within_scope
from citewell_core.people.setup import password_link
from citewell_core.people.tree import lineage
from citewell_core.projects.members import require_other_owners
from citewell_core.schema import Name, Page, Paging, Schema, ShortText, paginate


class UserQuery(Paging):
    search: ShortText = Field(default="", description="Part of a username, name or e-mail address.")
    department_id: Name | None = None
    role_id: Name | None = None
    enabled: bool | None = None


class Newcomer(Schema):
    username: Username
    display_name: Name | None = None
    email: Email = None


class NewUser(Newcomer):
    password: Password | None = Field(default=None, description="Without one, a link is returned.")
    department_id: Name | None = None
    role_ids: Ids = [MEMBER_ROLE]
    enabled: bool = True
    is_staff: bool = False
    is_superuser: bool = False


class CreatedUser(UserView):
    password_link: str | None


class UserChanges(Changes):
    clearable = ("email", "department_id")

    display_name: Name | None = None
    email: Email = None
    email_verified: bool | None = Field(default=None, description="For superusers.")
    enabled: bool | None = None
    is_staff: bool | None = None
    is_superuser: bool | None = None
    department_id: Name | None = None
    role_ids: Ids | None = None


class OneTimeLink(Schema):
    url: str


def list_users(ctx: Context, query: UserQuery) -> Page[UserView]:
    ctx.actor.require(Permission.USER_LIST)
    found = select(User).where(within_scope(ctx.actor, User.id)).options(selectinload(User.roles))
    if query.search:
        columns = (User.username, User.display_name, User.email)
        found = found.where(
            or_(*(each.icontains(query.search, autoescape=True) for each in columns))
        )
    if query.department_id:
        found = found.where(User.department_id == query.department_id)
    if query.role_id:
        found = found.where(User.roles.any(role_id=query.role_id))
    if query.enabled is not None:
        found = found.where(User.enabled == query.enabled)
    return paginate(ctx.db, found.order_by(User.username), query, user_view)


def get_user(ctx: Context, user_id: str) -> UserView:
    ctx.actor.require(Permission.USER_LIST)
    return user_view(require_user(ctx, user_id))


def create_user(ctx: Context, new: NewUser, base_url: str | None = None) -> CreatedUser:
    ctx.actor.require(Permission.USER_ADD)
    if new.is_superuser:
        _require_superuser(ctx, "make a superuser")
    granting.require_placement(ctx, new.department_id)
    granting.require_grantable(ctx, new.role_ids, new.department_id)
    password_hash = new.password and hash_password(new.password)
    user = add_user(ctx.db, new, password_hash, new.role_ids, new.department_id)
    user.enabled, user.is_staff, user.is_superuser = new.enabled, new.is_staff, new.is_superuser
    set_verified(ctx.actor, user, ctx.actor.is_superuser)
    base_url = base_url or public_url(ctx.installation)
    link = None if new.password else password_link(ctx.db, user, base_url)
    return CreatedUser(password_link=link, **dict(user_view(user)))


def add_user(
    db: Session,
    newcomer: Newcomer,
    password_hash: str | None,
    role_ids: Collection[str],
    department_id: str | None = None,
) -> User:
    """Checks no permission: that is for the service through which the person arrives."""
    require_free_name(db, "a user", User.username, newcomer.username)
    user = User(
        username=newcomer.username,
        display_name=newcomer.display_name or newcomer.username,
        email=newcomer.email,
        password_hash=password_hash,
        department_id=department_id,
        roles=[UserRole(role_id=role_id) for role_id in role_ids],
    )
    db.add(user)
    db.flush()
    return user


def update_user(ctx: Context, user_id: str, changes: UserChanges) -> UserView:
    ctx.actor.require(Permission.USER_EDIT)
    granting.take_turns(ctx.db)
    user = _require_manageable(ctx, user_id)
    if changes.is_superuser:
        _require_superuser(ctx, "make a superuser")
    values = changes.given()
    held = {each.role_id: each for each in user.roles}
    role_ids = values.pop("role_ids", list(held))
    department_id = values.get("department_id", user.department_id)
    if department_id != user.department_id:
        granting.require_placement(ctx, department_id)
    before = group_principals(
        granting.roles_by_id(ctx.db, held), lineage(ctx.db, user.department_id)
    )
    granting.require_grantable(ctx, role_ids, department_id, already=before)
    set_email(ctx.actor, user, values.pop("email", user.email))
    if "email_verified" in values:
        set_verified(ctx.actor, user, values.pop("email_verified"))
    assign(user, values)
    user.roles = [held.get(role_id) or UserRole(role_id=role_id) for role_id in role_ids]
    if not user.enabled:
        ctx.db.execute(delete(BrowserSession).filter_by(user_id=user.id))
    granting.require_an_administrator(ctx.db)
    return user_view(user)


def delete_user(ctx: Context, user_id: str) -> None:
    ctx.actor.require(Permission.USER_DELETE)
    granting.take_turns(ctx.db)
    user = _require_manageable(ctx, user_id)
    granting.require_an_administrator(ctx.db, besides=user.id)
    require_other_owners(ctx, user)
    ctx.db.delete(user)
    ctx.db.execute(update(Department).filter_by(leader_id=user_id).values(leader_id=None))


def create_password_link(ctx: Context, user_id: str, base_url: str) -> OneTimeLink:
    # Whoever holds the link can become the user, and read all that they can.
    _require_superuser(ctx, "reset someone's password")
    user = require_user(ctx, user_id)
    require_local(user)
    return OneTimeLink(url=password_link(ctx.db, user, base_url))


def require_user(ctx: Context, user_id: str) -> User:
    user = ctx.db.scalar(select(User).where(User.id == user_id, within_scope(ctx.actor, User.id)))
    if user is None:
        raise NotFound(f"There is no user {user_id!r} within your data scope.")
    return user


def _require_manageable(ctx: Context, user_id: str) -> User:
    """Nobody changes a user who can do more than they can."""
    user = require_user(ctx, user_id)
    if user.is_superuser:
        _require_superuser(ctx, "change a superuser")
    roles = granting.roles_by_id(ctx.db, [held.role_id for held in user.roles])
    granting.require_held(ctx, roles, user.department_id)
    return user


def _require_superuser(ctx: Context, deed: str) -> None:
    if not ctx.actor.is_superuser:
        raise Denied(f"Only a superuser can {deed}.")
