"""The signed-in user's view of themselves."""

from citewell_core.context import Context
from citewell_core.editing import Changes, assign
from citewell_core.people.email_addresses import set_email
from citewell_core.people.menus import MenuView, navigation
from citewell_core.people.permissions import Permission
from citewell_core.people.records import User
from citewell_core.people.schemas import Email, UserView, user_view
from citewell_core.projects.accounts import may_create_accounts
from citewell_core.projects.projects import ProjectView, list_projects
from citewell_core.providers.connection import enabled_provider, environment_provider
from citewell_core.schema import Name, Schema


class Me(Schema):
    user: UserView
    permissions: list[Permission]
    menus: list[MenuView]
    projects: list[ProjectView]
    can_create_accounts: bool
    provider_configured: bool


class ProfileChanges(Changes):
    clearable = ("email",)

    display_name: Name | None = None
    email: Email = None


def get_me(ctx: Context) -> Me:
    provider = enabled_provider(ctx.db) or environment_provider(ctx.installation)
    return Me(
        user=user_view(ctx.db.get_one(User, ctx.actor.id)),
        permissions=[code for code in Permission if ctx.actor.can(code)],
        menus=navigation(ctx),
        projects=list_projects(ctx),
        can_create_accounts=may_create_accounts(ctx),
        provider_configured=provider is not None,
    )


def update_me(ctx: Context, changes: ProfileChanges) -> Me:
    user, values = ctx.db.get_one(User, ctx.actor.id), changes.given()
    set_email(ctx.actor, user, values.pop("email", user.email))
    assign(user, values)
    return get_me(ctx)
