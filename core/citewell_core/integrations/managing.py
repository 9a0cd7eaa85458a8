"""Owners set integrations up. Editors see them, to choose among them for an agent."""

from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Select, select, update

from citewell_core.context import Context
from citewell_core.editing import assign, require_free_name
from citewell_core.encryption import encrypt
from citewell_core.errors import Conflict, Invalid, NotFound
from citewell_core.fetching.guard import refuse_private
from citewell_core.integrations.records import Integration, IntegrationCall, IntegrationKind
from citewell_core.integrations.schemas import (
    CallView,
    IntegrationChanges,
    IntegrationView,
    NewIntegration,
)
from citewell_core.integrations.signing import signing_key
from citewell_core.projects.access import project_role, require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.providers.schemas import mask_of
from citewell_core.redaction import REDACTED, redact
from citewell_core.schema import Page, Paging, paginate


def require_integration(
    ctx: Context, project_id: str, integration_id: str, least: ProjectRole = ProjectRole.OWNER
) -> Integration:
    require_project(ctx, project_id, least)
    integration = ctx.db.get(Integration, integration_id)
    if integration is None or integration.project_id != project_id:
        raise NotFound(f"There is no integration {integration_id!r} in this project.")
    return integration


def list_integrations(ctx: Context, project_id: str) -> list[IntegrationView]:
    require_project(ctx, project_id, ProjectRole.EDITOR)
    query = select(Integration).filter_by(project_id=project_id).order_by(Integration.name)
    return [_view(ctx, each) for each in ctx.db.scalars(query).all()]


def get_integration(ctx: Context, project_id: str, integration_id: str) -> IntegrationView:
    return _view(ctx, require_integration(ctx, project_id, integration_id, ProjectRole.EDITOR))


def list_calls(
    ctx: Context, project_id: str, integration_id: str, paging: Paging
) -> Page[CallView]:
    integration = require_integration(ctx, project_id, integration_id, ProjectRole.EDITOR)
    return paginate(ctx.db, _calls(integration), paging, CallView.model_validate)


def create_integration(ctx: Context, project_id: str, new: NewIntegration) -> IntegrationView:
    require_project(ctx, project_id, ProjectRole.OWNER)
    integration = Integration(project_id=project_id, kind=new.kind)
    assign(integration, _checked(ctx, integration, dict(new)))
    ctx.db.add(integration)
    ctx.db.flush()
    return _view(ctx, integration)


def update_integration(
    ctx: Context, project_id: str, integration_id: str, changes: IntegrationChanges
) -> IntegrationView:
    integration = require_integration(ctx, project_id, integration_id)
    given = changes.given()
    if (base := given.pop("base_version")) != integration.version:
        raise _stale(integration, base)
    if given.get("url") in (integration.url, redact(integration.url)):
        del given["url"]
    if "url" in given:
        # Or whoever may edit it could have the secret sent to a server of their own.
        if integration.encrypted_secret and "secret" not in given:
            raise Invalid("Changing the address requires entering the secret again.")
        given["read_only_tools"] = []  # The marks vouched for the old server.
    save_changes(ctx, integration, _checked(ctx, integration, given))
    return _view(ctx, integration)


def delete_integration(ctx: Context, project_id: str, integration_id: str) -> None:
    """Agents that chose it carry on without it."""
    ctx.db.delete(require_integration(ctx, project_id, integration_id))
    ctx.db.flush()


def save_changes(ctx: Context, integration: Integration, values: dict[str, Any]) -> None:
    """Makes the next version, unless someone else has made it since the record was read."""
    changed = {name: value for name, value in values.items() if value != getattr(integration, name)}
    if not changed:
        return
    base = integration.version
    changed_in = integration.changed_in | dict.fromkeys(changed, base + 1)
    saved = ctx.db.scalar(
        update(Integration)
        .filter_by(id=integration.id, version=base)
        .values(**changed, version=base + 1, changed_in=changed_in)
        .returning(Integration.id)
        .execution_options(synchronize_session=False)
    )
    if not ctx.db.get(Integration, integration.id, populate_existing=True):
        raise NotFound("This integration has just been deleted.")
    if not saved:
        raise _stale(integration, base)


def host_of(integration: Integration) -> str:
    return urlsplit(integration.url).netloc


def _stale(integration: Integration, base: int) -> Conflict:
    since = [name for name, version in integration.changed_in.items() if version > base]
    words = {"secret" if name in ("encrypted_secret", "secret_mask") else name for name in since}
    return Conflict(
        f"Your edit was not saved: it is based on version {base}, and {integration.name} is now "
        f"at version {integration.version}. Changed: {', '.join(sorted(words)) or 'nothing'}."
    )


def _checked(ctx: Context, integration: Integration, values: dict[str, Any]) -> dict[str, Any]:
    """The values as they are stored."""
    if name := values.get("name"):
        others = (
            Integration.project_id == integration.project_id,
            Integration.id != integration.id,
        )
        require_free_name(ctx.db, "an integration", Integration.name, name, *others)
    if url := values.get("url"):
        if REDACTED in url:
            raise Invalid(f"Replace {REDACTED} in the address with the real value.")
        refuse_private(ctx.installation, url)
    if marked := values.get("read_only_tools"):
        if unknown := set(marked) - {tool["name"] for tool in integration.tools}:
            raise NotFound(f"{integration.name} has no tool {min(unknown)!r}.")
        values["read_only_tools"] = sorted(set(marked))
    if (secret := values.pop("secret", None)) is not None:
        if secret and integration.kind is IntegrationKind.WEBHOOK:
            signing_key(secret)
        values["encrypted_secret"] = encrypt(ctx.installation, secret) if secret else None
        values["secret_mask"] = mask_of(secret) if secret else None
    return values


def _calls(integration: Integration) -> Select[IntegrationCall]:
    calls = select(IntegrationCall).filter_by(integration_id=integration.id)
    return calls.order_by(IntegrationCall.created_at.desc())


def _view(ctx: Context, integration: Integration) -> IntegrationView:
    view = IntegrationView.model_validate(integration)
    is_owner = project_role(ctx, integration.project_id) is ProjectRole.OWNER
    view.url = redact(integration.url) if is_owner else host_of(integration)
    if last := ctx.db.scalar(_calls(integration).limit(1)):
        view.last_call = CallView.model_validate(last)
    return view
